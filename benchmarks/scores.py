"""How well each label's score follows people's ratings, beside a plain ridge regression.

And how often a label is said to beat the mean, with its true ratings and with shuffled ones.
"""

import os
import shutil
import warnings
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeCV

from benchmarks import corpora
from benchmarks.common import record
from emodist import EmotionModel
from emodist.corpus import semeval
from emodist.evaluation.metrics import pearson
from emodist.text.vectors import WordTable
from emodist.transfer.backbone import Backbone
from emodist.transfer.prior import PriorFeatures

PRESET = "small"
SCALES = {"semeval": (0, 100), "eng": (0, 3), "valence": (1, 5), "arousal": (1, 5)}
TITLES = corpora.TITLES | {"valence": "EmoBank, valence", "arousal": "EmoBank, arousal"}
STUDIES = 50


def read(name: str) -> pd.DataFrame:
    """By text, with the rows that have no emotion. `-dev` after a name is for choosing settings."""
    folder, (corpus, _, split) = Path(os.environ["EMODIST_DATA"]), name.partition("-")
    if corpus == "semeval":  # in the order of the reference splits
        with TemporaryDirectory() as flat:
            for name in semeval.CHECKSUMS:
                shutil.copy(folder / "semeval2007" / name, flat)
            return semeval.read(Path(flat)).set_index("text").drop(columns="id")
    if corpus in ("valence", "arousal"):
        table = pd.read_csv(folder / "emobank/emobank.csv").dropna().drop_duplicates("text")
        table = table[table["split"] == (split or "test")].set_index("text")
        return table[[corpus[0].upper()]].set_axis([corpus], axis=1)
    table = corpora.read_ratings(name)
    return table.sample(min(corpora.ROWS, len(table)), random_state=0)


@cache
def prepare(name: str) -> tuple[np.ndarray, pd.DataFrame, EmotionModel]:
    """The texts, their ratings less the floor, and a model that looks their embeddings up."""
    table, (floor, ceiling) = read(name), SCALES[name]
    texts = table.index.to_numpy()
    lookup = WordTable.from_words(texts, Backbone.from_name(PRESET, "auto").embed([*texts])).lookup
    return texts, table - floor, EmotionModel(PRESET, features=lookup, floor=floor, ceiling=ceiling)


def measure_accuracy(name: str) -> list[str]:
    texts, scores, model = prepare(name)
    rated = scores.to_numpy() + model.floor
    prior = model.make_backbone().prior
    features = PriorFeatures.compute(model.features(texts), prior, []).features

    def measure(labelled: np.ndarray, test: np.ndarray, seed: int) -> list[float]:
        model.set_params(random_state=seed).fit_unchecked(texts[labelled], scores.iloc[labelled])
        ours = model.predict_rows([*texts[test]], np.ones(len(test), bool))["scores"]
        ridge = RidgeCV(np.logspace(-3, 3, 13)).fit(features[labelled], rated[labelled])
        theirs = ridge.predict(features[test]).reshape(ours.shape)
        # A label that none of the rated texts has is predicted as constant, which counts as r = 0.
        r = [np.nan_to_num(pearson(x, rated[test])).mean() for x in (ours, theirs)]
        return r + [np.abs(x - rated[test]).mean() for x in (ours, theirs, rated[labelled].mean(0))]

    few, many = (
        np.mean([measure(a, b, seed) for seed, a, b in corpora.splits(n, rows=len(texts))], axis=0)
        for n in (25, 125)
    )
    title = f"{TITLES[name]}, {model.floor} to {model.ceiling}"
    return [title, *(f"{x:.3f}" for x in [*few[:2], *many[:2]]), *(f"{x:.3g}" for x in many[2:])]


def count_claims(name: str) -> Iterator[list[str]]:
    texts, scores, model = prepare(name)
    rng = np.random.default_rng(0)

    def find_share(count: int, shuffled: bool) -> str:
        claims = []
        for _ in range(STUDIES):
            rows = rng.choice(len(texts), count, replace=False)
            rated = scores.iloc[rng.permutation(rows) if shuffled else rows]
            labels = model.fit_unchecked(texts[rows], rated).validation_["labels"]
            claims += [x["beats_mean"] for x in labels.values()]
        return f"{np.mean(claims):.1%}"

    for count in 15, 60:
        yield [TITLES[name], str(count), find_share(count, True), find_share(count, False)]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    header = ["Ratings", "r, 25 rated", "Ridge", "r, 125 rated", "Ridge", "Error, 125 rated"]
    record("scores", [*header, "Ridge", "The mean"], map(measure_accuracy, SCALES))
    claims = (row for name in ("semeval", "eng", "valence") for row in count_claims(name))
    record("label_verdicts", ["Ratings", "Texts", "Shuffled: better", "True: better"], claims)
