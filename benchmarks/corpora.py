"""Rated corpora that no prior has seen. They come from the folder in `EMODIST_DATA`."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from emodist.evaluation.splits import Split, make_splits

SEEDS = [345, 543, 789, 987, 567, 765, 123, 321, 456, 654]
REACTIONS = ["num_loves", "num_wows", "num_hahas", "num_sads", "num_angrys"]
ROWS = 1250
LANGUAGES = {
    "eng": "English",
    "esp": "Spanish",
    "ptbr": "Portuguese",
    "ron": "Romanian",
    "rus": "Russian",
    "ukr": "Ukrainian",
}
TITLES = {"semeval": "SemEval-2007", "tweets": "SemEval-2018 tweets", "cnn": "CNN posts"}
TITLES |= {code: f"BRIGHTER, {language}" for code, language in LANGUAGES.items()}


def read(name: str) -> tuple[np.ndarray, pd.DataFrame]:
    """`semeval` under the paper's protocol; or up to 1,250 distinct texts with an emotion."""
    if name == "semeval":
        from emodist.stages.artifacts import Artifacts

        return Artifacts(name).load_texts().to_numpy(), Artifacts(name).load_distributions()
    scores = read_ratings(name)
    scores = scores[scores.any(axis=1)]
    scores = scores.sample(min(ROWS, len(scores)), random_state=0)
    return scores.index.to_numpy(), scores.reset_index(drop=True)


def read_ratings(name: str) -> pd.DataFrame:
    """By text: `bbcnews`, `cnn`, `tweets`, `goemotions` or one of BRIGHTER's languages.

    It is the test file, or with `-dev` after the name the one to choose settings on.
    """
    folder, (name, _, split) = Path(os.environ["EMODIST_DATA"]), name.partition("-")
    if name in ("bbcnews", "cnn"):
        table = pd.read_csv(folder / f"facebook_reactions/{name}_facebook_statuses.csv")
        scores = table.dropna(subset="status_message").set_index("status_message")[REACTIONS]
        scores = scores[scores.sum(axis=1) >= 50]
    elif name == "tweets":
        file = folder / f"semeval2018/E-c-En-{split or 'test-gold'}.txt"
        table = pd.read_csv(file, sep="\t", quoting=3).drop(columns="ID")
        scores = table.set_index(table.pop("Tweet").str.replace("\\n", "\n"))
    elif name == "goemotions":
        table = pd.read_csv(folder / f"{name}/{split or 'test'}.tsv", sep="\t", header=None)
        names = (folder / name / "labels.txt").read_text().split()
        ticks = table.set_index(0)[1].str.get_dummies(",")
        scores = ticks.rename(columns=lambda x: names[int(x)]).drop(columns="neutral")
    else:
        table = pd.read_csv(folder / f"brighter/{split or 'test'}/{name}.csv").set_index("text")
        scores = table.drop(columns="id").dropna(axis=1)
    return scores[~scores.index.duplicated()]


def splits(labelled: int, count: int = 10, rows: int = ROWS) -> list[Split]:
    return make_splits(rows, 100 * labelled / rows, SEEDS[:count])
