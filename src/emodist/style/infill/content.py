"""From the encoder's view of a frame to a content vector."""

from typing import NamedTuple, Self

import numpy as np

SIZE = 128


class Eraser(NamedTuple):
    """An affine map that leaves nothing linearly related to the labels (Belrose et al. 2023)."""

    centre: np.ndarray
    matrix: np.ndarray  # (width, at most SIZE)

    @classmethod
    def learn(cls, vectors: np.ndarray, mixes: np.ndarray) -> Self:
        """Take out the labels' directions in the whitened principal components."""
        centre = vectors.mean(0)
        scores, spreads, axes = np.linalg.svd(vectors - centre, full_matrices=False)
        kept = np.flatnonzero(spreads > 1e-4 * spreads[0])[:SIZE]
        scores, spreads, axes = scores[:, kept], spreads[kept], axes[kept]
        shared = scores.T @ (mixes - mixes.mean(0))
        erase = np.eye(len(kept)) - shared @ np.linalg.pinv(shared, 1e-5)
        matrix = (axes.T / spreads) @ erase * spreads
        return cls(centre.astype(np.float32), matrix.astype(np.float32))

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        return (vectors - self.centre) @ self.matrix
