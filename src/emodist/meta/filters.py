"""The fast path: two ways to hold the CNN's filters while they train, with the same results.

Word vectors are frozen and max-pooling picks one window a sentence, so an SGD step adds a few
training windows to each filter. Any other window's activation then moves by its inner products
with those. The *dual* form keeps only the activations, and updates them through a Gram matrix.
The *primal* form keeps the weights, which is cheaper for many or long sentences.
"""

from collections.abc import Sequence
from typing import Protocol

import torch
from torch import Tensor
from torch.nn import functional

from emodist.meta.cnn import Filters
from emodist.meta.sentences import Sentences, gather_rows

# Past this many windows in a group, a Gram matrix (108 MB here) no longer pays.
MAX_GRAM_WINDOWS = 3000


class Gram:
    """Inner products, bias included, of `sources`' and `targets`' windows, group by group."""

    def __init__(
        self, sources: Sentences, targets: Sentences, widths: Sequence[int], filters: int
    ) -> None:
        (groups, rows, widest), columns = sources.words.shape, targets.words.shape[1]

        def embed_first_words(sentences: Sentences) -> Tensor:
            return gather_rows(
                sentences.vectors, functional.pad(sentences.words[..., 0], (0, widest))
            )

        # A window's k-th word is the first word of the k-th next window, so the products of
        # single words are all it takes: summed along diagonals, up to each sentence's end.
        products = embed_first_words(sources) @ embed_first_words(targets).mT
        in_source, in_target = ((s.words.mT > 0).contiguous().float() for s in (sources, targets))
        table = products.new_empty(len(widths), groups, rows, columns)
        total = products[:, :rows, :columns] + 1
        for k in range(max(widths)):
            if k:
                shifted = products[:, k : k + rows, k : k + columns]
                total.addcmul_(shifted * in_source[:, k, :, None], in_target[:, k, None])
            for i, width in enumerate(widths):
                if width == k + 1:
                    table[i] = total

        self._table = table.view(-1, columns)
        width_of_filter = torch.arange(filters, device=table.device) // (filters // len(widths))
        self._first_row = width_of_filter * (groups * rows)

    def propagate(self, windows: Tensor, amounts: Tensor) -> Tensor:
        """The change (n, target windows, filters) from adding `amounts` of the source `windows`.

        Both are (n, sentences, filters), and each of the n stays within one group.
        """
        sums = functional.embedding_bag(
            (windows + self._first_row).mT.flatten(end_dim=1),
            self._table,
            per_sample_weights=amounts.mT.flatten(end_dim=1),
            mode="sum",
        )
        return sums.unflatten(0, (len(windows), -1)).mT

    def propagate_back(self, windows: Tensor, places: Tensor, amounts: Tensor) -> Tensor:
        """The reverse: the change at the source `windows` from adding `amounts` of the target
        windows at `places` in the same group."""
        row_starts = (windows + self._first_row) * self._table.shape[1]
        products = self._table.take(row_starts[:, :, None] + places[:, None])
        return (products * amounts[:, None]).sum(2)


class ConvolvedGram:
    """`Gram`'s two products without its matrix, for long texts: build the filters' change, and
    convolve with it. Arguments hold every group, in order."""

    def __init__(self, sources: Sentences, targets: Sentences, template: Filters) -> None:
        self._sources, self._targets = sources, targets
        weights = tuple(map(torch.zeros_like, template.weights))
        self._zero = Filters(weights, torch.zeros_like(template.bias), template.widths)

    def propagate(self, windows: Tensor, amounts: Tensor) -> Tensor:
        return self._convolve_update(self._sources, windows, amounts, self._targets)

    def propagate_back(self, windows: Tensor, places: Tensor, amounts: Tensor) -> Tensor:
        offsets = torch.as_tensor(self._targets.starts[:, :1, None], device=places.device)
        change = self._convolve_update(self._targets, places + offsets, amounts, self._sources)
        return change.flatten(end_dim=1).gather(0, windows.flatten(end_dim=1)).view_as(windows)

    def _convolve_update(
        self, added: Sentences, windows: Tensor, amounts: Tensor, to: Sentences
    ) -> Tensor:
        change = PrimalFilters(added, [self._zero] * len(windows))
        change.add(windows, amounts)
        pairs = zip(change.to_filters(), to.words, strict=True)
        return torch.stack([filters.convolve(to.vectors, words) for filters, words in pairs])


class TrainableFilters(Protocol):
    """A set of filters for each group of some `Sentences`. Arguments lead with the group."""

    def read(self, windows: Tensor) -> Tensor:
        """The activations of `windows`, with a last dimension for the filters."""

    def add(self, windows: Tensor, amounts: Tensor) -> None:
        """Add to each filter `amounts` of its `windows`, both (groups, sentences, filters)."""


class PrimalFilters:
    """Keeps the weights, and convolves on demand: a step costs the same in a group of any size."""

    def __init__(self, sentences: Sentences, filters: Sequence[Filters]) -> None:
        self._sentences = sentences
        self._filters = [each.clone() for each in filters]

    def read(self, windows: Tensor) -> Tensor:
        activations = []
        for filters, group_windows in zip(self._filters, windows, strict=True):
            distinct, where = group_windows.unique(return_inverse=True)
            words = gather_rows(self._sentences.words, distinct)
            activations.append(gather_rows(filters.convolve(self._sentences.vectors, words), where))
        return torch.stack(activations)

    def add(self, windows: Tensor, amounts: Tensor) -> None:
        words = gather_rows(self._sentences.words, windows)
        for group, filters in enumerate(self._filters):
            filters.add_windows(self._sentences.vectors, words[group], amounts[group])

    def to_filters(self) -> list[Filters]:
        return self._filters


class DualFilters:
    """Keeps only the activations (groups, windows, filters), and moves them by a Gram matrix."""

    def __init__(self, sentences: Sentences, activations: Tensor, widths: Sequence[int]) -> None:
        self._activations = activations
        self._gram = Gram(sentences, sentences, widths, activations.shape[-1])

    def read(self, windows: Tensor) -> Tensor:
        return gather_rows(self._activations, windows)

    def add(self, windows: Tensor, amounts: Tensor) -> None:
        self._activations += self._gram.propagate(windows, amounts)


class RecordingDualFilters(DualFilters):
    """The dual form, which also totals what it adds, so that it can give weights at the end."""

    def __init__(self, sentences: Sentences, filters: Sequence[Filters]) -> None:
        self._start = PrimalFilters(sentences, filters)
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

    def to_filters(self) -> list[Filters]:
        self._start.add(self._windows[..., None].expand_as(self._totals), self._totals.float())
        self._totals.zero_()
        return self._start.to_filters()


def make_trainable(
    sentences: Sentences, filters: Sequence[Filters]
) -> PrimalFilters | RecordingDualFilters:
    """The cheaper form for training a copy of `filters[g]` on group g."""
    small = sentences.words.shape[1] <= MAX_GRAM_WINDOWS
    return (RecordingDualFilters if small else PrimalFilters)(sentences, filters)
