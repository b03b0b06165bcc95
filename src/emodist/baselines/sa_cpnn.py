"""SA-CPNN (Geng, Yin & Zhou 2013): a network that scores a text together with a label's number."""

import torch
from torch import Tensor
from torch.nn import functional

from emodist.baselines.shared.network import OnNetwork


class SACPNN(OnNetwork):
    def _layers(self, features: int, labels: int) -> tuple[int, int, int]:
        self.numbers_ = torch.arange(1, labels + 1)[:, None]
        return features + 1, 50, 1

    def _logits(self, features: Tensor) -> Tensor:
        hidden, bias, output, offset = self.weights_
        # The text's part of the first layer is the same for every label.
        inputs = (features @ hidden[:-1] + bias)[:, None] + self.numbers_ * hidden[-1]
        return (inputs.sigmoid() @ output + offset)[..., 0]

    def _loss(self, logits: Tensor, distributions: Tensor) -> Tensor:
        return functional.cross_entropy(logits, distributions)


ESTIMATOR = SACPNN
