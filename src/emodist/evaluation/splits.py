"""The paper's protocol: for each seed, a small labelled part and the rest to test on."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from emodist.corpus.repeats import group_repeats
from emodist.errors import InputError


class Split(NamedTuple):
    seed: int
    labelled: np.ndarray  # row numbers
    test: np.ndarray


def make_folds(split: Split, folds: int) -> list[Split]:
    """Cross-validation inside a split's labelled rows, which are in random order already."""
    if folds > len(split.labelled):
        raise InputError(f"{len(split.labelled)} labelled rows do not make {folds} folds.")
    parts = np.array_split(np.arange(len(split.labelled)), folds)
    return [Split(split.seed, np.delete(split.labelled, p), split.labelled[p]) for p in parts]


def make_splits(rows: int, labelled_percent: float, seeds: Sequence[int]) -> list[Split]:
    labelled = int(round(rows * labelled_percent / 100, 6))  # rounded down, float error aside
    if not 0 < labelled < rows:
        raise InputError(
            f"labelled_percent is {labelled_percent}, which labels {labelled} of {rows} rows."
        )
    # The authors drew theirs with RandomState, whose stream NumPy keeps fixed.
    orders = (np.random.RandomState(seed).permutation(rows) for seed in seeds)
    return [Split(s, o[:labelled], o[labelled:]) for s, o in zip(seeds, orders, strict=True)]


def assign_folds(texts: list[str], folds: int, seed: int | None) -> np.ndarray:
    """Each text's fold, at random. Its repeats are in the same one."""
    groups = group_repeats(texts)
    return np.random.default_rng(seed).permutation(groups.max() + 1)[groups] % folds
