"""Least-squares concept erasure (LEACE; Belrose et al. 2023)."""

from typing import NamedTuple, Self

import numpy as np
from sklearn.cluster import KMeans

CONTENT_SIZE = 128
_COMPONENTS = 400  # that the erasing is done in
_MAX_ERASED, _ROWS_PER_CLUSTER = 96, 200


def find_principal_axes(centred: np.ndarray, max_axes: int) -> tuple[np.ndarray, np.ndarray]:
    """A column an axis, and their spreads.

    Those that hold only rounding error are left out: a probe that standardises could read it.
    """
    variances, axes = np.linalg.eigh(centred.T @ centred)
    kept = np.flatnonzero(variances > 1e-10 * variances.max(initial=0))[::-1][:max_axes]
    return axes[:, kept], np.sqrt(variances[kept])


def fit_leace(centred: np.ndarray, concepts: np.ndarray, components: int) -> np.ndarray:
    """The matrix that changes the vectors least, and leaves them uncorrelated with `concepts`."""
    axes, spreads = find_principal_axes(centred, components)
    shared = (centred.T @ concepts).T @ axes / spreads  # in whitened coordinates
    keep = np.eye(len(spreads)) - np.linalg.pinv(shared, 1e-6) @ shared
    return axes / spreads @ keep * spreads @ axes.T


class ContentEraser(NamedTuple):
    """LEACE and PCA: an affine map that leaves nothing linearly related to the labels.

    An emotion shows in other words in tweets than in fairy tales, and a nonlinear probe finds
    that. So the labels are erased within each cluster of like texts, and the clusters too.
    """

    centre: np.ndarray
    matrix: np.ndarray  # (width, at most CONTENT_SIZE)

    @classmethod
    def fit(cls, vectors: np.ndarray, mixes: np.ndarray, seed: int) -> Self:
        centre = vectors.mean(0, dtype=float)
        centred = vectors - centre
        room = min(_MAX_ERASED, vectors.shape[1] // 4) // mixes.shape[1]
        count = max(1, min(room, len(vectors) // _ROWS_PER_CLUSTER))
        clusters = np.eye(count)[KMeans(count, random_state=seed).fit_predict(vectors)]
        concepts = (clusters[:, :, None] * mixes[:, None]).reshape(len(mixes), -1)
        matrix = fit_leace(centred, concepts, _COMPONENTS)
        matrix = (
            matrix
            @ find_principal_axes(centred @ matrix, CONTENT_SIZE)[0]
            / max(vectors.std(), 1e-9)
        )
        return cls(centre.astype(np.float32), matrix.astype(np.float32))

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        return (vectors - self.centre) @ self.matrix
