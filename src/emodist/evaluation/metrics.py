"""The six measures of label distribution learning (Geng & Ji 2013), for true p and predicted q."""

from typing import Any

import numpy as np

METRICS = ("euclidean", "sorensen", "squared_chi2", "kl", "fidelity", "intersection")
HIGHER_IS_BETTER = ("fidelity", "intersection")
_FLOOR = 1e-9


def row_metrics(truth: np.ndarray, predicted: np.ndarray) -> dict[str, np.ndarray]:
    """Each measure for each row. Both sides are clipped at 1e-9 and renormalised first."""
    p, q = (_clip(side) for side in (truth, predicted))
    return {
        # Distances: lower is better.
        "euclidean": np.sqrt(((p - q) ** 2).sum(axis=1)),
        "sorensen": np.abs(p - q).sum(axis=1) / (p + q).sum(axis=1),
        "squared_chi2": ((p - q) ** 2 / (p + q)).sum(axis=1),
        "kl": (p * np.log(p / q)).sum(axis=1),
        # Similarities: higher is better.
        "fidelity": np.sqrt(p * q).sum(axis=1),
        "intersection": np.minimum(p, q).sum(axis=1),
    }


def mean_metrics(truth: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    return {name: float(rows.mean()) for name, rows in row_metrics(truth, predicted).items()}


def pearson(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The correlation of each column with its counterpart; NaN where either is constant."""
    x, y = first - first.mean(axis=0), second - second.mean(axis=0)
    varies = (np.ptp(first, axis=0) > 1e-12) & (np.ptp(second, axis=0) > 1e-12)
    scale = np.linalg.norm(x, axis=0) * np.linalg.norm(y, axis=0)
    return (x * y).sum(axis=0) / np.where(varies, scale, np.nan)


def _clip(distributions: np.ndarray) -> np.ndarray:
    clipped = np.maximum(distributions, _FLOOR, dtype=np.float64)
    return clipped / clipped.sum(axis=1, keepdims=True)


def compare_with_mean(
    truth: np.ndarray, predicted: np.ndarray, folds: np.ndarray
) -> dict[str, Any]:
    """Metrics of the `model` and the `mean`, over so many `rows`, and if it `beats_mean`.

    That is a one-sided paired test at 5%.
    """
    others = np.arange(folds.max() + 1)[:, None] != folds
    sums, counts = (others @ truth)[folds], others.sum(axis=1)[folds, None]
    # A label that a fold has never seen would make the plain mean too easy to beat.
    means = [(sums + extra / truth.shape[1]) / (counts + extra) for extra in (0, 1, 5)]
    mean = min(means, key=lambda x: mean_metrics(truth, x)["kl"])
    gains = row_metrics(truth, mean)["kl"] - row_metrics(truth, predicted)["kl"]
    return {
        "model": mean_metrics(truth, predicted),
        "mean": mean_metrics(truth, mean),
        "rows": len(truth),
        "beats_mean": bool(gains.mean() > 1.645 * gains.std(ddof=1) / len(gains) ** 0.5 > 0),
    }
