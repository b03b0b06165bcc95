"""Nearest labelled neighbours, and the meta-learning tasks made of them."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from emodist.errors import InputError
from emodist.seeds import Stream

MIN_LABELLED = 3  # a sentence, one neighbour for support and one for query


class Tasks(NamedTuple):
    """A task for each labelled sentence. The values index the labelled sentences."""

    support: np.ndarray  # (labelled, K // 2)
    query: np.ndarray  # (labelled, K - K // 2)


def find_neighbours(labelled: np.ndarray, embeddings: np.ndarray, neighbours: int) -> np.ndarray:
    """For each embedding, the closest labelled ones, nearest first; all of them if too few."""
    ranks = np.arange(min(neighbours, len(labelled))) + 1
    return KDTree(labelled).query(embeddings, k=ranks)[1]


def require_enough_labelled(count: int) -> None:
    if count < MIN_LABELLED:
        raise InputError(f"EDL-Meta needs at least {MIN_LABELLED} labelled texts, not {count}.")


def make_tasks(labelled: np.ndarray, neighbours: int, seed: int) -> Tasks:
    """Halve each labelled sentence's neighbours, at random and once for all."""
    require_enough_labelled(len(labelled))
    nearest = find_neighbours(labelled, labelled, neighbours + 1)
    # Among equal embeddings a sentence need not come first, or be found at all.
    is_self = nearest == np.arange(len(nearest))[:, None]
    others = np.take_along_axis(nearest, is_self.argsort(axis=1, kind="stable")[:, :-1], axis=1)
    shuffled = Stream.TASKS.generator(seed).permuted(others, axis=1)
    half = shuffled.shape[1] // 2
    return Tasks(shuffled[:, :half], shuffled[:, half:])
