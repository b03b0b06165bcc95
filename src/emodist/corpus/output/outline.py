"""What a format must know of a whole table before its first row is written."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from emodist.corpus.output.cells import iterate_texts
from emodist.corpus.output.workbook import require_room


class Outline:
    """For a file of that name, or for standard output. `raw` leaves CSV's apostrophes out."""

    def __init__(self, target: Path | None, raw: bool) -> None:
        self.suffix, self.raw = target.suffix.lower() if target else "", raw
        self.is_marked = False  # without a byte-order mark, Excel reads all but ASCII wrongly
        self.columns: dict[Any, Any] = {}  # in Parquet, each one's `ColumnType`
        self._rows = 0

    @property
    def needs_rows(self) -> bool:
        may_be_marked = self.suffix in (".csv", ".tsv") and not self.raw and not self.is_marked
        return may_be_marked or self.suffix in (".parquet", ".xlsx")

    def add_rows(self, part: pd.DataFrame) -> None:
        self._rows += len(part)
        self._observe(part)

    def add_columns(self, example: pd.DataFrame) -> None:
        """To the right of the table's own, which give up their names to these."""
        names = rename_clashing_columns(self.columns, example.columns)
        self.columns = {names.get(name, name): kind for name, kind in self.columns.items()}
        self._observe(example)

    def _observe(self, part: pd.DataFrame) -> None:
        if self.suffix == ".parquet":
            from emodist.corpus.output.parquet import ColumnType  # it imports pyarrow's Parquet

            for name, values in part.items():
                self.columns.setdefault(name, ColumnType()).observe(values)
        elif self.suffix == ".xlsx":
            self.columns |= dict.fromkeys(part.columns)
            require_room(part, self._rows, len(self.columns))
        elif self.needs_rows:
            self.is_marked = not all(map(str.isascii, iterate_texts(part)))


def rename_clashing_columns(columns: Iterable[str], added: Iterable[str]) -> dict[str, str]:
    """New names for the input's own columns that have an added one's."""
    taken, new_names = set(columns), {}
    for name in filter(taken.__contains__, added):
        new_names[name] = name
        while new_names[name] in taken:
            new_names[name] = f"input_{new_names[name]}"
    return new_names
