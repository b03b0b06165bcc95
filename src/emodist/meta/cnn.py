"""The text CNN: convolutions over frozen word vectors, max over time, ReLU, dropout, softmax.

Gradients are written out, because the fast path never builds a graph over the filters.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from emodist.errors import InputError
from emodist.meta.sentences import Sentences, gather_rows
from emodist.seeds import Stream
from emodist.text.tokens import Tokens

_WINDOWS_AT_ONCE = 1 << 14


@dataclass(frozen=True)
class Filters:
    """The convolutions. A filter's weights are one row, a word vector after another."""

    weights: tuple[Tensor, ...]  # (filters a width, width * dimension) for each width
    bias: Tensor  # (filters,)
    widths: tuple[int, ...]

    def clone(self) -> Self:
        return type(self)(tuple(w.clone() for w in self.weights), self.bias.clone(), self.widths)

    def convolve(self, vectors: Tensor, words: Tensor) -> Tensor:
        """(windows, filters) for the windows `words` (windows, widest filter).

        Words repeat, so each is multiplied once by each position of each filter. A window then
        only adds up its words' products.
        """
        parts = []
        for some in words.split(_WINDOWS_AT_ONCE):
            distinct, places = some.unique(return_inverse=True)
            table, sums = gather_rows(vectors, distinct), []
            for width, weights in zip(self.widths, self.weights, strict=True):
                by_position = weights.unflatten(1, (width, -1)).transpose(0, 1).flatten(0, 1)
                products = (table @ by_position.T).view(-1, len(weights))
                bags = places[:, :width] * width + torch.arange(width, device=some.device)
                sums.append(functional.embedding_bag(bags, products, mode="sum"))
            parts.append(torch.hstack(sums))
        return torch.cat(parts).add_(self.bias)

    def add_windows(self, vectors: Tensor, words: Tensor, amounts: Tensor) -> None:
        """Add to each filter its own windows `words` (n, filters, widest) times `amounts`."""
        self.bias.add_(amounts.sum(0))
        per_width = len(self.weights[0])
        for i, (width, weights) in enumerate(zip(self.widths, self.weights, strict=True)):
            of_width = slice(i * per_width, (i + 1) * per_width)
            sums = functional.embedding_bag(
                words[:, of_width, :width].flatten(1).T,
                vectors,
                per_sample_weights=amounts[:, of_width].T.repeat_interleave(width, dim=0),
                mode="sum",
            )
            weights.add_(sums.view_as(weights))


class OutputLayer(NamedTuple):
    """The linear layer before the softmax, with a leading dimension for groups."""

    weights: Tensor  # (groups, labels, filters)
    bias: Tensor  # (groups, 1, labels)

    def logits(self, features: Tensor) -> Tensor:
        return torch.baddbmm(self.bias, features, self.weights.mT)

    def distributions(self, features: Tensor) -> np.ndarray:
        logits = self.logits(features)
        require_finite(logits)
        return logits.double().softmax(-1).cpu().numpy()

    def add(self, change: "OutputLayer", scale: float) -> "OutputLayer":
        return OutputLayer(
            self.weights.add(change.weights, alpha=scale), self.bias.add(change.bias, alpha=scale)
        )


class CNN(NamedTuple):
    filters: Filters
    head: OutputLayer  # of one group

    @classmethod
    def initialise(
        cls, vectors: Tensor, labels: int, widths: Sequence[int], filters: int, seed: int
    ) -> Self:
        """Uniform within 1 / sqrt(inputs), as torch's layers start, but the same on any device."""
        rng = Stream.WEIGHTS.generator(seed)

        def draw(inputs: int, *shape: int) -> Tensor:
            return vectors.new_tensor(rng.uniform(-1, 1, shape) / inputs**0.5)

        sizes, total = [width * vectors.shape[1] for width in widths], filters * len(widths)
        weights = tuple(draw(size, filters, size) for size in sizes)
        bias = torch.cat([draw(size, filters) for size in sizes])
        head = OutputLayer(draw(total, 1, labels, total), draw(total, 1, 1, labels))
        return cls(Filters(weights, bias, tuple(widths)), head)

    def make_sentences(self, tokens: Tokens, vectors: np.ndarray) -> Sentences:
        """The sentences as these filters see them. `vectors` has a row for each word."""
        width, device = max(self.filters.widths), self.filters.bias.device
        return Sentences.from_tokens(tokens, vectors, width, device)

    def to_arrays(self) -> dict[str, np.ndarray]:
        tensors = {f"filters_{i}": weights for i, weights in enumerate(self.filters.weights)}
        tensors |= {"bias": self.filters.bias, "head": self.head.weights, "offset": self.head.bias}
        arrays = {name: tensor.cpu().numpy() for name, tensor in tensors.items()}
        return arrays | {"widths": np.array(self.filters.widths)}

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray], device: torch.device) -> Self:
        tensors = {name: torch.as_tensor(array, device=device) for name, array in arrays.items()}
        widths = tuple(arrays["widths"].tolist())
        weights = tuple(tensors[f"filters_{i}"] for i in range(len(widths)))
        head = OutputLayer(tensors["head"], tensors["offset"])
        return cls(Filters(weights, tensors["bias"], widths), head)


def max_over_time(activations: Tensor, indices: Tensor) -> tuple[Tensor, Tensor]:
    """Each filter's highest activation in each sentence, and the window that has it.

    `activations` is (groups, sentences, longest, filters), at the window numbers `indices`.
    """
    groups, sentences, longest, filters = activations.shape
    # On a CPU, pooling channels-last images is vectorised and `max(dim)` is not.
    images = activations.view(-1, 1, longest, filters).permute(0, 3, 1, 2)
    pooled, places = functional.max_pool2d_with_indices(images, (1, longest))
    shape = (groups, sentences, filters)
    return pooled.view(shape), indices.gather(2, places.view(shape))


def make_loss_targets(distributions: np.ndarray, kl_weight: float, device: torch.device) -> Tensor:
    """KL and the dominant emotion's cross-entropy are, together, cross-entropy with this target."""
    dominant = distributions == distributions.max(axis=-1, keepdims=True)
    mixed = kl_weight * distributions + (1 - kl_weight) * dominant
    return torch.as_tensor(mixed, dtype=torch.float32, device=device)


def draw_dropout_mask(
    rng: np.random.Generator, shape: tuple[int, ...], dropout: float
) -> np.ndarray:
    """0 for a dropped feature, 1 / (1 - dropout) for a kept one."""
    kept = rng.integers(1 << 16, size=shape, dtype=np.uint16) >= int(dropout * (1 << 16))
    return kept * np.float32(1 / (1 - dropout))


class Gradient:
    """The gradient of each group's mean loss, for `pooled` (groups, sentences, filters) and for
    the head."""

    def __init__(
        self, pooled: Tensor, head: OutputLayer, targets: Tensor, mask: Tensor | None = None
    ) -> None:
        gate = pooled.sign().relu_()
        self._gate = gate if mask is None else gate.mul_(mask)
        self._head, self._features = head, pooled * self._gate
        self._probabilities = head.logits(self._features).softmax(-1)
        # The targets sum to more than 1 where the dominant emotion is tied.
        self._expected = self._probabilities * targets.sum(-1, keepdim=True)
        self._error = error = (self._expected - targets).div_(pooled.shape[1])
        self.pooled = error.bmm(head.weights).mul_(self._gate)
        self.head = OutputLayer(error.mT.bmm(self._features), error.sum(1, keepdim=True))

    def multiply_hessian(self, pooled: Tensor, head: OutputLayer) -> tuple[Tensor, OutputLayer]:
        """The Hessian's product with a direction: the product rule, on each line above."""
        features = pooled * self._gate
        logits = head.logits(self._features).baddbmm_(features, self._head.weights.mT)
        logits -= (self._probabilities * logits).sum(-1, keepdim=True)
        error = self._expected * logits / pooled.shape[1]
        for_pooled = error.bmm(self._head.weights).baddbmm_(self._error, head.weights)
        for_weights = error.mT.bmm(self._features).baddbmm_(self._error.mT, features)
        return for_pooled * self._gate, OutputLayer(for_weights, error.sum(1, keepdim=True))


def require_finite(*tensors: Tensor) -> None:
    if not all(tensor.isfinite().all() for tensor in tensors):
        raise InputError("Training diverged. Lower the learning rate, or scale the vectors down.")
