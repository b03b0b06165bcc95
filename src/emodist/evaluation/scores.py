"""How well each label's predicted score follows people's ratings."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.special import ndtri

from emodist.evaluation.metrics import pearson
from emodist.evaluation.splits import FOLDS, Folds


def judge_scores(
    labels: list[str],
    rated: np.ndarray,
    predicted: np.ndarray,
    folds: Folds,
    weights: np.ndarray | None = None,
) -> dict[str, Any]:
    """`validation_` of a model without a mix. The arrays have a row for each tested text.

    A label `beats_mean` if its r is clearly above 0 and its squared error is below the mean's. On
    skewed ratings even a constant, the median, would have a lower absolute error. Whatever is
    undefined is None, as JSON has no NaN.
    """
    numbers, groups = folds.numbers[folds.tested], folds.groups[folds.tested]
    weights = np.ones(len(rated)) if weights is None else weights
    mean = np.empty_like(rated)
    for held in numbers == np.unique(numbers)[:, None]:
        mean[held] = np.average(rated[~held], 0, weights[~held])
    gaps = np.average(np.square(predicted - rated) - np.square(mean - rated), 0, weights)
    group_count = len(np.unique(groups))
    r = pearson(predicted, rated, weights)
    effective = min(group_count, weights.sum() ** 2 / np.square(weights).sum())
    low, high = _bound_correlation(r, effective)
    gains = (low > 0) & (gaps < 0)
    columns = {
        "pearson": r,
        "low": low,
        "high": high,
        "mae": np.average(np.abs(predicted - rated), 0, weights),
        "mae_of_mean": np.average(np.abs(mean - rated), 0, weights),
    }
    return {
        "labels": {
            label: {name: None if np.isnan(x[at]) else float(x[at]) for name, x in columns.items()}
            | {"beats_mean": bool(gains[at])}
            for at, label in enumerate(labels)
        },
        "rated_rows": len(rated),
        "rows": len(rated),
        "groups": group_count,
        "beats_mean": bool(gains.all()),
    }


def judge_shares(
    labels: list[str], rated: np.ndarray, shares: np.ndarray, folds: Folds
) -> dict[str, dict[str, Any]]:
    """The `labels` of `judge_scores`, for a method that has a mix and no scores."""
    truth = rated / rated.sum(axis=1, keepdims=True)
    on_ratings, on_shares = (judge_scores(labels, x, shares, folds) for x in (rated, truth))
    return {
        label: x | {"mae": None, "beats_mean": on_shares["labels"][label]["beats_mean"]}
        for label, x in on_ratings["labels"].items()
    }


def _bound_correlation(r: np.ndarray, count: float) -> tuple[np.ndarray, np.ndarray]:
    """The 95% interval, by Fisher's transformation."""
    margin = ndtri(0.975) / (count - 3) ** 0.5 if count >= FOLDS else np.nan
    z = np.arctanh(r.clip(-1 + 1e-12, 1 - 1e-12))
    return np.tanh(z - margin), np.tanh(z + margin)


def format_scores(labels: Mapping[str, Mapping[Any, Any]]) -> str:
    """As a table for the terminal."""

    def format_row(x: Mapping[str, Any]) -> list[str]:
        r = "-" if _is_undefined(x["pearson"]) else f"{x['pearson']:.2f}"
        interval = "-" if _is_undefined(x["low"]) else f"{x['low']:.2f} to {x['high']:.2f}"
        errors = [
            "-" if _is_undefined(x["mae"]) else _format_error(x[k]) for k in ("mae", "mae_of_mean")
        ]
        return [r, interval, *errors]

    rows = [["", "Pearson r", "95% interval", "mean absolute error", "by always guessing the mean"]]
    rows += [[label, *format_row(x)] for label, x in labels.items()]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        "   ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows
    )


def _is_undefined(value: float | None) -> bool:
    return value is None or math.isnan(value)


def _format_error(error: float) -> str:
    return f"{error:,.{3 if error < 1 else 2 if error < 10 else 1}f}"


def describe_labels(labels: Mapping[str, Mapping[str, Any]]) -> str:
    better, others = (
        ", ".join(label for label, x in labels.items() if x["beats_mean"] is wanted)
        for wanted in (True, False)
    )
    sentences = [
        f"The model does better than always guessing the mean for {better}." * bool(better),
        f"These rows do not show that it does better than the mean for {others}." * bool(others),
    ]
    return " ".join(filter(None, sentences))
