"""Least-squares concept erasure (LEACE; Belrose et al. 2023)."""

import numpy as np


def principal_axes(centred: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """A column an axis, and their spreads.

    Those that hold only rounding error are left out: a probe that standardises could read it.
    """
    variances, axes = np.linalg.eigh(centred.T @ centred)
    kept = np.flatnonzero(variances > 1e-10 * variances.max(initial=0))[::-1][:most]
    return axes[:, kept], np.sqrt(variances[kept])


def erasure(centred: np.ndarray, concepts: np.ndarray, components: int) -> np.ndarray:
    """The matrix that changes the vectors least, and leaves them uncorrelated with `concepts`."""
    axes, spreads = principal_axes(centred, components)
    shared = (centred.T @ concepts).T @ axes / spreads  # in whitened coordinates
    keep = np.eye(len(spreads)) - np.linalg.pinv(shared, 1e-6) @ shared
    return axes / spreads @ keep * spreads @ axes.T
