"""SA-BFGS (Geng 2016): the maximum-entropy model, unregularised, by a quasi-Newton method."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from emodist.baselines.shared.on_features import OnClassifier


class SABFGS(OnClassifier):
    def _make_classifier(self, texts: np.ndarray) -> LogisticRegression:
        return LogisticRegression(alpha=0, fit_intercept=False, max_iter=5000)


ESTIMATOR = SABFGS
