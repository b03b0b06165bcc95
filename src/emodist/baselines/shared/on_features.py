"""Methods that learn from a fixed vector for each text."""

from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np
from scipy.special import softmax
from sklearn.dummy import DummyClassifier
from threadpoolctl import threadpool_limits

from emodist.estimator import DistributionEstimator
from emodist.seeds import Stream, resolve_seed
from emodist.settings import Device, RandomState
from emodist.text.features import OptionalFeatures, embed_corpus, open_features


class OnFeatures(DistributionEstimator):
    """A subclass supplies `_learn` and `_infer`, and may name another `source` of its vectors.

    `features`, a function from texts to vectors, stands in for the source: with it, several
    methods share one CNN or one pass of an encoder.
    """

    source: ClassVar[str] = "edl_cnn"  # its pooled features; or doc2vec, or a sentence encoder
    device: str = "auto"  # for a subclass whose own constructor takes none

    def __init__(
        self,
        features: OptionalFeatures = None,
        random_state: RandomState = 0,
        device: Device = "auto",
    ) -> None:
        self.features = features
        self.random_state = random_state
        self.device = device

    @classmethod
    def embed_corpus(cls, corpus: list[str], device: str = "auto") -> np.ndarray:
        """For `features`, where the source needs no labels and so serves every split."""
        return embed_corpus(cls.source, corpus, device)

    def _fit(self, texts: list[str], distributions: np.ndarray, unlabelled: list[str]) -> None:
        self.seed_ = resolve_seed(self.random_state)
        if self.features:
            self.features_ = self.features
        elif self.source == "edl_cnn":
            from emodist.baselines.edl_cnn import EDLCNN  # torch takes a second to import

            cnn = EDLCNN(device=self.device, random_state=self.seed_)
            self.features_ = cnn.fit(texts, distributions).transform
        else:
            self.features_ = open_features(self.source, texts + unlabelled, self.device)
        self._learn(self.features_(texts).astype(np.float64), distributions)

    def _predict(self, texts: list[str]) -> np.ndarray:
        return self._infer(self.features_(texts).astype(np.float64))

    @abstractmethod
    def _learn(self, features: np.ndarray, distributions: np.ndarray) -> None: ...

    @abstractmethod
    def _infer(self, features: np.ndarray) -> np.ndarray: ...


class OnClassifier(OnFeatures):
    """An ordinary classifier (Geng 2016): a text is an example of each label, weighted by share.

    Weights give exactly what resampling the examples gives on average, and lose no rare label.
    """

    @abstractmethod
    def _make_classifier(self, texts: np.ndarray) -> Any:
        """An unfitted scikit-learn classifier. `texts` numbers the text of each example."""

    def _learn(self, features: np.ndarray, distributions: np.ndarray) -> None:
        texts, labels = np.indices(distributions.shape).reshape(2, -1)
        # The weights average 1. A trace keeps a label that no text has among the classes.
        weights = np.maximum(distributions.ravel(), 1e-9) * distributions.shape[1]
        is_constant = not np.ptp(
            features, axis=0
        ).any()  # then only the labels' priors can be learned
        classifier = DummyClassifier() if is_constant else self._make_classifier(texts)
        with threadpool_limits(1):  # on so few rows, threads mostly wait for each other
            self.classifier_ = classifier.fit(features[texts], labels, weights)

    def _infer(self, features: np.ndarray) -> np.ndarray:
        return self.classifier_.predict_proba(features)


class LinearHead(OnFeatures):
    """The paper's head for sentence vectors: softmax regression from zero, by SGD on KL."""

    EPOCHS, BATCH_SIZE, LEARNING_RATE = 25, 50, 0.01

    def _learn(self, features: np.ndarray, distributions: np.ndarray) -> None:
        rng, count = Stream.BATCHES.generator(self.seed_), len(features)
        self.weights_ = np.zeros((features.shape[1], distributions.shape[1]))
        self.bias_ = np.zeros(distributions.shape[1])
        cuts = range(self.BATCH_SIZE, count, self.BATCH_SIZE)
        for _ in range(self.EPOCHS):
            for rows in np.split(rng.permutation(count), cuts):
                error = (self._infer(features[rows]) - distributions[rows]) / len(rows)
                self.weights_ -= self.LEARNING_RATE * features[rows].T @ error
                self.bias_ -= self.LEARNING_RATE * error.sum(axis=0)

    def _infer(self, features: np.ndarray) -> np.ndarray:
        return softmax(features @ self.weights_ + self.bias_, axis=1)
