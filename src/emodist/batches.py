"""Work in runs of bounded size, so that memory does not grow with the input."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

CHARACTERS_AT_ONCE = 1 << 21

T = TypeVar("T")


def batches(items: Iterable[T], most: int, characters: Callable[[T], int]) -> Iterator[list[T]]:
    """Runs of `most` items, in order. Long items make shorter runs."""
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += characters(item)
        if len(batch) == most or size >= CHARACTERS_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
