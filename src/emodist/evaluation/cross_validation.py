"""Fit and test estimators over splits, and compare them on a user's ratings by cross-validation."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from tqdm import tqdm

from emodist.corpus.scores import as_distributions
from emodist.evaluation.comparisons import (
    compare_curve,
    compare_splits,
    score_splits,
    summarise_curve,
    summarise_labels,
)
from emodist.evaluation.splits import Split, assign_folds

if TYPE_CHECKING:
    from emodist.estimator import Estimator

FOLDS = 5
MIN_ROWS = 15  # the curve's first point then has three
_CURVE_PERCENTS = (20, 40, 60, 80)  # of the rows; the last is all of the other folds

T = TypeVar("T")
MakeEstimator = Callable[[Split], "Estimator"]


def run_jobs(
    title: str, jobs: Iterable[Callable[[], T]], count: int, pool: Parallel | None = None
) -> list[T]:
    """In turn, or in a `pool` that gives a generator.

    A job carries its data: under Dask, joblib would scatter arguments, which die with a worker.
    """
    results = pool(delayed(job)() for job in jobs) if pool else (job() for job in jobs)
    return list(tqdm(results, title, count, unit="fit", delay=3, leave=False))


def predict_splits(
    title: str,
    make_estimator: MakeEstimator,
    texts: np.ndarray,
    scores: pd.DataFrame,
    splits: Sequence[Split],
    pool: Parallel | None = None,
) -> list[np.ndarray]:
    """For each split, a new estimator's predictions for the test rows, which it sees unlabelled."""

    def make_job(split: Split) -> Callable[[], np.ndarray]:
        labelled = texts[split.labelled], scores.iloc[split.labelled]
        return partial(_fit_and_predict, make_estimator(split), *labelled, texts[split.test])

    return run_jobs(title, map(make_job, splits), len(splits), pool)


def _fit_and_predict(
    estimator: "Estimator", texts: np.ndarray, scores: pd.DataFrame, test: np.ndarray
) -> np.ndarray:
    return estimator.fit(texts, scores, test).predict(test)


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

    def predict(self, title: str, estimator: "Estimator", splits: list[Split]) -> list[np.ndarray]:
        settings = estimator.get_params(deep=False)  # shared: `clone` would copy the word vectors
        return predict_splits(
            title, lambda _: type(estimator)(**settings), self.texts, self.scores, splits
        )

    def restore_order(self, predictions: list[np.ndarray]) -> np.ndarray:
        """From an array a fold to a row a text."""
        return np.vstack(predictions)[np.argsort(np.concatenate([s.test for s in self.splits]))]


class MethodComparison(NamedTuple):
    comparisons: pd.DataFrame  # these three are as the pipeline's result files
    label_curve: pd.DataFrame
    emotions: pd.DataFrame
    predicted: pd.DataFrame  # each row, by the first method
    advice: str  # on whether to label more


def compare_methods(data: CrossValidation, methods: Mapping[str, "Estimator"]) -> MethodComparison:
    """The others are compared with the first method. It and `mean` get a label curve."""
    truth, first, (*percents, full) = data.truth.to_numpy(), next(iter(methods)), _CURVE_PERCENTS
    predictions = {name: data.predict(name, x, data.splits) for name, x in methods.items()}
    scores = pd.concat(score_splits(name, truth, data.splits, x) for name, x in predictions.items())

    on_curve = [name for name in methods if name in (first, "mean")]
    points = [scores[scores["name"].isin(on_curve)].assign(label_percent=full)]
    for percent in percents:
        fewer = [
            split._replace(labelled=split.labelled[: len(split.labelled) * percent // full])
            for split in data.splits
        ]
        for name in on_curve:
            point = score_splits(name, truth, fewer, data.predict(name, methods[name], fewer))
            points.append(point.assign(label_percent=percent))
    curve = pd.concat(points)

    return MethodComparison(
        pd.concat([compare_splits(scores, [], first), compare_curve(curve, on_curve)]),
        summarise_curve(curve, on_curve),
        summarise_labels(data.truth, data.scores, data.splits, predictions),
        pd.DataFrame(data.restore_order(predictions[first]), columns=data.truth.columns),
        _advise_on_labels(curve[curve["name"] == first]),
    )


def _advise_on_labels(curve: pd.DataFrame) -> str:
    most = _CURVE_PERCENTS[-1]
    half, full = (curve[curve["label_percent"] == percent] for percent in (most // 2, most))
    better = int((full["kl"].to_numpy() < half["kl"].to_numpy()).sum())
    helps = better >= len(full) - 1 and full["kl"].mean() < 0.99 * half["kl"].mean()
    return (
        f"From {half['labelled'].max():,} to {full['labelled'].max():,} labels, KL went from "
        f"{half['kl'].mean():.3f} to {full['kl'].mean():.3f}, and fell in {better} of {len(full)} "
        f"folds. {'More labels should help.' if helps else 'It is not clear that more would help.'}"
    )
