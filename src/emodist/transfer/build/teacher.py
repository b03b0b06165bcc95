"""What `large` makes of unrated texts, for the smaller encoders to learn from."""

from typing import NamedTuple

import numpy as np
from sklearn.decomposition import PCA

from emodist.transfer.prior import Prior


class Teacher(NamedTuple):
    rows: np.ndarray  # the numbers of those that it read
    outputs: np.ndarray  # (rows, heads), from 0 to 1
    embeddings: np.ndarray  # (rows, width), centred and with a total variance of 1


def summarise_teacher(
    prior: Prior, embeddings: np.ndarray, rows: np.ndarray, width: int
) -> Teacher:
    components = PCA(width, svd_solver="covariance_eigh").fit_transform(embeddings)
    components /= components.var(axis=0).sum() ** 0.5
    return Teacher(rows, prior.apply_heads(embeddings).astype(np.float32), components)
