"""Copy a corpus's raw files into the project."""

import shutil
from pathlib import Path

from emodist.corpus import sample, semeval
from emodist.errors import InputError
from emodist.stages.artifacts import Artifacts
from emodist.stages.params import Params, run_stage


def main(params: Params, corpus: str) -> None:
    if corpus == "semeval":
        files = semeval.fetch(params.fetch.semeval_url)
    elif corpus == "sample":
        files = [sample.FILE]
    else:
        files = sorted(x for x in Path("corpora").glob(f"{corpus}.*") if x.name != "README.md")
    if not files:
        raise InputError(
            f"corpora has {corpus}, but there is no file corpora/{corpus}.csv or the like."
        )
    with Artifacts(corpus).write("raw") as partial:
        partial.mkdir()
        for file in files:
            shutil.copyfile(file, partial / file.name)


if __name__ == "__main__":
    run_stage(main)
