"""PT-Bayes (Geng 2016): a Gaussian for each label, and Bayes' rule."""

import numpy as np
from sklearn.naive_bayes import GaussianNB

from emodist.baselines.shared.on_features import OnClassifier


class PTBayes(OnClassifier):
    def _make_classifier(self, texts: np.ndarray) -> GaussianNB:
        return GaussianNB(var_smoothing=0.1)  # as in python-ldl; a dead filter has no variance


ESTIMATOR = PTBayes
