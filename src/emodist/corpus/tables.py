"""A user's file as a table, with every cell as it was typed."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from emodist.errors import InputError

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
JSON_LINES = (".jsonl", ".ndjson")
TEXT_NAMES = set(
    "text texts sentence sentences headline headlines title message comment tweet post review "
    "content body utterance response answer statement document texto texte testo текст".split()
)
FORMULA = re.compile(r"'*[=+\-@\t\r]")  # a spreadsheet would run such a cell, but for an apostrophe


class NoRowsError(InputError):
    """A fault in a file on its own, and usual among the parts of a large table."""


@dataclass
class Table:
    name: str
    cells: pd.DataFrame  # indexed by the row's number in the file
    notes: list[str] = field(default_factory=list)  # what the user should know of the reading

    def find_column(self, wanted: str) -> str:
        """The column of that name, whatever its case and spacing."""
        names = list(self.cells.columns)
        matches = [x for x in names if x == wanted] or [
            x for x in names if normalise_name(x) == normalise_name(wanted)
        ]
        if len(matches) != 1:
            raise InputError(
                f"{self.name} has {'several columns' if matches else 'no column'} called "
                f"{wanted!r}. Its columns are {', '.join(map(repr, names))}."
            )
        return matches[0]

    def get_strings(self, column: str) -> list[str]:
        return [as_string(cell) for cell in self.cells[column].tolist()]


@dataclass
class TableStream:
    """A table that has been checked from end to end, and is read again whenever it is wanted."""

    name: str
    columns: list[str]
    count: int  # of rows
    frames: Callable[[int], Iterator[pd.DataFrame]]  # each of at most so many rows
    notes: list[str] = field(default_factory=list)

    def read_parts(self, rows: int = 1 << 13) -> Iterator[Table]:
        return (Table(self.name, cells) for cells in self.frames(rows))

    def read_all(self) -> Table:
        return Table(self.name, pd.concat(self.frames(self.count)), self.notes)


def normalise_name(name: str) -> str:
    return " ".join(name.lower().split())


def as_string(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    if pd.isna(cell):
        return ""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
