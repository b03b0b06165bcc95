"""What a gradient step on some windows does to the activations of others.

Word vectors are frozen and max-pooling picks one window a sentence, so a step adds to each filter
a few training windows. Another window's activation then moves by its inner products with those.
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from emodist.meta.sentences import Sentences, rows_of


class Gram:
    """Inner products, bias included, of `sources`' and `targets`' windows, group by group."""

    def __init__(
        self, sources: Sentences, targets: Sentences, widths: Sequence[int], filters: int
    ) -> None:
        (groups, rows, widest), columns = sources.words.shape, targets.words.shape[1]

        def first_words(sentences: Sentences) -> Tensor:
            return rows_of(sentences.vectors, functional.pad(sentences.words[..., 0], (0, widest)))

        # A window's k-th word is the first word of the k-th next window, so the products of
        # single words are all it takes: summed along diagonals, up to each sentence's end.
        products = first_words(sources) @ first_words(targets).mT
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

    def effect(self, windows: Tensor, amounts: Tensor) -> Tensor:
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

    def effect_on_sources(self, windows: Tensor, places: Tensor, amounts: Tensor) -> Tensor:
        """The reverse: the change at the source `windows` from adding `amounts` of the target
        windows at `places` in the same group."""
        row_starts = (windows + self._first_row) * self._table.shape[1]
        products = self._table.take(row_starts[:, :, None] + places[:, None])
        return (products * amounts[:, None]).sum(2)
