"""EmotionModel's KL by number of labels, and how well it suggests rows and knows its errors.

Arguments choose among `accuracy`, `languages` and `active_learning`.
"""

import sys
import warnings
from collections.abc import Iterator
from functools import cache

import numpy as np
import pandas as pd
from sklearn.base import clone

from benchmarks import corpora
from benchmarks.common import record
from emodist import EmotionModel
from emodist.baselines.mean import Mean
from emodist.corpus.scores import as_distributions
from emodist.estimator import Estimator
from emodist.evaluation.metrics import row_metrics
from emodist.stages.artifacts import Artifacts
from emodist.text.vectors import WordTable
from emodist.transfer.backbone import Backbone
from emodist.transfer.prior import PRESETS, read_preset

JOBS = [("semeval", preset) for preset in PRESETS]
JOBS += [("cnn", "small"), ("tweets", "small"), ("eng", "small"), ("esp", "multilingual")]

Rows = Iterator[list[object]]
read = cache(corpora.read)


@cache
def make_model(corpus: str, encoder: str) -> EmotionModel:
    """It looks the corpus's embeddings up."""
    texts = read(corpus)[0]
    table = WordTable.from_words(texts, Backbone.from_name(encoder, "auto").embed(list(texts)))
    return EmotionModel(encoder, features=lambda some: table.lookup(some))


def fit(model: Estimator, corpus: str, rows: np.ndarray, seed: int) -> Estimator:
    texts, scores = read(corpus)
    seeded = {"random_state": seed} if isinstance(model, EmotionModel) else {}
    return clone(model).set_params(**seeded).fit_unchecked(texts[rows], scores.iloc[rows])


def measure_kl(model: Estimator, corpus: str, rows: np.ndarray | slice) -> float:
    texts, scores = read(corpus)
    return -model.score(texts[rows], scores.iloc[rows])


def average_splits(model: Estimator, corpus: str, count: int) -> float:
    splits = corpora.splits(count, rows=len(read(corpus)[0]))
    return np.mean([measure_kl(fit(model, corpus, a, seed), corpus, b) for seed, a, b in splits])


def make_zero_shot(corpus: str, preset: str) -> EmotionModel:
    model = EmotionModel.pretrained(preset, labels=list(read(corpus)[1]))
    return model.set_params(features=make_model(corpus, preset).features)


def measure_curve(corpus: str, preset: str, counts: list[int]) -> list[float]:
    model = make_model(corpus, preset)
    unlabelled = measure_kl(make_zero_shot(corpus, preset), corpus, slice(None))
    return [unlabelled, *(average_splits(model, corpus, count) for count in counts)]


def correlate_with_semeval(preset: str) -> float:
    """The mean over the six emotions, of the scores without labels and the raw ratings."""
    texts, ratings = read("semeval")[0], Artifacts("semeval").load_table("ratings")
    scores = make_zero_shot("semeval", preset).predict_scores(texts)
    return np.nanmean(pd.DataFrame(scores, ratings.index, ratings.columns).corrwith(ratings))


def tabulate_accuracy() -> Rows:
    for corpus, preset in JOBS[:-1]:
        curve, mean = (
            measure_curve(corpus, preset, [12, 25, 125]),
            average_splits(Mean(), corpus, 125),
        )
        pearson = correlate_with_semeval(preset) if corpus == "semeval" else ""
        yield [corpora.TITLES[corpus], f"`{preset}`", *curve, mean, pearson]


def tabulate_languages() -> Rows:
    bare = read_preset("multilingual").metadata["encoder"]
    for code, language in corpora.LANGUAGES.items():
        others = (average_splits(x, code, 125) for x in (make_model(code, bare), Mean()))
        yield [language, *measure_curve(code, "multilingual", [12, 125]), *others]


def tabulate_active_learning() -> Rows:
    for corpus, preset in JOBS:
        model, (texts, scores) = make_model(corpus, preset), read(corpus)
        truth, fifths, chosen = as_distributions(scores)[1], [], []
        for seed, labelled, test in corpora.splits(125):
            mix, _, uncertainty = fit(model, corpus, labelled, seed).predict_details(texts[test])
            errors = pd.Series(row_metrics(truth[test], mix)["kl"], uncertainty)[uncertainty > 0]
            fifths.append([x.mean() for x in np.array_split(errors.sort_index().to_numpy(), 5)])
        for seed, pool, test in corpora.splits(625):  # picked in one half, and tested on the other
            picks = pool[:25], pool[model.suggest(texts[pool], 25)], pool[:40]
            chosen.append([measure_kl(fit(model, corpus, x, seed), corpus, test) for x in picks])
        figures = *np.mean(fifths, axis=0)[[0, -1]], *np.mean(chosen, axis=0)
        yield [corpora.TITLES[corpus], f"`{preset}`", *figures]


def main() -> None:
    warnings.simplefilter("ignore")
    tables = {
        "accuracy": (
            tabulate_accuracy,
            "Corpus|Encoder|No labels|12|25|125|The mean, 125|r, no labels",
        ),
        "languages": (
            tabulate_languages,
            "BRIGHTER|No labels|12|125|The bare encoder, 125|The mean, 125",
        ),
        "active_learning": (
            tabulate_active_learning,
            "Corpus|Encoder|Surest fifth|Least sure fifth|25 random|25 suggested|40 random",
        ),
    }
    for name in sys.argv[1:] or tables:
        tabulate, header = tables[name]
        rows = ([x if isinstance(x, str) else f"{x:.3f}" for x in row] for row in tabulate())
        record(name, header.split("|"), rows)


if __name__ == "__main__":
    main()
