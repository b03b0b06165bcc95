"""Methods compared on a user's own ratings, by cross-validation."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from tqdm import tqdm

from emodist.corpus.repeats import assign_folds
from emodist.corpus.scores import as_distributions
from emodist.estimator import Estimator
from emodist.evaluation.scores import split_scores
from emodist.evaluation.splits import Split
from emodist.report.comparisons import compare_curve, compare_splits
from emodist.report.summaries import by_label, label_curve
from emodist.report.tables import Results

FOLDS = 5
MIN_ROWS = 15  # the curve's first point then has three
_CURVE = (20, 40, 60, 80)  # per cent of the rows; the last is all of the other folds


class CrossValidation:
    """Folds of texts that each have an emotion. Repeats of a text are in one fold."""

    def __init__(self, texts: list[str], scores: pd.DataFrame, seed: int) -> None:
        self.texts, self.scores = np.array(texts, object), scores.reset_index(drop=True)
        self.truth = pd.DataFrame(as_distributions(scores)[1], columns=scores.columns)
        self.folds = assign_folds(texts, FOLDS, seed)
        order = np.random.default_rng(seed).permutation(len(texts))
        self.splits = [
            Split(seed, order[self.folds[order] != fold], np.flatnonzero(self.folds == fold))
            for fold in np.unique(self.folds)
        ]

    def predict(self, name: str, estimator: Estimator, splits: list[Split]) -> list[np.ndarray]:
        settings = estimator.get_params(deep=False)  # shared: `clone` would copy the word vectors
        return [
            type(estimator)(**settings)
            .fit(self.texts[labelled], self.scores.iloc[labelled], self.texts[test])
            .predict(self.texts[test])
            for _, labelled, test in tqdm(splits, name, unit="fold", delay=3, leave=False)
        ]

    def in_order(self, predictions: list[np.ndarray]) -> np.ndarray:
        return np.vstack(predictions)[np.argsort(np.concatenate([s.test for s in self.splits]))]


class Study(NamedTuple):
    results: Results
    predicted: pd.DataFrame  # each row, by the first method
    advice: str  # on whether to label more


def study(data: CrossValidation, methods: Mapping[str, Estimator]) -> Study:
    """The others are compared with the first method. It and `mean` get a label curve."""
    truth, first = data.truth.to_numpy(), next(iter(methods))
    predictions = {name: data.predict(name, x, data.splits) for name, x in methods.items()}
    scores = pd.concat(split_scores(name, truth, data.splits, x) for name, x in predictions.items())

    drawn = [name for name in methods if name in (first, "mean")]
    points = [scores[scores["name"].isin(drawn)].assign(label_percent=_CURVE[-1])]
    for percent in _CURVE[:-1]:
        fewer = [
            split._replace(labelled=split.labelled[: len(split.labelled) * percent // _CURVE[-1]])
            for split in data.splits
        ]
        for name in drawn:
            found = split_scores(name, truth, fewer, data.predict(name, methods[name], fewer))
            points.append(found.assign(label_percent=percent))
    curve = pd.concat(points)

    results = Results(
        pd.concat([compare_splits(scores, [], first), compare_curve(curve, drawn)]),
        label_curve(curve, drawn),
        by_label(data.truth, data.scores, data.splits, predictions),
        published=False,
    )
    predicted = pd.DataFrame(data.in_order(predictions[first]), columns=data.truth.columns)
    return Study(results, predicted, _advice(curve[curve["name"] == first]))


def _advice(curve: pd.DataFrame) -> str:
    half, full = (curve[curve["label_percent"] == x] for x in (_CURVE[-1] // 2, _CURVE[-1]))
    better = int((full["kl"].to_numpy() < half["kl"].to_numpy()).sum())
    helps = better >= len(full) - 1 and full["kl"].mean() < 0.99 * half["kl"].mean()
    return (
        f"From {half['labelled'].max():,} to {full['labelled'].max():,} labels, KL went from "
        f"{half['kl'].mean():.3f} to {full['kl'].mean():.3f}, and fell in {better} of {len(full)} "
        f"folds. {'More labels should help.' if helps else 'It is not clear that more would help.'}"
    )
