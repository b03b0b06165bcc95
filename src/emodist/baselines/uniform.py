"""The baseline that knows nothing."""

import numpy as np

from emodist.estimator import DistributionEstimator


class Uniform(DistributionEstimator):
    """Gives every label the same share."""

    def _fit(self, texts: list[str], distributions: np.ndarray, unlabelled: list[str]) -> None:
        """There is nothing to learn."""

    def _fit_weighted(
        self, texts: list[str], labels: list[str], scores: np.ndarray, weights: np.ndarray
    ) -> None:
        """Nor anything to weigh."""

    def _predict(self, texts: list[str]) -> np.ndarray:
        return np.full((len(texts), len(self.labels_)), 1 / len(self.labels_))


ESTIMATOR = Uniform
