"""Where the work runs."""

import ctypes
import os
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from emodist.errors import InputError

if TYPE_CHECKING:
    import torch

TOKENS_AT_ONCE = {"cpu": 1 << 9, "cuda": 1 << 15}  # in torch; a CPU gains more from less padding
# Where CUDA or one of its libraries runs out, and not torch's allocator.
_OUT_OF_MEMORY = re.compile(r"CUDA error: out of memory|CU\w+_STATUS_ALLOC_FAILED")


def pick_device(name: str) -> "torch.device":
    """`auto` is CUDA when there is a GPU that this torch can run, and the CPU otherwise."""
    import torch

    if name == "auto":
        if not torch.cuda.is_available():
            return torch.device("cpu")
        if fault := _try_gpu("cuda"):
            warnings.warn(f"The CPU is used, as torch cannot run on the GPU: {fault}", stacklevel=1)
        return torch.device("cpu" if fault else "cuda")
    device = torch.device(name)
    if device.type == "cuda":
        if (device.index or 0) >= torch.cuda.device_count():
            raise InputError(f"device is {name!r}, but there is no such CUDA device here.")
        if fault := _try_gpu(name):
            raise InputError(f"device is {name!r}, but torch cannot run on that GPU: {fault}")
    return device


@cache  # so that a run keeps to one device
def _try_gpu(name: str) -> str | None:
    """Why it cannot run a kernel. torch calls a GPU available even if it has no code for it."""
    import torch

    try:
        torch.ones(1, device=name).item()
    except (RuntimeError, torch.cuda.DeferredCudaCallError) as error:
        return str(error).strip().partition("\n")[0] or repr(error)
    return None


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
    from joblib import cpu_count  # it heeds a container's limits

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


def map_batches[T](
    function: Callable[[np.ndarray], T], batches: Iterable[np.ndarray]
) -> Iterator[tuple[np.ndarray, T]]:
    """Each batch of indices, and its result. Whenever a GPU's memory runs out, they are halved."""
    pieces = 1
    for batch in batches:
        done = 0
        while len(rows := batch[done : done + -(-len(batch) // pieces)]):
            try:
                result = function(rows)
            except RuntimeError as error:
                if len(rows) == 1 or not _is_out_of_memory(error):
                    raise
                pieces *= 2  # the next try is outside this block, whose traceback holds tensors
            else:
                done += len(rows)
                yield rows, result


@contextmanager
def reporting_gpu_memory() -> Iterator[None]:
    """For work that cannot be made smaller without changing its result. It decorates, too."""
    try:
        yield
    except RuntimeError as error:
        if not _is_out_of_memory(error):
            raise
        raise InputError(
            "The GPU ran out of memory. Close the other programs that use it, or use "
            '--device cpu (in Python, device="cpu"). In training, a smaller batch_size needs less.'
        ) from error


def _is_out_of_memory(error: RuntimeError) -> bool:
    import torch

    return isinstance(error, torch.OutOfMemoryError) or bool(_OUT_OF_MEMORY.search(str(error)))
