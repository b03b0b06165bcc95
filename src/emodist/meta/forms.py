"""Two ways to hold filters while they train. They give the same numbers at different costs."""

from collections.abc import Sequence
from typing import Protocol

import torch
from torch import Tensor

from emodist.meta.cnn import Filters
from emodist.meta.gram import Gram
from emodist.meta.sentences import Sentences, rows_of

# Past this many windows in a group, a Gram matrix (108 MB here) no longer pays.
MAX_GRAM_WINDOWS = 3000


class Form(Protocol):
    """A set of filters for each group of some `Sentences`. Arguments lead with the group."""

    def read(self, windows: Tensor) -> Tensor:
        """The activations of `windows`, with a last dimension for the filters."""

    def add(self, windows: Tensor, amounts: Tensor) -> None:
        """Add to each filter `amounts` of its `windows`, both (groups, sentences, filters)."""


class WeightForm:
    """Keeps the weights, and convolves on demand: a step costs the same in a group of any size."""

    def __init__(self, sentences: Sentences, filters: Sequence[Filters]) -> None:
        self._sentences = sentences
        self._filters = [own.clone() for own in filters]

    def read(self, windows: Tensor) -> Tensor:
        found = []
        for filters, own in zip(self._filters, windows, strict=True):
            distinct, where = own.unique(return_inverse=True)
            words = rows_of(self._sentences.words, distinct)
            found.append(rows_of(filters.activations(self._sentences.vectors, words), where))
        return torch.stack(found)

    def add(self, windows: Tensor, amounts: Tensor) -> None:
        words = rows_of(self._sentences.words, windows)
        for group, filters in enumerate(self._filters):
            filters.add_windows(self._sentences.vectors, words[group], amounts[group])

    def filters(self) -> list[Filters]:
        return self._filters


class GramForm:
    """Keeps only the activations (groups, windows, filters), and moves them by a Gram matrix."""

    def __init__(self, sentences: Sentences, activations: Tensor, widths: Sequence[int]) -> None:
        self._activations = activations
        self._gram = Gram(sentences, sentences, widths, activations.shape[-1])

    def read(self, windows: Tensor) -> Tensor:
        return rows_of(self._activations, windows)

    def add(self, windows: Tensor, amounts: Tensor) -> None:
        self._activations += self._gram.effect(windows, amounts)


class RecordingGramForm(GramForm):
    """A Gram form that also totals what it adds, so that it can give weights at the end."""

    def __init__(self, sentences: Sentences, filters: Sequence[Filters]) -> None:
        self._start = WeightForm(sentences, filters)
        numbers = torch.arange(sentences.origin.numel(), device=sentences.device)
        self._windows = numbers.view_as(sentences.origin)
        activations = self._start.read(self._windows)
        super().__init__(sentences, activations, filters[0].widths)
        # In double precision, so that the order of CUDA's atomic additions does not show.
        self._totals = torch.zeros_like(activations, dtype=torch.float64)

    def add(self, windows: Tensor, amounts: Tensor) -> None:
        super().add(windows, amounts)
        totals = self._totals.flatten(end_dim=1)
        totals.scatter_add_(0, windows.flatten(end_dim=1), amounts.flatten(end_dim=1).double())

    def filters(self) -> list[Filters]:
        self._start.add(self._windows[..., None].expand_as(self._totals), self._totals.float())
        self._totals.zero_()
        return self._start.filters()


def trainable(sentences: Sentences, filters: Sequence[Filters]) -> WeightForm | RecordingGramForm:
    """The cheaper form for training a copy of `filters[g]` on group g."""
    small = sentences.words.shape[1] <= MAX_GRAM_WINDOWS
    return (RecordingGramForm if small else WeightForm)(sentences, filters)
