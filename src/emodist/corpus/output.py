"""Write a table, by its file's extension, so that no text becomes a formula."""

import csv
import json
import re
import sys
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any, TextIO

import pandas as pd

from emodist.corpus.tables import FORMULA, JSON_LINES, as_string
from emodist.errors import InputError
from emodist.files import replacing

FORMATS = (".csv", ".tsv", ".xlsx", ".json", *JSON_LINES, ".parquet")
_NUMBER = re.compile(r"[+-](\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?%?")
_WORKBOOK_ROWS, _WORKBOOK_CHARACTERS = 1_048_575, 32_767


def require_writable(target: Path, inputs: Sequence[str], formats: Sequence[str] = FORMATS) -> None:
    """Refuse before the work, not after it."""
    if target.suffix.lower() not in formats:
        raise InputError(f"{target} must end in one of {', '.join(formats)}.")
    if target.is_dir() or not target.parent.is_dir():
        raise InputError(f"{target} is a folder, or is in a folder that does not exist.")
    if target.exists() and any(Path(x).exists() and target.samefile(x) for x in inputs):
        raise InputError(f"{target} is also the input. Write to another file.")


def write_table(table: pd.DataFrame, target: Path | None, raw: bool = False) -> None:
    """No `target` is CSV on standard output. `raw` leaves CSV's apostrophes out."""
    if target is None:
        return _write_delimited(table, sys.stdout, ",", raw)
    suffix = target.suffix.lower()
    with replacing(target) as partial:
        if suffix == ".parquet":
            table.apply(_of_one_type).to_parquet(partial, index=False)
        elif suffix == ".xlsx":
            _write_workbook(table, partial)
        else:
            # Without the byte-order mark, Excel reads anything but ASCII wrongly.
            marked = suffix in (".csv", ".tsv") and not raw and not _is_ascii(table)
            with partial.open("w", encoding="utf-8-sig" if marked else "utf-8", newline="") as file:
                if suffix in (".csv", ".tsv"):
                    _write_delimited(table, file, "," if suffix == ".csv" else "\t", raw)
                else:
                    _write_json(table, file, lines=suffix in JSON_LINES)


def _rows(table: pd.DataFrame) -> list[list[Any]]:
    columns = [table[name].tolist() for name in table]
    return [
        [None if not isinstance(x, list | dict) and pd.isna(x) else x for x in row]
        for row in zip(*columns, strict=True)
    ]


def _is_ascii(table: pd.DataFrame) -> bool:
    return all(str(x).isascii() for name in table for x in [name, *table[name].tolist()])


def _write_delimited(table: pd.DataFrame, file: TextIO, separator: str, raw: bool) -> None:
    def cell(value: Any) -> str:
        text = repr(value) if isinstance(value, float) else as_string(value)
        return text if raw or not FORMULA.match(text) or _NUMBER.fullmatch(text) else f"'{text}"

    # With any other line ending, Python leaves a lone carriage return in a text unquoted.
    writer = csv.writer(file, delimiter=separator, lineterminator="\r\n")
    writer.writerows(map(cell, row) for row in [list(table), *_rows(table)])


def _write_json(table: pd.DataFrame, file: TextIO, lines: bool) -> None:
    records = (
        json.dumps(dict(zip(table, row, strict=True)), ensure_ascii=False, default=str)
        for row in _rows(table)
    )
    file.write(
        "".join(f"{x}\n" for x in records) if lines else "[\n" + ",\n".join(records) + "\n]\n"
    )


def _write_workbook(table: pd.DataFrame, target: Path) -> None:
    from xlsxwriter import Workbook

    if len(table) > _WORKBOOK_ROWS:
        raise InputError(f"A workbook holds {_WORKBOOK_ROWS:,} rows. Write CSV or Parquet.")
    options = {"default_date_format": "yyyy-mm-dd hh:mm:ss", "remove_timezone": True}
    with target.open("wb") as file, Workbook(file, options) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for r, row in enumerate([list(table), *_rows(table)]):
            for c, value in enumerate(row):
                exact = isinstance(value, int | float) and abs(value) < 1e15  # Excel's 15 digits
                if exact or isinstance(value, date):
                    sheet.write(r, c, value)
                elif len(text := as_string(value)) > _WORKBOOK_CHARACTERS:
                    raise InputError(
                        f"Row {r + 1} is too long for a workbook. Write CSV or Parquet."
                    )
                elif text:
                    sheet.write_string(r, c, text)


def _of_one_type(column: pd.Series) -> pd.Series:
    """Parquet has no column of mixed numbers and text, as workbooks and JSON do."""
    import pyarrow

    try:
        pyarrow.array(column, from_pandas=True)
    except (pyarrow.ArrowException, OverflowError):
        return column.map(as_string)
    return column
