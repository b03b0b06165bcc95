"""Both models on one corpus, on one self-contained page."""

import json

import numpy as np
import pandas as pd

from emodist.report.style import Run, render
from emodist.stages.common import Params, run, writing
from stages.style.files import folder, read_rows, results

_YELP = "The sentences are Yelp's, as prepared by Shen et al. (2017) and Li et al. (2018)."
_EMOTIONS = (
    "The labels are those of the people behind each source, such as ISEAR (Scherer & Wallbott "
    "1994), Tales (Alm 2008) and CrowdFlower, under Bostan & Klinger's (2018) names."
)


def _run(corpus: str, model: str) -> Run:
    files = results(corpus, model)
    metrics, rewrites = json.loads(files["metrics"].read_text()), pd.read_parquet(files["rewrites"])
    with np.load(files["codes"]) as codes:
        return Run(metrics, rewrites, dict(codes), pd.read_parquet(files["history"]))


def main(params: Params, corpus: str) -> None:
    sizes = read_rows(corpus)["split"].value_counts()
    about = f"{sizes['train']:,} labelled texts to train on, and {sizes['test']:,} to test on. "
    runs = {"Default": _run(corpus, "default"), "GRU": _run(corpus, "gru")}
    page = render(corpus, about + (_YELP if corpus == "yelp" else _EMOTIONS), runs)
    with writing(folder(corpus) / "report.html") as partial:
        partial.write_text(page, "utf-8")


if __name__ == "__main__":
    run(main, "stages/style/params.yaml")
