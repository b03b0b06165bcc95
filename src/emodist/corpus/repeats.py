"""Texts that are the same but for letter case and spacing."""

from collections.abc import Iterable

import numpy as np


def plain(text: str) -> str:
    return " ".join(text.casefold().split())


def groups_of(texts: Iterable[str]) -> np.ndarray:
    """A number for each text, counted from 0 in the order in which they first occur."""
    seen: dict[str, int] = {}
    return np.array([seen.setdefault(plain(text), len(seen)) for text in texts], int)


def assign_folds(texts: list[str], folds: int, seed: int | None) -> np.ndarray:
    """Each text's fold, at random. Its repeats are in the same one."""
    groups = groups_of(texts)
    return np.random.default_rng(seed).permutation(groups.max() + 1)[groups] % folds
