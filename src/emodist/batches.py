"""Work in batches of bounded size, so that memory does not grow with the input."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

CHARACTERS_AT_ONCE = 1 << 21


def batch_in_order[T](
    items: Iterable[T], max_items: int, count_characters: Callable[[T], int]
) -> Iterator[list[T]]:
    """Runs of `max_items`. Long items make shorter runs."""
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += count_characters(item)
        if len(batch) == max_items or size >= CHARACTERS_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def batch_by_size(sizes: np.ndarray, budget: int) -> Iterator[np.ndarray]:
    """Indices of similar sizes, as many at a time as fit in `budget` when padded to the largest."""
    left = np.argsort(-sizes, kind="stable")
    while len(left):
        batch, left = np.split(left, [max(1, budget // sizes[left[0]])])
        yield batch


def apply_to_distinct(encode: Callable[[list[str]], np.ndarray], texts: list[str]) -> np.ndarray:
    """`encode(texts)`, with a repeated text encoded once."""
    rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
    return encode(list(rows))[[rows[text] for text in texts]]
