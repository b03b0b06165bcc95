"""Keep the ratings' file up to date with the store, without making a rater wait for it."""

import hashlib
import sqlite3
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import count
from pathlib import Path

from emodist.corpus.output import write_table
from emodist.errors import InputError
from emodist.rating.store import Store


class Exporter:
    def __init__(self, store: Store, target: Path) -> None:
        self.store, self.target = store, target
        self.problem: str | None = None  # why the file is behind the store
        self.set_aside: list[Path] = []  # versions of the file that someone had edited
        self._thread = ThreadPoolExecutor(1)
        self._last: Future[None] | None = None

    def schedule(self) -> None:
        """A write that is still waiting for its turn will see the latest answer too."""
        if not self._last or self._last.running() or self._last.done():
            self._last = self._thread.submit(self.write)

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)
        self.write()

    def write(self) -> None:
        """It may fail for a while: on Windows, a file that is open in Excel cannot be replaced."""
        try:
            if len(ratings := self.store.read_ratings()) or self.target.exists():
                self._keep_edits()
                write_table(ratings, self.target)
                self.store.update_settings(exported=_digest(self.target))
            self.problem = None
        except (OSError, sqlite3.Error, InputError) as error:
            reason = str(getattr(error, "strerror", None) or error).rstrip(".")
            self.problem = (
                f"{self.target} is not up to date: {reason}. If it is open in another program, "
                f"close it there. The saved ratings are in {self.store.path}."
            )

    def _keep_edits(self) -> None:
        target = self.target
        if target.exists() and _digest(target) != self.store.read_settings().get("exported"):
            names = (target.with_stem(f"{target.stem}.edited-{x}") for x in count(1))
            self.set_aside.append(target.rename(next(x for x in names if not x.exists())))

    def list_notices(self) -> list[str]:
        moved = [f"{self.target} had been edited. That version is now {x}." for x in self.set_aside]
        return [*moved, *filter(None, [self.problem])]


def _digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()
