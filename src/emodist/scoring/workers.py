"""Who scores the parts: this process, a few more beside it, or a Dask cluster.

Only texts and records travel. This process alone reads and writes, in order, so the workers need
no shared disk, and a part that Dask runs twice after a worker's death is still written once.
"""

import os
import signal
from collections.abc import Callable
from concurrent import futures
from functools import lru_cache, partial
from hashlib import sha256
from importlib.metadata import version
from multiprocessing import get_context, parent_process
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock, Thread
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from emodist.errors import InputError
from emodist.files import resolve_location
from emodist.hardware import count_threads
from emodist.scoring.scorer import Scorer, open_model
from emodist.storage import read_files
from emodist.transfer.prior import FOLDER, PRESETS

Promise = Callable[[], np.ndarray]
_ROWS_FOR_PROCESSES = 150_000  # fewer are scored before the processes have started
_MAX_PROCESSES = 4  # more would wait for the one that reads and writes
_OPENING = Lock()  # or each of a worker's threads would load an encoder of its own


class ModelBundle(NamedTuple):
    """All that another machine needs to open the same model."""

    files: tuple[tuple[str, bytes], ...]
    settings: tuple[tuple[str, Any], ...]

    @classmethod
    def pack(cls, folder: Path | None, settings: dict[str, Any]) -> Self:
        files = tuple(read_files(folder).items()) if folder else ()
        # A worker has a working directory of its own.
        locations = {
            k: resolve_location(x)
            for k, x in settings.items()
            if k in ("encoder", "vectors") and x not in PRESETS
        }
        return cls(files, tuple((settings | locations).items()))

    def fingerprint(self, *request: object) -> bytes:
        """It changes with anything that could change the scores, such as a rewrite's target."""
        contents = [data for _, data in self.files] or map(
            Path.read_bytes, sorted(FOLDER.iterdir())
        )
        about = repr([version("emodist"), self.settings, *request]).encode()
        return sha256(b"".join([about, *contents])).digest()


class RowScorer(Protocol):
    """From a part's texts to their records, which have a field `scored`, and on to columns."""

    activity: str  # for the progress bar
    rows_at_once: int

    def __call__(self, texts: list[str]) -> np.ndarray: ...

    def tabulate(self, records: np.ndarray, index: pd.Index | None) -> pd.DataFrame: ...

    def make_example(self) -> pd.DataFrame:
        """One row, in which each column has its type."""


class Workers(Protocol):
    def submit(self, texts: list[str]) -> Promise: ...

    def count_ahead(self) -> int:
        """How many parts to submit before the first is wanted."""


class LocalWorkers:
    def __init__(self, scorer: RowScorer) -> None:
        self._scorer = scorer

    def submit(self, texts: list[str]) -> Promise:
        return partial(self._scorer, texts)

    def count_ahead(self) -> int:
        return 0


def count_processes(scorer: Scorer, rows: int) -> int:
    """Static embeddings are mostly Python's own work, which threads cannot share."""
    is_worth_it = scorer.is_static and rows >= _ROWS_FOR_PROCESSES
    return min(count_threads(), _MAX_PROCESSES) if is_worth_it else 1


class ProcessWorkers:
    def __init__(self, count: int, bundle: ModelBundle) -> None:
        self._count, self._bundle = count, bundle
        self._pool = futures.ProcessPoolExecutor(count, get_context("spawn"), _start_process)

    def submit(self, texts: list[str]) -> Promise:
        return self._pool.submit(_score, texts, self._bundle).result

    def count_ahead(self) -> int:
        return 2 * self._count

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self._pool.shutdown(cancel_futures=True)
        if isinstance(error, futures.BrokenExecutor):
            raise InputError(
                "A scoring process was stopped, perhaps for want of memory. With OMP_NUM_THREADS=1 "
                "there is only one."
            ) from error


def _start_process() -> None:
    """It keeps to one core, leaves Ctrl-C to its parent, and does not outlive that."""

    def follow_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    threadpool_limits(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=follow_parent, daemon=True).start()


class DaskWorkers:
    def __init__(self, client: Any, bundle: ModelBundle) -> None:
        # As a task, which Dask can run again; scattered data dies with its worker.
        self._client, self._parcel = (
            client,
            client.submit(partial(ModelBundle, *bundle), pure=False),
        )
        self._submitted = 0

    def submit(self, texts: list[str]) -> Promise:
        self._submitted += 1
        # Inside `partial`, so that Dask does not search the texts for the names of its tasks.
        job = partial(_score, texts)
        return self._client.submit(job, self._parcel, pure=False, priority=-self._submitted).result

    def count_ahead(self) -> int:
        return 2 * sum(self._client.nthreads().values())  # workers come and go


def _score(texts: list[str], bundle: ModelBundle) -> np.ndarray:
    with _OPENING:
        scorer = _unpack(bundle)
    return scorer(texts)


@lru_cache(maxsize=1)
def _unpack(bundle: ModelBundle) -> Scorer:
    with TemporaryDirectory() as folder:
        for name, data in bundle.files:
            Path(folder, name).write_bytes(data)
        scorer = Scorer(open_model(Path(folder) if bundle.files else None, dict(bundle.settings)))
    scorer(["ready"])  # the first text loads the encoder
    return scorer
