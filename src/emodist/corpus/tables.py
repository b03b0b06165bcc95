"""A user's file as a table, with every cell as it was typed."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, fields
from typing import Any

import pandas as pd
from pandas.api.types import is_string_dtype

from emodist.corpus.layout import Layout
from emodist.corpus.nested import follow_path
from emodist.errors import InputError

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
JSON_LINES = (".jsonl", ".ndjson")
FORMULA = re.compile(r"'*[=+\-@\t\r]")  # a spreadsheet would run such a cell, but for an apostrophe

PART_ROWS = 1 << 13
HEADER = "in the header"  # a reason for a row to be left out

Frames = Callable[[int], Iterator[pd.DataFrame]]  # each of at most so many rows


class NoRowsError(InputError):
    """A fault in a file on its own, and usual among the parts of a large table."""


@dataclass(kw_only=True)
class _About:
    """What the reader has found out about a file."""

    layout: Layout = field(default_factory=Layout)
    notes: list[str] = field(default_factory=list)  # what the user should know of the reading
    left_out: Counter[str] = field(default_factory=Counter)  # rows that are not blank, by reason
    descriptions: dict[str, str] = field(default_factory=dict)  # of columns: a survey's questions
    marks_missing: bool = False  # whether the format makes an empty cell "no answer"


@dataclass
class Table(_About):
    name: str
    cells: pd.DataFrame  # indexed by the row's number in the file

    @property
    def missing_codes(self) -> set[str]:
        return set(map(normalise_name, self.layout.missing or []))

    def find_column(self, wanted: str) -> str:
        """The column of that name or description, in any case and spacing; or a path into one."""
        names, plain = list(self.cells.columns), normalise_name(wanted)
        matches = (
            [x for x in names if x == wanted]
            or [x for x in names if normalise_name(x) == plain]
            or [x for x in names if normalise_name(self.descriptions.get(x, x)) == plain]
            or [wanted] * any(x is not None for x in self.get_values(wanted))
        )
        if len(matches) != 1:
            raise InputError(
                f"{self.name} has {'several columns' if matches else 'no column'} called "
                f"{wanted!r}. Its columns are {quote_names(names)}."
            )
        return matches[0]

    def get_values(self, path: str) -> list[Any]:
        """A column, or what a dotted path leads to inside one."""
        if path in self.cells:
            return list_cells(self.cells[path])
        for column in self.cells.columns:
            if path.startswith(f"{column}."):
                return [
                    follow_path(x, path[len(column) + 1 :]) for x in self.cells[column].tolist()
                ]
        return [None] * len(self.cells)

    def get_strings(self, path: str) -> list[str]:
        return [x if type(x) is str else as_string(x) for x in self.get_values(path)]

    def get_texts(self, text: str) -> list[str]:
        """`text` is a column, or several with commas between: then each row's first with a text."""
        texts: list[str] = []
        for path in [text] if text in self.cells else text.split(","):
            cells = [x if type(x) is str else _as_text(x) for x in self.get_values(path)]
            texts = [x if x.strip() else y for x, y in zip(texts, cells, strict=False)] or cells
        return texts

    def locate(self, position: int, column: str) -> str:
        return f"{self.name}, row {self.cells.index[position]}, column {column!r}"


# It is shown the parts of a file while that is first read. They are drafts: a later row may change
# the columns, or the quoting, which starts the reading anew.
Watcher = Callable[[Table], None] | None


@dataclass
class TableStream(_About):
    """A table that has been checked from end to end, and is read again whenever it is wanted."""

    name: str
    columns: list[str]
    count: int  # of rows
    frames: Frames

    def read_parts(self, rows: int = PART_ROWS) -> Iterator[Table]:
        return map(self._as_table, self.frames(rows))

    def read_all(self) -> Table:
        return self._as_table(pd.concat(self.frames(self.count)))

    def _as_table(self, cells: pd.DataFrame) -> Table:
        return Table(self.name, cells, **{x.name: getattr(self, x.name) for x in fields(_About)})


def number_rows(name: str, columns: list[str], count: int, frames: Frames) -> TableStream:
    """For a format whose rows need no header found, and so are numbered from 1."""
    if not count or not columns:
        raise NoRowsError(f"{name} has no rows.")

    def numbered(max_rows: int) -> Iterator[pd.DataFrame]:
        first = 1
        for cells in frames(max_rows):
            yield cells.set_axis(range(first, first + len(cells)))
            first += len(cells)

    return TableStream(name, columns, count, numbered)


def stream_from_frame(name: str, cells: pd.DataFrame) -> TableStream:
    def frames(max_rows: int) -> Iterator[pd.DataFrame]:
        return (cells.iloc[at : at + max_rows] for at in range(0, len(cells), max_rows))

    return number_rows(name, list(cells.columns), len(cells), frames)


def list_cells(column: pd.Series) -> list[Any]:
    """`tolist`, which is slow on Arrow's strings."""
    return (column.to_numpy(object) if is_string_dtype(column.dtype) else column).tolist()


def describe_left_out(rows: Counter[str]) -> str:
    """A sentence to append, or nothing. A header of one row goes without saying."""
    reasons = [f"{n:,} {reason}" for reason, n in rows.items() if (reason, n) != (HEADER, 1)]
    return f" Left out: {', '.join(reasons)}." * bool(reasons)


def normalise_name(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).lower().split())


def quote_names(names: Iterable[str], shown: int = 30) -> str:
    quoted = [repr(name if len(name) <= 80 else f"{name[:77]}...") for name in names]
    return ", ".join(quoted[:shown]) + f" and {len(quoted) - shown:,} more" * (len(quoted) > shown)


def as_string(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    if pd.isna(cell):
        return ""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _as_text(cell: Any) -> str:
    """A text may come in parts, some of them with markup."""
    if isinstance(cell, list):
        return "\n".join(map(_as_text, cell))
    return as_string(cell.get("text", cell) if isinstance(cell, dict) else cell)
