"""Fit and test estimators over splits, and compare them on a user's ratings by cross-validation."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from tqdm import tqdm

from emodist.corpus.scores import as_distributions
from emodist.errors import InputError
from emodist.evaluation.comparisons import (
    compare_curve,
    compare_scores,
    compare_splits,
    score_splits,
    summarise_curve,
    summarise_labels,
)
from emodist.evaluation.splits import FOLDS, Folds, Split, shuffle_groups
from emodist.evaluation.verdict import (
    compare_with_mean,
    describe_difference,
    describe_rows,
    describe_verdict,
    predict_means,
)

if TYPE_CHECKING:
    from emodist.estimator import Estimator

MIN_ROWS = 15
_MIN_LABELLED = 3  # at the curve's first point
_MIN_GAIN = 0.01  # of KL: if twice the labels gained less, more are not worth rating
CURVE_PERCENTS = (20, 40, 60, 80)  # of the rows; the last is all of the other folds

MakeEstimator = Callable[[Split], "Estimator"]


def run_jobs[T](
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
    return estimator.fit_unchecked(texts, scores, test).predict(test)


class CrossValidation:
    """The folds that `EmotionModel` draws from this seed. For a mix, each text has an emotion."""

    def __init__(self, texts: list[str], scores: pd.DataFrame, seed: int) -> None:
        self.texts, self.scores = np.array(texts, object), scores.reset_index(drop=True)
        self.folds = numbers, groups = Folds.draw(texts, seed)
        self._order = shuffle_groups(groups, np.random.default_rng(seed))
        order = self._order[numbers[self._order] >= 0]
        self.splits = [
            Split(seed, order[numbers[order] != fold], np.flatnonzero(numbers == fold))
            for fold in np.unique(numbers[order])
        ]
        self.is_sample = len(order) < len(texts)

    @cached_property
    def truth(self) -> pd.DataFrame:
        return pd.DataFrame(as_distributions(self.scores)[1], columns=self.scores.columns)

    def describe_rows(self, what: str) -> str:
        groups = self.folds.groups[self.folds.tested]
        counts = {"rows": len(groups), "groups": len(np.unique(groups))}
        return describe_rows(counts, what) + (
            f", drawn at random from {len(self.texts):,}" * self.is_sample
        )

    def require_enough_groups(self) -> None:
        if (count := self.folds.groups.max() + 1) < FOLDS:
            raise InputError(
                f"With near-duplicates as one, these are {count} texts: too few for {FOLDS} folds."
            )

    def make_curve_splits(self, percent: int) -> list[Split]:
        """The same test rows, with about that share of all the rows labelled."""
        most, splits = CURVE_PERCENTS[-1], []
        for seed, labelled, test in self.splits:
            if self.is_sample:
                labelled = self._order[~np.isin(self._order, test)][: len(self.texts) * most // 100]
            count = max(len(labelled) * percent // most, _MIN_LABELLED)
            splits.append(Split(seed, labelled[:count], test))
        return splits

    def predict(self, name: str, estimator: "Estimator", splits: list[Split]) -> list[np.ndarray]:
        if name == "mean":  # as in the verdict
            _, labelled, tests = zip(*splits, strict=True)
            return predict_means(self.truth.to_numpy(), labelled, tests)
        settings = estimator.get_params(deep=False)  # shared: `clone` would copy the word vectors
        return predict_splits(
            name, lambda _: type(estimator)(**settings), self.texts, self.scores, splits
        )

    def predict_out_of_fold(self, name: str, estimator: "Estimator") -> np.ndarray:
        """A row for each tested text."""
        return self.join_folds(self.predict(name, estimator, self.splits))

    def join_folds(self, predictions: list[np.ndarray]) -> np.ndarray:
        order = np.argsort(np.concatenate([split.test for split in self.splits]))
        return np.vstack(predictions)[order]

    def divide_by_fold(self, predicted: np.ndarray) -> list[np.ndarray]:
        return [predicted[np.searchsorted(self.folds.tested, x.test)] for x in self.splits]

    def score(self, name: str, splits: list[Split], predictions: list[np.ndarray]) -> pd.DataFrame:
        return score_splits(name, self.truth.to_numpy(), self.folds.groups, splits, predictions)

    def compare_with_mean(self, predicted: np.ndarray) -> dict[str, Any]:
        return compare_with_mean(self.truth.to_numpy()[self.folds.tested], predicted, self.folds)


class MethodComparison(NamedTuple):
    comparisons: pd.DataFrame  # these three are as the pipeline's result files
    label_curve: pd.DataFrame
    emotions: pd.DataFrame
    texts: pd.Series  # those tested
    truth: pd.DataFrame  # their mixes
    predicted: pd.DataFrame  # by the first method
    findings: list[str]  # the rows, each method's verdict, and whether to label more


def compare_methods(
    data: CrossValidation, methods: Mapping[str, "Estimator"], known: Mapping[str, np.ndarray]
) -> MethodComparison:
    """The others are compared with the first method. It and `mean` get a label curve.

    `known` has the out-of-fold predictions of any method that has made its own.
    """
    first, most = next(iter(methods)), CURVE_PERCENTS[-1]
    predicted = {
        name: known[name] if name in known else data.predict_out_of_fold(name, method)
        for name, method in methods.items()
    }
    by_fold = {name: data.divide_by_fold(rows) for name, rows in predicted.items()}
    scores = {name: data.score(name, data.splits, folds) for name, folds in by_fold.items()}

    def score_point(name: str, percent: int) -> pd.DataFrame:
        if percent == most and not data.is_sample:
            return scores[name]
        splits = data.make_curve_splits(percent)
        return data.score(name, splits, data.predict(name, methods[name], splits))

    on_curve = [name for name in methods if name in (first, "mean")]
    points = {(name, x): score_point(name, x) for name in on_curve for x in CURVE_PERCENTS}
    curve = pd.concat(point.assign(label_percent=x) for (_, x), point in points.items())

    verdicts = {name: data.compare_with_mean(rows) for name, rows in predicted.items()}
    findings = [
        f"{data.describe_rows('texts with an emotion')}, in {FOLDS}-fold cross-validation.",
        *(describe_verdict(name, x) for name, x in verdicts.items() if name != "mean"),
        _advise_on_labels(points[first, most // 2], points[first, most], verdicts[first]),
    ]
    tables = compare_splits(pd.concat(scores.values()), [], first), compare_curve(curve, on_curve)
    return MethodComparison(
        pd.concat(tables),
        summarise_curve(curve, on_curve),
        summarise_labels(data.truth, data.scores, data.splits, by_fold),
        pd.Series(data.texts[data.folds.tested]),
        data.truth.iloc[data.folds.tested].reset_index(drop=True),
        pd.DataFrame(predicted[first], columns=data.truth.columns),
        findings,
    )


def _advise_on_labels(half: pd.DataFrame, full: pd.DataFrame, verdict: Mapping[str, Any]) -> str:
    """Even on random ratings, more rows give a better mean. So the model must beat that too."""
    change, low, high, _ = compare_scores(full, half, "kl")
    helps = verdict["beats_mean"] and high < 0 and -change > _MIN_GAIN * half["kl"].mean()
    return (
        f"From {half['labelled'].max():,} to {full['labelled'].max():,} labels, KL went from "
        f"{half['kl'].mean():.3f} to {full['kl'].mean():.3f}, a change of "
        f"{describe_difference(change, low, high)}. "
        + ("More labels should help." if helps else "It is not clear that more would help.")
    )
