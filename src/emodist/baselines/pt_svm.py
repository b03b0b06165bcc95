"""PT-SVM (Geng 2016): a support vector machine for each label, with Platt's probabilities."""

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import GroupKFold
from sklearn.svm import LinearSVC

from emodist.baselines.shared.on_features import OnClassifier


class PTSVM(OnClassifier):
    def _make_classifier(self, texts: np.ndarray) -> CalibratedClassifierCV:
        # A text's examples stay together, or the probabilities would be fitted to training rows.
        folds = list(GroupKFold(min(5, texts.max() + 1)).split(texts, groups=texts))
        return CalibratedClassifierCV(LinearSVC(dual=False), cv=folds)


ESTIMATOR = PTSVM
