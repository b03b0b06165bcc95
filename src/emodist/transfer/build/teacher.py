"""What a trained prior makes of some texts, for a smaller encoder to learn from."""

from typing import NamedTuple, Self

import numpy as np
from sklearn.decomposition import PCA

from emodist.transfer.prior import Prior


class Teacher(NamedTuple):
    rows: np.ndarray  # the numbers of those that it read
    logits: np.ndarray  # (rows, heads)
    embeddings: np.ndarray  # (rows, width), centred and with a total variance of 1

    @classmethod
    def summarise(cls, prior: Prior, embeddings: np.ndarray, rows: np.ndarray, width: int) -> Self:
        components = PCA(width, svd_solver="covariance_eigh").fit_transform(embeddings)
        components /= components.var(axis=0).sum() ** 0.5
        return cls(rows, prior.compute_logits(embeddings), components)
