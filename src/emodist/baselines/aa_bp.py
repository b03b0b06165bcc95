"""AA-BP (Geng 2016): a three-layer network with a softmax, trained on squared error."""

from torch import Tensor
from torch.nn import functional

from emodist.baselines.shared.network import OnNetwork


class AABP(OnNetwork):
    def _layers(self, features: int, labels: int) -> tuple[int, int, int]:
        return features, 64, labels

    def _logits(self, features: Tensor) -> Tensor:
        hidden, bias, output, offset = self.weights_
        return (features @ hidden + bias).sigmoid() @ output + offset

    def _loss(self, logits: Tensor, distributions: Tensor) -> Tensor:
        return functional.mse_loss(logits.softmax(1), distributions)


ESTIMATOR = AABP
