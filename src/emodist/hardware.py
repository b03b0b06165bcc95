"""Where the work runs, and how much of it at a time."""

from collections.abc import Iterator

import numpy as np
import torch

from emodist.errors import InputError


def pick_device(name: str) -> torch.device:
    """`auto` is CUDA when there is one, and the CPU otherwise."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise InputError(f"device is {name!r}, but there is no such CUDA device here.")
    return device


def chunks_by_size(sizes: np.ndarray, budget: int) -> Iterator[np.ndarray]:
    """Indices of similar sizes, as many at a time as fit in `budget` when filled to the largest."""
    left = np.argsort(-sizes, kind="stable")
    while len(left):
        chunk, left = np.split(left, [max(1, budget // sizes[left[0]])])
        yield chunk
