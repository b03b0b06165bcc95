"""Output that is whole or absent."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex

_SCRATCH = re.compile(r"(\..*\.emodist-[0-9a-f]{16})(\.lock)?\.partial")
_LARGE_FOLDER = 1000  # files; listing it for each of them would take quadratic time
_large_folders: set[Path] = set()


@contextmanager
def atomic_write(target: Path) -> Iterator[Path]:
    """A path to write a file or folder to. It takes the place of `target` only once it is whole."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with suppress(PermissionError):  # a folder may be open to writing and not to listing
        remove_leftovers(target.parent)
    with reserve_scratch(target) as partial:
        yield partial
        if partial.is_dir():
            _remove(target)  # a rename replaces no folder that has files in it
        else:
            with partial.open("rb+") as file:
                os.fsync(file.fileno())
        partial.replace(target)


@contextmanager
def reserve_scratch(beside: Path) -> Iterator[Path]:
    """A free path, which is removed afterwards. Its lock shows that its writer is alive."""
    name = f".{beside.name[:40]}.emodist-{token_hex(8)}"
    scratch = beside.with_name(f"{name}.partial")
    with hold_lock(beside.with_name(name)):
        try:
            yield scratch
        finally:
            _remove(scratch)


def remove_leftovers(folder: Path) -> None:
    """What killed writers left there."""
    if folder in _large_folders:
        return
    if len(paths := list(folder.iterdir())) > _LARGE_FOLDER:
        _large_folders.add(folder)
    for path in paths:
        # A live writer's lock times out, and another user's files are not ours to remove.
        if ours := _SCRATCH.fullmatch(path.name):
            with suppress(OSError), hold_lock(path.with_name(ours[1]), timeout=0):
                _remove(path.with_name(f"{ours[1]}.partial"))


@contextmanager
def hold_lock(name: Path, timeout: float = -1) -> Iterator[None]:
    """Among processes and threads. It dies with its holder, and otherwise leaves no file."""
    from filelock import FileLock  # not at the top, so that `--help` stays instant

    file = name.with_name(f"{name.name}.lock.partial")
    with FileLock(file, timeout):
        try:
            yield
        finally:
            # Whoever waits sees that the file has gone, and makes another. Windows refuses this,
            # and there filelock removes it.
            with suppress(OSError):
                file.unlink()


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def resolve_location(source: str | os.PathLike[str]) -> str:
    """A file or folder by its whole path, so that it is found from anywhere; a name as it is."""
    path = Path(source).expanduser()
    return str(path.absolute()) if path.exists() else os.fspath(source)
