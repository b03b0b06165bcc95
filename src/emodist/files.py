"""Output that is whole or absent."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex


@contextmanager
def atomic_write(target: Path) -> Iterator[Path]:
    """A path to write a file or folder to. It takes the place of `target` only once it is whole."""
    target.parent.mkdir(parents=True, exist_ok=True)
    remove_leftovers(target)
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


def remove_leftovers(target: Path) -> None:
    """What killed writers left in the folder of `target`."""
    for path in target.parent.glob(".*.partial"):
        # A live writer's lock times out, and another user's files are not ours to remove.
        with suppress(OSError):
            if ours := re.match(r".+\.emodist-[0-9a-f]{16}(?=\.)", path.name):
                with hold_lock(path.with_name(ours[0]), timeout=0):
                    _remove(path.with_name(f"{ours[0]}.partial"))
            elif re.fullmatch(rf"\.{re.escape(target.name)}\.\d+\.partial", path.name):
                _remove(path)  # as earlier releases named them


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
