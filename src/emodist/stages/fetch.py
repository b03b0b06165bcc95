"""Copy a corpus's raw files into the project."""

import shutil
from pathlib import Path

from emodist.corpus import sample, semeval
from emodist.errors import InputError
from emodist.stages.common import Params, run, writing


def main(params: Params, corpus: str) -> None:
    if corpus == "semeval":
        files = semeval.files(params["fetch"]["semeval_url"])
    else:
        files = [sample.FILE] if corpus == "sample" else sorted(Path("corpora").glob(f"{corpus}.*"))
    if not files:
        raise InputError(
            f"corpora has {corpus}, but there is no file corpora/{corpus}.csv or the like."
        )
    with writing(Path("data", corpus, "raw")) as partial:
        partial.mkdir()
        for file in files:
            shutil.copyfile(file, partial / file.name)


if __name__ == "__main__":
    run(main)
