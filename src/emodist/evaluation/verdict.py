"""Whether a model beats always predicting the mean, for `validation_`, `fit` and `evaluate`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from emodist.evaluation.intervals import estimate_difference
from emodist.evaluation.metrics import mean_metrics, row_metrics
from emodist.evaluation.splits import FOLDS, Folds

_PSEUDO_COUNTS = (0, 1, 5)  # rows of equal shares, added to those that the mean is of


def compare_with_mean(
    truth: np.ndarray, predicted: np.ndarray, folds: Folds, weights: np.ndarray | None = None
) -> dict[str, Any]:
    """`EmotionModel.validation_`, for any method. The arrays have a row for each tested text."""
    numbers, groups = folds.numbers[folds.tested], folds.groups[folds.tested]
    tests = [np.flatnonzero(numbers == fold) for fold in np.unique(numbers)]
    labelled = [np.flatnonzero(numbers != fold) for fold in np.unique(numbers)]
    mean = np.empty_like(truth)
    mean[np.concatenate(tests)] = np.vstack(predict_means(truth, labelled, tests, weights))

    gaps = row_metrics(truth, predicted)["kl"] - row_metrics(truth, mean)["kl"]
    difference, low, high, _ = estimate_difference(gaps, groups, numbers, weights)
    is_judged = (group_count := len(np.unique(groups))) >= FOLDS
    return {
        "model": mean_metrics(truth, predicted, weights),
        "mean": mean_metrics(truth, mean, weights),
        "rows": len(truth),
        "groups": group_count,
        "difference": difference,
        "interval": [low, high] if is_judged else None,
        "beats_mean": is_judged and high < 0,
    }


def predict_means(
    truth: np.ndarray,
    labelled: Sequence[np.ndarray],
    tests: Sequence[np.ndarray],
    weights: np.ndarray | None = None,
) -> list[np.ndarray]:
    """For each split's test rows, the mean of its labelled ones, smoothed if that predicts better.

    A label that a split has never seen would make the plain mean too easy to beat.
    """
    weights = np.ones(len(truth)) if weights is None else weights
    tested = np.concatenate(tests)

    def predict(extra: int) -> list[np.ndarray]:
        sums = (weights[rows] @ truth[rows] + extra / truth.shape[1] for rows in labelled)
        return [np.tile(x / x.sum(), (len(y), 1)) for x, y in zip(sums, tests, strict=True)]

    return min(
        map(predict, _PSEUDO_COUNTS),
        key=lambda means: mean_metrics(truth[tested], np.vstack(means), weights[tested])["kl"],
    )


def describe_rows(validation: Mapping[str, Any], what: str = "texts") -> str:
    rows, groups = validation["rows"], validation["groups"]
    return f"{rows:,} {what}" + f" ({groups:,}, with near-duplicates as one)" * (groups < rows)


def describe_verdict(name: str, validation: Mapping[str, Any]) -> str:
    if not validation["interval"]:
        return (
            f"{name} cannot be judged on fewer than {FOLDS} texts that are unlike each other: "
            "it may be no better than always predicting the mean."
        )
    gap = describe_difference(validation["difference"], *validation["interval"])
    if validation["beats_mean"]:
        return f"{name} is better than always predicting the mean: KL differs by {gap}."
    return (
        f"{name} is no better than always predicting the mean, as far as these rows can show: "
        f"KL differs by {gap}."
    )


def describe_difference(difference: float, low: float, high: float) -> str:
    return f"{difference:+.3f} (95% interval {low:+.3f} to {high:+.3f})"
