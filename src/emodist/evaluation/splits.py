"""Which rows are labelled and which are tested: the paper's random splits, and folds.

`groups` has a number for each row. Rows that share one are never on both sides of a split.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from emodist.corpus.repeats import group_near_duplicates, group_repeats
from emodist.errors import InputError

FOLDS = 5
MAX_VALIDATED_ROWS = 2000  # more would cost time, and change neither the tuning nor the verdict


class Split(NamedTuple):
    seed: int
    labelled: np.ndarray  # row numbers
    test: np.ndarray


class Folds(NamedTuple):
    """The cross-validation of a user's texts, which is the same for every method and command."""

    numbers: np.ndarray  # each text's fold; -1 if it is in none, being one of very many
    groups: np.ndarray  # of near-duplicates

    @classmethod
    def draw(cls, texts: list[str], seed: int | None) -> Self:
        groups = group_near_duplicates(texts)
        # Too few groups to fill the folds get no verdict, but a model must still tune itself.
        together = groups if groups.max() + 1 >= FOLDS else group_repeats(texts)
        count = max(FOLDS, FOLDS * len(texts) // MAX_VALIDATED_ROWS)
        numbers = np.random.default_rng(seed).permutation(together.max() + 1)[together] % count
        return cls(np.where(numbers < FOLDS, numbers, -1), groups)

    @property
    def tested(self) -> np.ndarray:
        return np.flatnonzero(self.numbers >= 0)


def make_splits(
    rows: int, labelled_percent: float, seeds: Sequence[int], groups: np.ndarray | None = None
) -> list[Split]:
    """The paper's protocol: for each seed, a small labelled part and the rest to test on."""
    count = int(round(rows * labelled_percent / 100, 6))  # rounded down, float error aside
    if not 0 < count < rows:
        raise InputError(
            f"labelled_percent is {labelled_percent}, which labels {count} of {rows} rows."
        )
    groups = np.arange(rows) if groups is None else groups
    # The authors drew theirs with RandomState, whose stream NumPy keeps fixed.
    orders = [shuffle_groups(groups, np.random.RandomState(seed)) for seed in seeds]
    tests = [_drop_groups(order[count:], order[:count], groups) for order in orders]
    if not (tested := min(map(len, tests))):  # splits are trained side by side, so are of one size
        raise InputError(
            f"With {count} of {rows} rows labelled, all the others are near-duplicates of them."
        )
    parts = zip(seeds, orders, tests, strict=True)
    return [Split(seed, order[:count], test[:tested]) for seed, order, test in parts]


def make_folds(split: Split, folds: int, groups: np.ndarray | None = None) -> list[Split]:
    """Cross-validation inside a split's labelled rows, which are in random order already."""
    seed, rows, _ = split
    if folds > len(rows):
        raise InputError(f"{len(rows)} labelled rows do not make {folds} folds.")
    groups = np.arange(rows.max() + 1) if groups is None else groups
    return [Split(seed, _drop_groups(rows, x, groups), x) for x in np.array_split(rows, folds)]


def shuffle_groups(
    groups: np.ndarray, rng: np.random.Generator | np.random.RandomState
) -> np.ndarray:
    """Row numbers, a whole group at a time."""
    return np.argsort(np.argsort(rng.permutation(groups.max() + 1))[groups], kind="stable")


def _drop_groups(rows: np.ndarray, others: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return rows[~np.isin(groups[rows], groups[others])]
