"""The hidden folder beside an unfinished output: the scores so far, and the output itself."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import numpy as np
from filelock import FileLock, Timeout

from emodist.errors import InputError
from emodist.files import atomic_write
from emodist.scoring.workers import Promise, Workers


class CheckpointedWorkers:
    """Workers who are not asked for a part that an earlier run has scored.

    A part's file is named after its texts and the model, so a change to either scores it anew.
    """

    def __init__(self, workers: Workers, folder: Path, model: bytes) -> None:
        self._workers, self._folder, self._model = workers, folder, model

    def submit(self, texts: list[str]) -> Promise:
        file = self._folder / f"{sha256(self._model + repr(texts).encode()).hexdigest()}.npy"
        if file.exists():
            return lambda: np.load(file)
        promise = self._workers.submit(texts)

        def wait_and_save() -> np.ndarray:
            records = promise()
            with atomic_write(file) as partial, partial.open("wb") as stream:
                np.save(stream, records)
            return records

        return wait_and_save

    def count_ahead(self) -> int:
        return self._workers.count_ahead()


class Workspace(NamedTuple):
    folder: Path
    draft: Path  # the file or folder to write, which becomes the output

    @property
    def has_scores(self) -> bool:
        return any(self.folder.glob("*.npy"))


@contextmanager
def open_workspace(output: Path) -> Iterator[Workspace]:
    """After a fault it keeps the scores, and nothing that could be taken for the output."""
    folder = output.with_name(f".{output.name}.partial")
    drafts = folder / "draft"
    space, lock = Workspace(folder, drafts / output.name), FileLock(folder / "lock", timeout=0)
    folder.mkdir(exist_ok=True)
    try:
        lock.acquire()
    except Timeout as error:
        raise InputError(f"Another run is writing {output}.") from error
    finished = False
    try:
        shutil.rmtree(drafts, ignore_errors=True)  # a killed run's
        drafts.mkdir()
        yield space
        if output.is_dir():
            output.rmdir()  # it is empty, and Windows would not replace it
        space.draft.replace(output)
        finished = True
    finally:
        shutil.rmtree(drafts, ignore_errors=True)
        lock.release()
        if finished or not space.has_scores:
            shutil.rmtree(folder, ignore_errors=True)
