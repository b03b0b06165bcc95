"""A Bayesian linear model's uncertainty, and the rows whose labels would lower it most."""

import numpy as np

from emodist.transfer import settings


def update_covariance(
    features: np.ndarray, before: np.ndarray | None = None, counts: np.ndarray | None = None
) -> np.ndarray:
    """The posterior covariance of the weights and an intercept, once these rows are labelled.

    It is in units of the noise's variance, and starts from `before`, or else from the prior. Each
    row counts as so many.
    """
    rows = _add_constant(features)
    if counts is not None:
        rows *= np.sqrt(counts)[:, None]
    if before is None:
        precision = np.eye(rows.shape[1]) / settings.SIGNAL_TO_NOISE
    else:
        precision = np.linalg.inv(before)
    return np.linalg.inv(precision + rows.T @ rows)


def predict_variances(features: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    rows = _add_constant(features)
    return np.einsum("rf,rf->r", rows @ covariance, rows)


def pick_informative_rows(features: np.ndarray, covariance: np.ndarray, count: int) -> list[int]:
    """Greedy V-optimal design: each row is the one that then most lowers the variance of all.

    That favours rows that are typical, and unlike each other and the labelled ones.
    """
    pool = _add_constant(features)
    influence = pool @ covariance  # how labelling each row would move the weights
    influence_on_pool = influence @ (pool.T @ pool)
    chosen: list[int] = []
    for _ in range(min(count, len(pool))):
        variances = 1 + np.einsum("rf,rf->r", influence, pool)
        gains = np.einsum("rf,rf->r", influence, influence_on_pool) / variances
        gains[chosen] = -np.inf
        chosen.append(best := int(gains.argmax()))
        overlap = pool @ influence[best] / variances[best]
        influence_on_pool -= np.outer(overlap, influence_on_pool[best])
        influence -= np.outer(overlap, influence[best])
    return chosen


def _add_constant(features: np.ndarray) -> np.ndarray:
    return np.column_stack([features, np.ones(len(features))])
