"""Arrays that are slow to make, kept in the user's cache from one run to the next."""

import os
from collections.abc import Callable
from contextlib import suppress
from zipfile import BadZipFile

import numpy as np
from platformdirs import user_cache_path

from emodist.files import atomic_write

_KEPT_FILES = 10  # the newest


def load_or_make(name: str, make: Callable[[], dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    """The `name` must change with anything that could change the arrays.

    The archive has checksums, so a damaged one is made anew. Two runs at once each write a whole
    one, and where none can be written, every run makes the arrays.
    """
    file = user_cache_path("emodist") / f"{name}.npz"
    faults = OSError, EOFError, ValueError, RuntimeError, BadZipFile
    with suppress(*faults), file.open("rb") as stream, np.load(stream) as archive:
        return dict(archive)
    arrays = make()
    with suppress(OSError):
        with atomic_write(file) as partial, partial.open("wb") as written:
            np.savez(written, allow_pickle=False, **arrays)
        for old in sorted(file.parent.glob("*.npz"), key=os.path.getmtime)[:-_KEPT_FILES]:
            old.unlink()
    return arrays
