"""SA-LDSVR (Geng & Hou 2015) in python-ldl's form: an RBF regression on each share's logit."""

import numpy as np
from scipy.spatial.distance import pdist
from scipy.special import expit, logit
from sklearn.multioutput import MultiOutputRegressor
from sklearn.svm import SVR

from emodist.baselines.shared.on_features import OnFeatures

# python-ldl takes a share of 0 for 2e-16. Its logit, -36, is far beyond what C = 1 can reach.
_FLOOR = 0.01


class SALDSVR(OnFeatures):
    def _learn(self, features: np.ndarray, distributions: np.ndarray) -> None:
        distances = pdist(features)
        width = distances.mean() if distances.any() else 1
        self.model_ = MultiOutputRegressor(SVR(C=1, epsilon=0.1, gamma=0.5 / width**2))
        self.model_.fit(features, logit(distributions.clip(_FLOOR, 1 - _FLOOR)))

    def _infer(self, features: np.ndarray) -> np.ndarray:
        shares = expit(self.model_.predict(features))
        return shares / shares.sum(axis=1, keepdims=True)


ESTIMATOR = SALDSVR
