"""Output that is whole or absent."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomic_write(target: Path) -> Iterator[Path]:
    """A path to write a file or folder to. It takes the place of `target` only once it is whole."""
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        yield partial
        if partial.is_dir():
            _remove(target)  # a rename replaces no folder that has files in it
        else:
            with partial.open("rb+") as file:
                os.fsync(file.fileno())
        partial.replace(target)
    finally:
        _remove(partial)


def remove_leftovers(target: Path) -> None:
    """What killed writers of `target` left. No other process may be writing it."""
    for partial in target.parent.glob(f".{target.name}.*.partial"):
        _remove(partial)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def resolve_location(source: str | os.PathLike[str]) -> str:
    """A file or folder by its whole path, so that it is found from anywhere; a name as it is."""
    path = Path(source).expanduser()
    return str(path.absolute()) if path.exists() else os.fspath(source)
