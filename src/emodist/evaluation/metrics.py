"""The six measures of label distribution learning (Geng & Ji 2013), for true p and predicted q."""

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


def mean_metrics(
    truth: np.ndarray, predicted: np.ndarray, weights: np.ndarray | None = None
) -> dict[str, float]:
    metrics = row_metrics(truth, predicted).items()
    return {name: float(np.average(rows, weights=weights)) for name, rows in metrics}


def pearson(first: np.ndarray, second: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """The correlation of each column with its counterpart; NaN where either is constant."""
    roots = 1 if weights is None else np.sqrt(weights)[:, None]
    x, y = ((side - np.average(side, 0, weights)) * roots for side in (first, second))
    varies = (np.ptp(first, axis=0) > 1e-12) & (np.ptp(second, axis=0) > 1e-12)
    scale = np.linalg.norm(x, axis=0) * np.linalg.norm(y, axis=0)
    return (x * y).sum(axis=0) / np.where(varies, scale, np.nan)


def _clip(distributions: np.ndarray) -> np.ndarray:
    clipped = np.maximum(distributions, _FLOOR, dtype=np.float64)
    return clipped / clipped.sum(axis=1, keepdims=True)
