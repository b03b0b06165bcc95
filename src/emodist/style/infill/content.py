"""From the sum of a frame's word vectors to a content vector."""

from typing import NamedTuple, Self

import numpy as np
from sklearn.cluster import KMeans

SIZE = 128
_COMPONENTS = 300  # that the erasing is done in
_MAX_ERASED, _ROWS_PER_CLUSTER = 48, 300


class Eraser(NamedTuple):
    """An affine map that leaves nothing linearly related to the labels (Belrose et al. 2023).

    An emotion shows in other words in tweets than in fairy tales, and a nonlinear probe finds
    that. So the labels are erased within each cluster of like texts, and the clusters too.
    """

    centre: np.ndarray
    matrix: np.ndarray  # (width, at most SIZE)

    @classmethod
    def learn(cls, vectors: np.ndarray, mixes: np.ndarray, seed: int) -> Self:
        centre = vectors.mean(0, dtype=float)
        scores, spreads, axes = np.linalg.svd(vectors - centre, full_matrices=False)
        kept = np.flatnonzero(spreads > 1e-5 * spreads[0])[:_COMPONENTS]
        scores, spreads, axes = scores[:, kept], spreads[kept], axes[kept]

        room = min(_MAX_ERASED, len(kept) // 4) // mixes.shape[1]
        count = max(1, min(room, len(vectors) // _ROWS_PER_CLUSTER))
        clusters = np.eye(count)[KMeans(count, random_state=seed).fit_predict(vectors)]
        shared = scores.T @ (clusters[:, :, None] * mixes[:, None]).reshape(len(mixes), -1)
        erase = (np.eye(len(kept)) - shared @ np.linalg.pinv(shared, 1e-6)) * spreads
        left = erase @ np.linalg.svd(erase).Vh[:SIZE].T
        matrix = axes.T / spreads @ left / max(vectors.std(), 1e-9)
        return cls(centre.astype(np.float32), matrix.astype(np.float32))

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        return (vectors - self.centre) @ self.matrix
