"""From the sum of a frame's word vectors to a content vector."""

from typing import NamedTuple, Self

import numpy as np
from sklearn.cluster import KMeans

from emodist.style.erasure import erasure, principal_axes

SIZE = 128
_COMPONENTS = 400  # that the erasing is done in
_MAX_ERASED, _ROWS_PER_CLUSTER = 96, 200


class Eraser(NamedTuple):
    """An affine map that leaves nothing linearly related to the labels.

    An emotion shows in other words in tweets than in fairy tales, and a nonlinear probe finds
    that. So the labels are erased within each cluster of like texts, and the clusters too.
    """

    centre: np.ndarray
    matrix: np.ndarray  # (width, at most SIZE)

    @classmethod
    def learn(cls, vectors: np.ndarray, mixes: np.ndarray, seed: int) -> Self:
        centre = vectors.mean(0, dtype=float)
        centred = vectors - centre
        room = min(_MAX_ERASED, vectors.shape[1] // 4) // mixes.shape[1]
        count = max(1, min(room, len(vectors) // _ROWS_PER_CLUSTER))
        clusters = np.eye(count)[KMeans(count, random_state=seed).fit_predict(vectors)]
        concepts = (clusters[:, :, None] * mixes[:, None]).reshape(len(mixes), -1)
        matrix = erasure(centred, concepts, _COMPONENTS)
        matrix = matrix @ principal_axes(centred @ matrix, SIZE)[0] / max(vectors.std(), 1e-9)
        return cls(centre.astype(np.float32), matrix.astype(np.float32))

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        return (vectors - self.centre) @ self.matrix
