"""A study's SQLite file: its settings, its sample, who is given which text, and their answers."""

import json
import secrets
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from emodist.analysis.sampling import DRAW, PROBABILITY, ROW
from emodist.corpus.resolution import LAYOUT_COLUMN
from emodist.errors import InputError
from emodist.files import atomic_write
from emodist.rating.questionnaire import RATER, STATUS, TEXT, Questionnaire

FORMAT = 1
OPEN, COMPLETED, SKIPPED = "open", "completed", "skipped"  # the reader knows the last two

_APPLICATION = int.from_bytes(b"emod")
_SCHEMA = f"""
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);  -- JSON
CREATE TABLE raters (name TEXT PRIMARY KEY, secret TEXT NOT NULL);
CREATE TABLE texts (id INTEGER PRIMARY KEY, text TEXT NOT NULL UNIQUE);
-- The rows that were drawn, in the order in which they are given out. Two may have one text.
CREATE TABLE sample (
    place INTEGER PRIMARY KEY,
    text INTEGER NOT NULL REFERENCES texts,
    row INTEGER NOT NULL UNIQUE,
    probability REAL,
    draw TEXT NOT NULL
);
CREATE TABLE assignments (
    place INTEGER REFERENCES sample,
    rater TEXT REFERENCES raters,
    PRIMARY KEY (place, rater)
);
-- What a rater is shown, numbered from 1. `revision` counts how often it was saved.
CREATE TABLE tasks (
    rater TEXT REFERENCES raters,
    number INTEGER,
    text INTEGER NOT NULL REFERENCES texts,
    status TEXT NOT NULL DEFAULT '{OPEN}',
    scores TEXT NOT NULL DEFAULT 'null',  -- JSON: a list, in the order of the labels
    revision INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (rater, number),
    UNIQUE (rater, text)
);
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT};
"""
_COUNTS = "rater NOT IN (SELECT value FROM json_each(:exclude))"
# The rows that nobody has yet, and the shared ones that this rater has not. Steps of the golden
# ratio spread the shared rows evenly, whatever the number of groups that take turns.
_AVAILABLE = f"""
FROM sample WHERE NOT EXISTS (
    SELECT 1 FROM assignments WHERE place = sample.place AND {_COUNTS}
    AND (rater = :rater OR sample.place * 618034 % 1000000 >= :overlap * 1000000)
)"""


class Task(NamedTuple):
    number: int
    text: str | None  # None when the rater has done them all
    status: str
    scores: list[int] | None
    revision: int
    total: int  # the most texts that the rater will be shown


class StaleAnswerError(Exception):
    """The task has been saved since the page fetched it, with another answer."""


class Store:
    """Each call is one transaction on its own connection, so threads and processes may share it."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def create(self) -> None:
        with atomic_write(self.path) as partial:
            partial.touch(0o600)  # it holds the links' secrets
            with closing(sqlite3.connect(partial)) as database:
                database.executescript(_SCHEMA)

    def exists(self) -> bool:
        """A file that is there must be a study that this version can read."""
        if not self.path.exists():
            return False
        with self._transaction() as database:
            application, version, health = (
                database.execute(f"PRAGMA {name}").fetchone()[0]
                for name in ("application_id", "user_version", "quick_check")
            )
        if application != _APPLICATION:
            raise InputError(f"{self.path} is not a study of emodist's. Choose another -o.")
        if version != FORMAT:
            raise InputError(
                f"{self.path} has format {version}, and this emodist reads {FORMAT}. Upgrade it."
            )
        if health != "ok":
            raise InputError(f"{self.path} is damaged. Put a copy from a backup in its place.")
        return True

    @contextmanager
    def _transaction(self, *, writes: bool = False) -> Iterator[sqlite3.Connection]:
        # With mode=rw, a file that has gone is an error, and no new one is made in its place.
        address = f"{self.path.absolute().as_uri()}?mode=rw"
        with (
            closing(sqlite3.connect(address, uri=True, isolation_level=None)) as database,
            database,
        ):
            database.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
            yield database

    def read_settings(self) -> dict[str, Any]:
        with self._transaction() as database:
            return _read_settings(database)

    def update_settings(self, **settings: Any) -> None:
        with self._transaction(writes=True) as database:
            _write_settings(database, settings)

    def update_study(self, settings: dict[str, Any], rows: pd.DataFrame, *, anew: bool) -> None:
        """Add `rows` to the sample; or `anew`, put them in its place.

        Then the links change too, or a page that is still open would answer for another text.
        """
        with self._transaction(writes=True) as database:
            for table in ("tasks", "assignments", "sample", "texts", "raters") * anew:
                database.execute(f"DELETE FROM {table}")
            _write_settings(database, settings)
            for text, *drawn in rows[[TEXT, ROW, PROBABILITY, DRAW]].itertuples(index=False):
                database.execute("INSERT OR IGNORE INTO texts (text) VALUES (?)", [text])
                database.execute(
                    "INSERT INTO sample (text, row, probability, draw) "
                    "SELECT id, ?, ?, ? FROM texts WHERE text = ?",
                    [*drawn, text],
                )

    def read_sample(self) -> dict[int, str]:
        """The texts, by their rows in the file."""
        with self._transaction() as database:
            query = "SELECT row, texts.text FROM sample JOIN texts ON id = sample.text"
            return dict(database.execute(query))

    def enrol(self, raters: Sequence[str]) -> dict[str, str]:
        """Each one's secret, which is the same every time."""
        with self._transaction(writes=True) as database:
            new = [(name, make_secret()) for name in raters]
            database.executemany("INSERT OR IGNORE INTO raters VALUES (?, ?)", new)
            known = dict(database.execute("SELECT name, secret FROM raters"))
        return {name: known[name] for name in raters}

    def list_raters(self) -> list[str]:
        """All who have ever had a link."""
        with self._transaction() as database:
            return [name for (name,) in database.execute("SELECT name FROM raters")]

    def count_saves(self) -> int:
        """It grows with every change to the ratings."""
        with self._transaction() as database:
            query = "SELECT total(revision) + (SELECT count(*) FROM assignments) FROM tasks"
            return int(database.execute(query).fetchone()[0])

    def has_answers(self) -> bool:
        with self._transaction() as database:
            return bool(database.execute("SELECT 1 FROM tasks WHERE revision").fetchone())

    def fetch_task(self, rater: str, number: int | None = None) -> Task:
        """The one of that number, if the rater has come so far; or else the one to do next."""
        with self._transaction(writes=True) as database:
            return _fetch_task(database, rater, number)

    def save(self, rater: str, number: int, revision: int, scores: list[int] | None) -> Task:
        """Commit an answer, or with None a skip, and give the task after it.

        The same answer may come twice, from a page that did not hear that the first had arrived.
        """
        answer = SKIPPED if scores is None else COMPLETED, json.dumps(scores)
        with self._transaction(writes=True) as database:
            saved = database.execute(
                "UPDATE tasks SET status = ?, scores = ?, revision = revision + 1 "
                "WHERE rater = ? AND number = ? AND (revision = ? OR (status, scores) = (?, ?))",
                [*answer, rater, number, revision, *answer],
            )
            if not saved.rowcount:
                raise StaleAnswerError
            return _fetch_task(database, rater, number + 1)

    def read_ratings(self) -> pd.DataFrame:
        """A row for each rater and drawn row, as the ratings' file has them."""
        with self._transaction() as database:
            settings = _read_settings(database)
            answers = database.execute(
                "SELECT scores, texts.text, rater, status, row, probability, draw FROM assignments "
                "JOIN sample USING (place) JOIN tasks USING (rater, text) "
                f"JOIN texts ON id = sample.text WHERE revision AND {_COUNTS} "
                "ORDER BY place, rater",
                {"exclude": json.dumps(settings["exclude"])},
            ).fetchall()
        questionnaire = Questionnaire.from_settings(settings)
        labels, layout = questionnaire.labels, questionnaire.layout.to_settings()
        rows = [
            [text, rater, *(json.loads(scores) or [None] * len(labels)), *rest]
            for scores, text, rater, *rest in answers
        ]
        columns = [TEXT, RATER, *labels, STATUS, ROW, PROBABILITY, DRAW]
        table = pd.DataFrame(rows, range(2, len(rows) + 2), columns, object)
        return table.assign(**{LAYOUT_COLUMN: json.dumps(layout, ensure_ascii=False)})


def make_secret() -> str:
    return secrets.token_hex(16)


def _read_settings(database: sqlite3.Connection) -> dict[str, Any]:
    return {name: json.loads(x) for name, x in database.execute("SELECT name, value FROM settings")}


def _write_settings(database: sqlite3.Connection, settings: dict[str, Any]) -> None:
    values = [(name, json.dumps(value)) for name, value in settings.items()]
    database.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", values)


def _fetch_task(database: sqlite3.Connection, rater: str, number: int | None) -> Task:
    settings = _read_settings(database)
    values = {"rater": rater, "number": number, "overlap": settings["overlap"]}
    values["exclude"] = json.dumps(settings["exclude"])

    def select(query: str) -> Any:
        return database.execute(query, values).fetchone()

    while not (
        task := select(
            "SELECT number, texts.text, status, scores, revision FROM tasks "
            "JOIN texts ON id = tasks.text WHERE rater = :rater "
            "AND (number = :number OR NOT revision) ORDER BY number"
        )
    ) and (drawn := select(f"SELECT place, text {_AVAILABLE} ORDER BY place")):
        database.execute("INSERT INTO assignments VALUES (?, ?)", [drawn[0], rater])
        # A text that the rater has answered for another row keeps that answer, and is not shown.
        database.execute(
            "INSERT OR IGNORE INTO tasks (rater, number, text) "
            "SELECT :rater, count(*) + 1, :text FROM tasks WHERE rater = :rater",
            {"rater": rater, "text": drawn[1]},
        )
    (total,) = select(
        f"SELECT count(*) FROM (SELECT text FROM tasks WHERE rater = :rater "
        f"UNION SELECT text {_AVAILABLE})"
    )
    if not task:
        return Task(total + 1, None, OPEN, None, 0, total)
    found, text, status, scores, revision = task
    return Task(found, text, status, json.loads(scores), revision, total)
