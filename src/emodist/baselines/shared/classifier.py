"""Label distributions through an ordinary classifier (Geng 2016)."""

from abc import abstractmethod
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier
from threadpoolctl import threadpool_limits

from emodist.baselines.shared.on_features import OnFeatures


class OnClassifier(OnFeatures):
    """Each text becomes an example of every label, weighted by its share.

    Weights give exactly what resampling the examples gives on average, and lose no rare label.
    """

    @abstractmethod
    def _classifier(self, texts: np.ndarray) -> Any:
        """An unfitted scikit-learn classifier. `texts` numbers the text of each example."""

    def _learn(self, features: np.ndarray, distributions: np.ndarray) -> None:
        texts, labels = np.indices(distributions.shape).reshape(2, -1)
        # The weights average 1. A trace keeps a label that no text has among the classes.
        weights = np.maximum(distributions.ravel(), 1e-9) * distributions.shape[1]
        alike = not np.ptp(features, axis=0).any()  # then only the labels' priors can be learned
        classifier = DummyClassifier() if alike else self._classifier(texts)
        with threadpool_limits(1):  # on so few rows, threads mostly wait for each other
            self.classifier_ = classifier.fit(features[texts], labels, weights)

    def _infer(self, features: np.ndarray) -> np.ndarray:
        return self.classifier_.predict_proba(features)
