"""Small networks with one layer of sigmoid units, trained by resilient back-propagation."""

from abc import abstractmethod

import numpy as np
import torch
from torch import Tensor

from emodist.baselines.shared.on_features import OnFeatures
from emodist.seeds import Stream

EPOCHS = 100  # of one batch each


class OnNetwork(OnFeatures):
    @abstractmethod
    def _layers(self, features: int, labels: int) -> tuple[int, int, int]:
        """How many inputs, hidden units and outputs."""

    @abstractmethod
    def _logits(self, features: Tensor) -> Tensor:
        """From `weights_`: the hidden layer's weights and bias, then the output layer's."""

    @abstractmethod
    def _loss(self, logits: Tensor, distributions: Tensor) -> Tensor: ...

    def _learn(self, features: np.ndarray, distributions: np.ndarray) -> None:
        inputs, hidden, outputs = self._layers(features.shape[1], distributions.shape[1])
        rng = Stream.WEIGHTS.generator(self.seed_)
        self.weights_: list[Tensor] = []
        for shape in (inputs, hidden), (hidden, outputs):
            glorot = rng.uniform(-1, 1, shape) * (6 / sum(shape)) ** 0.5
            self.weights_ += [torch.tensor(x, requires_grad=True) for x in (glorot, 0 * glorot[0])]
        optimiser = torch.optim.Rprop(self.weights_, lr=1e-3)
        rows, wanted = torch.tensor(features), torch.tensor(distributions)
        for _ in range(EPOCHS):
            optimiser.zero_grad()
            self._loss(self._logits(rows), wanted).backward()
            optimiser.step()

    @torch.no_grad()
    def _infer(self, features: np.ndarray) -> np.ndarray:
        return self._logits(torch.tensor(features)).softmax(1).numpy()
