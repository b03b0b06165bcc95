"""Rated corpora that no prior has seen. They come from the folder in `EMODIST_DATA`."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from emodist.evaluation.splits import Split, make_splits

SEEDS = [345, 543, 789, 987, 567, 765, 123, 321, 456, 654]
REACTIONS = ["num_loves", "num_wows", "num_hahas", "num_sads", "num_angrys"]
ROWS = 1250
TITLES = {
    "semeval": "SemEval-2007",
    "cnn": "CNN posts",
    "eng": "BRIGHTER, English",
    "esp": "BRIGHTER, Spanish",
}


def read(name: str) -> tuple[np.ndarray, pd.DataFrame]:
    """`semeval` under the paper's protocol; or 1,250 distinct texts with an emotion from `bbcnews`,
    `cnn`, or BRIGHTER's `eng` or `esp` test file."""
    if name == "semeval":
        from emodist.stages.artifacts import Artifacts

        return Artifacts(name).load_texts().to_numpy(), Artifacts(name).load_distributions()
    folder = Path(os.environ["EMODIST_DATA"])
    if name in ("eng", "esp"):
        table = pd.read_csv(folder / f"brighter/test/{name}.csv").set_index("text")
        scores = table.drop(columns="id").dropna(axis=1)
        scores = scores[scores.any(axis=1)]
    else:
        table = pd.read_csv(folder / f"facebook_reactions/{name}_facebook_statuses.csv")
        scores = table.dropna(subset="status_message").set_index("status_message")[REACTIONS]
        scores = scores[scores.sum(axis=1) >= 50]
    scores = scores[~scores.index.duplicated()].sample(ROWS, random_state=0)
    return scores.index.to_numpy(), scores.reset_index(drop=True)


def splits(labelled: int, count: int = 10) -> list[Split]:
    return make_splits(ROWS, 100 * labelled / ROWS, SEEDS[:count])
