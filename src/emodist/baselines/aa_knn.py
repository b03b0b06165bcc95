"""AA-kNN (Geng 2016): the mean distribution of the nearest labelled texts."""

import numpy as np
from sklearn.neighbors import KNeighborsRegressor

from emodist.baselines.shared.on_features import OnFeatures

NEIGHBOURS = 4


class AAKNN(OnFeatures):
    def _learn(self, features: np.ndarray, distributions: np.ndarray) -> None:
        self.model_ = KNeighborsRegressor(min(NEIGHBOURS, len(features)))
        self.model_.fit(features, distributions)

    def _infer(self, features: np.ndarray) -> np.ndarray:
        return self.model_.predict(features)


ESTIMATOR = AAKNN
