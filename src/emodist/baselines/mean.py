"""The baseline that any useful method must beat."""

import numpy as np

from emodist.corpus.scores import as_distributions
from emodist.estimator import DistributionEstimator


class Mean(DistributionEstimator):
    """Predicts the mean of the labelled distributions, whatever the text."""

    def _fit(self, texts: list[str], distributions: np.ndarray, unlabelled: list[str]) -> None:
        self.mean_ = distributions.mean(axis=0)

    def _fit_weighted(
        self, texts: list[str], labels: list[str], scores: np.ndarray, weights: np.ndarray
    ) -> None:
        self.mean_ = np.average(as_distributions(scores)[1], 0, weights)

    def _predict(self, texts: list[str]) -> np.ndarray:
        return np.tile(self.mean_, (len(texts), 1))


ESTIMATOR = Mean
