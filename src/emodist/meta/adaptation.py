"""Prediction: tune a copy of the meta-learner on a sentence's neighbours, then ask it."""

from collections.abc import Callable, Iterator

import numpy as np
import torch

from emodist.hardware import chunks_by_size
from emodist.meta import forms
from emodist.meta.cnn import CNN, Head, loss_targets
from emodist.meta.sentences import Sentences, rows_of
from emodist.meta.sgd import batches, descend, pooled

_SHARING = 8  # sentences with the same neighbours share one adaptation, so many at a time
_BLOCK_TOKENS = 1 << 16  # convolved at once, with their neighbours
# Numbers held for groups adapted side by side: a CPU wants them cached, a GPU wants large calls.
_CHUNK_NUMBERS = {"cpu": 1 << 21, "cuda": 1 << 27}


def _neighbourhoods(neighbours: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sets of neighbours, and for each the rows that have it (-1 for an empty seat)."""
    sets, of_row, counts = np.unique(
        np.sort(neighbours, axis=1), axis=0, return_inverse=True, return_counts=True
    )
    rows = np.argsort(of_row, kind="stable")
    seat = (np.arange(len(rows)) - np.repeat(counts.cumsum() - counts, counts)) % _SHARING
    group = np.cumsum(seat == 0) - 1
    members = np.full((group[-1] + 1, _SHARING), -1)
    members[group, seat] = rows
    return sets[of_row[members[:, 0]]], members


def _chunks(
    sentences: Sentences, cnn: CNN, groups: np.ndarray, k: int
) -> Iterator[tuple[np.ndarray, Sentences, forms.Form]]:
    """A few of `groups` at a time: their indices, their sentences, and filters to adapt."""
    filters, lengths = cnn.filters, sentences.lengths_of(groups)
    for block in chunks_by_size(lengths[:, k:].sum(axis=1), _BLOCK_TOKENS):
        distinct = np.unique(groups[block][groups[block] >= 0])
        pool = sentences.take(distinct[None])
        activations = filters.activations(pool.vectors, pool.words[0])
        windows = lengths[block].sum(axis=1)
        numbers = windows * (len(filters.widths) * windows + len(filters.bias))
        for run in chunks_by_size(numbers, _CHUNK_NUMBERS[sentences.device.type]):
            members = groups[block[run]]
            chunk = pool.take(np.where(members < 0, -1, distinct.searchsorted(members)))
            form: forms.Form
            if chunk.words.shape[1] <= forms.MAX_GRAM_WINDOWS:
                form = forms.GramForm(chunk, rows_of(activations, chunk.origin), filters.widths)
            else:
                form = forms.WeightForm(chunk, [filters] * len(run))
            yield block[run], chunk, form


@torch.inference_mode()
def adapt_and_predict(
    cnn: CNN,
    sentences: Sentences,
    labelled: np.ndarray,
    distributions: np.ndarray,
    wanted: np.ndarray,
    neighbours: np.ndarray,
    *,
    epochs: int,
    batch_size: int,
    learning_rate: float,
    kl_weight: float,
    dropout: float,
    seed: int,
    progress: Callable[[int], object] = lambda sentences: None,
) -> np.ndarray:
    """Distributions for the sentences `wanted`. `neighbours` (wanted, K) indexes `labelled`."""
    k, filters = neighbours.shape[1], len(cnn.filters.bias)
    targets = loss_targets(distributions, kl_weight, sentences.device)
    schedule = list(
        batches(k, filters, epochs=epochs, batch_size=batch_size, dropout=dropout, seed=seed)
    )
    sets, members = _neighbourhoods(neighbours)
    groups = np.hstack([labelled[sets], np.where(members < 0, -1, wanted[members])])

    predictions = np.empty((len(wanted), distributions.shape[1]))
    for which, chunk, form in _chunks(sentences, cnn, groups, k):
        head = Head(*(part.expand(len(which), -1, -1) for part in cnn.head))
        head = descend(form, head, chunk, targets[sets[which]], schedule, learning_rate)
        found = head.distributions(pooled(form, chunk.slots(slice(k, None))))
        seated = members[which] >= 0
        predictions[members[which][seated]] = found[seated]
        progress(int(seated.sum()))
    return predictions
