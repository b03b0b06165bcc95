"""Where the work runs, and how much of it at a time."""

import ctypes
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from joblib import cpu_count

from emodist.errors import InputError

if TYPE_CHECKING:
    import torch


def pick_device(name: str) -> "torch.device":
    """`auto` is CUDA when there is one, and the CPU otherwise."""
    import torch

    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise InputError(f"device is {name!r}, but there is no such CUDA device here.")
    return device


def is_cpu(name: str) -> bool:
    """What `pick_device` would say, but without the seconds that torch takes to import."""
    if name == "auto":
        try:
            ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")  # NVIDIA's driver
        except OSError:
            return True
    return name == "cpu" or pick_device(name).type == "cpu"


def threads() -> int:
    """One a core, unless `OMP_NUM_THREADS` says otherwise, as it does in a worker of a pool."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, int(asked)) if asked.isdecimal() else cpu_count()


def chunks_by_size(sizes: np.ndarray, budget: int) -> Iterator[np.ndarray]:
    """Indices of similar sizes, as many at a time as fit in `budget` when filled to the largest."""
    left = np.argsort(-sizes, kind="stable")
    while len(left):
        chunk, left = np.split(left, [max(1, budget // sizes[left[0]])])
        yield chunk
