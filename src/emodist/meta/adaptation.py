"""Mini-batch SGD on the CNN, and prediction by adapting to a sentence's neighbours (equation 4).

The same SGD trains EDL-CNN.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from emodist.batches import batch_by_size
from emodist.hardware import reporting_gpu_memory
from emodist.meta.cnn import (
    CNN,
    Gradient,
    OutputLayer,
    draw_dropout_mask,
    make_loss_targets,
    max_over_time,
)
from emodist.meta.filters import MAX_GRAM_WINDOWS, DualFilters, PrimalFilters, TrainableFilters
from emodist.meta.sentences import Sentences, gather_rows
from emodist.seeds import Stream
from emodist.text.tokens import Tokens

_MAX_SHARING = 8  # sentences with the same neighbours share one adaptation, so many at a time
_BLOCK_TOKENS = 1 << 16  # convolved at once, with their neighbours
# Numbers held for groups adapted side by side: a CPU wants them cached, a GPU wants large calls.
_CHUNK_NUMBERS = {"cpu": 1 << 21, "cuda": 1 << 27}


class MiniBatch(NamedTuple):
    positions: np.ndarray  # which of a group's sentences
    mask: np.ndarray  # (positions, filters): their dropout


def draw_batches(
    sentences: int, filters: int, *, epochs: int, batch_size: int, dropout: float, seed: int
) -> Iterator[MiniBatch]:
    """Shuffled batches. Every group follows the same ones, so that none depends on the others."""
    rng = Stream.BATCHES.generator(seed)
    for _ in range(epochs):
        order = rng.permutation(sentences)
        for positions in np.split(order, range(batch_size, sentences, batch_size)):
            yield MiniBatch(positions, draw_dropout_mask(rng, (len(positions), filters), dropout))


def run_sgd(
    trainable: TrainableFilters,
    head: OutputLayer,
    sentences: Sentences,
    targets: Tensor,
    schedule: Iterable[MiniBatch],
    learning_rate: float,
) -> OutputLayer:
    """Train the filters in place on `targets` (groups, sentences, labels), and return the head."""
    for positions, mask in schedule:
        indices = sentences.index_windows(positions)
        pooled, argmax = max_over_time(trainable.read(indices), indices)
        gradient = Gradient(
            pooled, head, targets[:, positions], torch.as_tensor(mask, device=sentences.device)
        )
        trainable.add(argmax, gradient.pooled.mul_(-learning_rate))
        head = head.add(gradient.head, -learning_rate)
    return head


def pool_features(trainable: TrainableFilters, indices: Tensor) -> Tensor:
    """What the head sees (groups, sentences, filters) of the sentences at `indices`."""
    return trainable.read(indices).amax(2).relu()


def _group_by_neighbours(neighbours: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sets of neighbours, and for each the rows that have it (padded with -1)."""
    sets, of_row, counts = np.unique(
        np.sort(neighbours, axis=1), axis=0, return_inverse=True, return_counts=True
    )
    rows = np.argsort(of_row, kind="stable")
    position = (np.arange(len(rows)) - np.repeat(counts.cumsum() - counts, counts)) % _MAX_SHARING
    group = np.cumsum(position == 0) - 1
    members = np.full((group[-1] + 1, _MAX_SHARING), -1)
    members[group, position] = rows
    return sets[of_row[members[:, 0]]], members


def _prepare_chunks(
    sentences: Sentences, cnn: CNN, groups: np.ndarray, k: int
) -> Iterator[tuple[np.ndarray, Sentences, TrainableFilters]]:
    """A few of `groups` at a time: their indices, their sentences, and filters to adapt."""
    filters, lengths = cnn.filters, sentences.get_lengths(groups)
    for block in batch_by_size(lengths[:, k:].sum(axis=1), _BLOCK_TOKENS):
        distinct = np.unique(groups[block][groups[block] >= 0])
        pool = sentences.take(distinct[None])
        activations = filters.convolve(pool.vectors, pool.words[0])
        windows = lengths[block].sum(axis=1)
        numbers = windows * (len(filters.widths) * windows + len(filters.bias))
        for run in batch_by_size(numbers, _CHUNK_NUMBERS[sentences.device.type]):
            members = groups[block[run]]
            chunk = pool.take(np.where(members < 0, -1, distinct.searchsorted(members)))
            trainable: TrainableFilters
            if chunk.words.shape[1] <= MAX_GRAM_WINDOWS:
                trainable = DualFilters(
                    chunk, gather_rows(activations, chunk.origin), filters.widths
                )
            else:
                trainable = PrimalFilters(chunk, [filters] * len(run))
            yield block[run], chunk, trainable


@reporting_gpu_memory()
@torch.inference_mode()
def adapt_and_predict(
    cnn: CNN,
    tokens: Tokens,
    vectors: np.ndarray,
    labelled: np.ndarray,
    distributions: np.ndarray,
    wanted: np.ndarray,
    neighbours: np.ndarray,
    *,
    epochs: int,
    batch_size: int,
    inner_rate: float,
    kl_weight: float,
    dropout: float,
    seed: int,
    progress: Callable[[int], object] = lambda sentences: None,
) -> np.ndarray:
    """Distributions for the sentences `wanted`. `neighbours` (wanted, K) indexes `labelled`."""
    k, filters = neighbours.shape[1], len(cnn.filters.bias)
    sentences = cnn.make_sentences(tokens, vectors)
    targets = make_loss_targets(distributions, kl_weight, sentences.device)
    schedule = list(
        draw_batches(k, filters, epochs=epochs, batch_size=batch_size, dropout=dropout, seed=seed)
    )
    sets, members = _group_by_neighbours(neighbours)
    groups = np.hstack([labelled[sets], np.where(members < 0, -1, wanted[members])])

    predictions = np.empty((len(wanted), distributions.shape[1]))
    for rows, chunk, trainable in _prepare_chunks(sentences, cnn, groups, k):
        head = OutputLayer(*(part.expand(len(rows), -1, -1) for part in cnn.head))
        head = run_sgd(trainable, head, chunk, targets[sets[rows]], schedule, inner_rate)
        features = pool_features(trainable, chunk.index_windows(slice(k, None)))
        present = members[rows] >= 0
        predictions[members[rows][present]] = head.distributions(features)[present]
        progress(int(present.sum()))
    return predictions
