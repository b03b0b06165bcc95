"""The baseline that any useful method must beat."""

import numpy as np

from emodist.estimator import DistributionEstimator


class Mean(DistributionEstimator):
    """Predicts the mean of the labelled distributions, whatever the text."""

    def _fit(self, texts: list[str], distributions: np.ndarray, unlabelled: list[str]) -> None:
        self.mean_ = distributions.mean(axis=0)

    def _predict(self, texts: list[str]) -> np.ndarray:
        return np.tile(self.mean_, (len(texts), 1))


ESTIMATOR = Mean
