"""Methods that learn from a fixed vector for each text."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from emodist.estimator import DistributionEstimator
from emodist.meta.seeds import fixed_seed
from emodist.text.features import Features, open_features


class OnFeatures(DistributionEstimator):
    """A subclass supplies `_learn` and `_infer`, and may name another `source` of its vectors.

    `features`, a function from texts to vectors, stands in for the source: with it, several
    methods share one CNN or one pass of an encoder.
    """

    source: ClassVar[str] = "edl_cnn"  # its pooled features; or doc2vec, or a sentence encoder

    def __init__(self, features: Features | None = None, random_state: int | None = 0) -> None:
        self.features = features
        self.random_state = random_state

    def _fit(self, texts: list[str], distributions: np.ndarray, unlabelled: list[str]) -> None:
        self.seed_ = fixed_seed(self.random_state)
        if self.features:
            self.features_ = self.features
        elif self.source == "edl_cnn":
            from emodist.baselines.edl_cnn import EDLCNN  # torch takes a second to import

            self.features_ = EDLCNN(random_state=self.seed_).fit(texts, distributions).transform
        else:
            self.features_ = open_features(self.source, texts + unlabelled)
        self._learn(self.features_(texts).astype(np.float64), distributions)

    def _predict(self, texts: list[str]) -> np.ndarray:
        return self._infer(self.features_(texts).astype(np.float64))

    @abstractmethod
    def _learn(self, features: np.ndarray, distributions: np.ndarray) -> None: ...

    @abstractmethod
    def _infer(self, features: np.ndarray) -> np.ndarray: ...
