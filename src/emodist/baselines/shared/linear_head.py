"""The paper's head for sentence vectors: a linear layer and a softmax, briefly trained by SGD."""

import numpy as np
from scipy.special import softmax

from emodist.baselines.shared.on_features import OnFeatures
from emodist.meta.seeds import Stream

EPOCHS, BATCH_SIZE, LEARNING_RATE = 25, 50, 0.01


class LinearHead(OnFeatures):
    """It starts from zero and descends on KL divergence."""

    def _learn(self, features: np.ndarray, distributions: np.ndarray) -> None:
        rng, count = Stream.BATCHES.generator(self.seed_), len(features)
        self.weights_ = np.zeros((features.shape[1], distributions.shape[1]))
        self.bias_ = np.zeros(distributions.shape[1])
        for _ in range(EPOCHS):
            for rows in np.split(rng.permutation(count), range(BATCH_SIZE, count, BATCH_SIZE)):
                error = (self._infer(features[rows]) - distributions[rows]) / len(rows)
                self.weights_ -= LEARNING_RATE * features[rows].T @ error
                self.bias_ -= LEARNING_RATE * error.sum(axis=0)

    def _infer(self, features: np.ndarray) -> np.ndarray:
        return softmax(features @ self.weights_ + self.bias_, axis=1)
