"""Copy a corpus's raw files into the project."""

import shutil
from pathlib import Path

from emodist.corpus import sample, semeval
from stages.common import Params, run, writing


def main(params: Params, corpus: str) -> None:
    files = [sample.FILE] if corpus == "sample" else semeval.files(params["fetch"]["semeval_url"])
    with writing(Path("data", corpus, "raw")) as partial:
        partial.mkdir()
        for file in files:
            shutil.copyfile(file, partial / file.name)


if __name__ == "__main__":
    run(main)
