"""Where the work runs."""

import ctypes
import os
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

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


def count_threads() -> int:
    """One a core, unless `OMP_NUM_THREADS` says otherwise, as it does in a worker of a pool."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, int(asked)) if asked.isdecimal() else cpu_count()


def has_bfloat16(device: "torch.device") -> bool:
    """In hardware. Emulated, it is slower than float32."""
    import torch

    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return any(map(torch.cpu.get_capabilities().get, ["avx512_bf16", "amx_bf16"]))


def mixed_precision(device: "torch.device") -> AbstractContextManager:
    import torch

    return torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device))
