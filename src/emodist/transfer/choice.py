"""What the labelled rows leave unknown, by a linear model's variance, and what to label next."""

import numpy as np

_SIGNAL_TO_NOISE = 3.0


def covariance_given(features: np.ndarray, before: np.ndarray | None = None) -> np.ndarray:
    """Of the weights and a constant, once these rows are labelled, in units of the noise."""
    rows = _with_constant(features)
    known = np.eye(rows.shape[1]) / _SIGNAL_TO_NOISE if before is None else np.linalg.inv(before)
    return np.linalg.inv(known + rows.T @ rows)


def variances(features: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    rows = _with_constant(features)
    return np.einsum("rf,rf->r", rows @ covariance, rows)


def most_informative(features: np.ndarray, covariance: np.ndarray, count: int) -> list[int]:
    """Rows of `features`, each the one that then most lowers the variance of all of them.

    That favours rows that are typical, and unlike each other and the labelled ones.
    """
    pool = _with_constant(features)
    reach = pool @ covariance  # how labelling each row would move the weights
    reach_in_pool = reach @ (pool.T @ pool)
    chosen: list[int] = []
    for _ in range(min(count, len(pool))):
        noise = 1 + np.einsum("rf,rf->r", reach, pool)
        gains = np.einsum("rf,rf->r", reach, reach_in_pool) / noise
        gains[chosen] = -np.inf
        chosen.append(best := int(gains.argmax()))
        overlap = pool @ reach[best] / noise[best]
        reach_in_pool -= np.outer(overlap, reach_in_pool[best])
        reach -= np.outer(overlap, reach[best])
    return chosen


def _with_constant(features: np.ndarray) -> np.ndarray:
    return np.column_stack([features, np.ones(len(features))])
