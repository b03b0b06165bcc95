"""The inner step of tasks that are too long for a Gram matrix."""

import torch
from torch import Tensor

from emodist.meta.cnn import Filters
from emodist.meta.forms import WeightForm
from emodist.meta.sentences import Sentences


class Convolved:
    """`Gram`'s two answers without its matrix, for long texts: build the filters' change, and
    convolve with it. Arguments hold every group, in order."""

    def __init__(self, sources: Sentences, targets: Sentences, like: Filters) -> None:
        self._sources, self._targets = sources, targets
        weights = tuple(map(torch.zeros_like, like.weights))
        self._zero = Filters(weights, torch.zeros_like(like.bias), like.widths)

    def effect(self, windows: Tensor, amounts: Tensor) -> Tensor:
        return self._carry(self._sources, windows, amounts, self._targets)

    def effect_on_sources(self, windows: Tensor, places: Tensor, amounts: Tensor) -> Tensor:
        firsts = torch.as_tensor(self._targets.starts[:, :1, None], device=places.device)
        found = self._carry(self._targets, places + firsts, amounts, self._sources)
        return found.flatten(end_dim=1).gather(0, windows.flatten(end_dim=1)).view_as(windows)

    def _carry(self, added: Sentences, windows: Tensor, amounts: Tensor, to: Sentences) -> Tensor:
        change = WeightForm(added, [self._zero] * len(windows))
        change.add(windows, amounts)
        pairs = zip(change.filters(), to.words, strict=True)
        return torch.stack([filters.activations(to.vectors, words) for filters, words in pairs])
