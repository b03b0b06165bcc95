"""Fetch the prior's corpora, and put them in one table."""

from pathlib import Path

from emodist.stages.common import Params, run, writing
from emodist.transfer import corpora


def main(params: Params) -> None:
    with writing(Path("data/prior/rows.parquet")) as partial:
        corpora.read(params["urls"]).to_parquet(partial)


if __name__ == "__main__":
    run(main, "stages/prior/params.yaml")
