"""Texts that are the same but for letter case and spacing."""

from collections.abc import Iterable

import numpy as np


def normalise_text(text: str) -> str:
    return " ".join(text.casefold().split())


def group_repeats(texts: Iterable[str]) -> np.ndarray:
    """A number for each text, counted from 0 in the order in which they first occur."""
    seen: dict[str, int] = {}
    return np.array([seen.setdefault(normalise_text(text), len(seen)) for text in texts], int)
