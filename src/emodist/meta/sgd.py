"""Ordinary mini-batch SGD: it trains EDL-CNN, and it adapts EDL-Meta to a neighbourhood."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from emodist.meta.cnn import Gradient, Head, dropout_mask, max_over_time
from emodist.meta.forms import Form
from emodist.meta.seeds import Stream
from emodist.meta.sentences import Sentences


class Batch(NamedTuple):
    seats: np.ndarray  # which of a group's sentences
    mask: np.ndarray  # (seats, filters): their dropout


def batches(
    sentences: int, filters: int, *, epochs: int, batch_size: int, dropout: float, seed: int
) -> Iterator[Batch]:
    """Shuffled batches. Every group follows the same ones, so that none depends on the others."""
    rng = Stream.BATCHES.generator(seed)
    for _ in range(epochs):
        order = rng.permutation(sentences)
        for seats in np.split(order, range(batch_size, sentences, batch_size)):
            yield Batch(seats, dropout_mask(rng, (len(seats), filters), dropout))


def descend(
    form: Form,
    head: Head,
    sentences: Sentences,
    targets: Tensor,
    schedule: Iterable[Batch],
    learning_rate: float,
) -> Head:
    """Train `form` in place on `targets` (groups, seats, labels), and return the trained head."""
    for seats, mask in schedule:
        slots = sentences.slots(seats)
        highest, winners = max_over_time(form.read(slots), slots)
        gradient = Gradient(
            highest, head, targets[:, seats], torch.as_tensor(mask, device=sentences.device)
        )
        form.add(winners, gradient.pooled.mul_(-learning_rate))
        head = head.plus(gradient.head, -learning_rate)
    return head


def pooled(form: Form, slots: Tensor) -> Tensor:
    """What the head sees (groups, sentences, filters) of the sentences at `slots`."""
    return form.read(slots).amax(2).relu()
