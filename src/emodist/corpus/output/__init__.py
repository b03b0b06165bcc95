"""Write a table, by its file's extension, so that no text becomes a formula."""

import csv
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TextIO

import pandas as pd

from emodist.corpus.layout import Layout
from emodist.corpus.output.cells import Parts, iterate_rows, iterate_texts, to_json, to_text
from emodist.corpus.output.rating_sheet import prepare_rating_sheet
from emodist.corpus.output.workbook import Prepare, require_room, write_workbook
from emodist.corpus.tables import FORMULA, JSON_LINES
from emodist.errors import InputError
from emodist.files import atomic_write

FORMATS = (".csv", ".tsv", ".xlsx", ".json", *JSON_LINES, ".parquet")
_NUMBER = re.compile(r"[+-](\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?%?")


def require_writable(target: Path, inputs: Sequence[str], formats: Sequence[str] = FORMATS) -> None:
    """Refuse before the work, not after it."""
    if target.suffix.lower() not in formats:
        raise InputError(f"{target} must end in one of {', '.join(formats)}.")
    if target.is_dir() or not target.parent.is_dir():
        raise InputError(f"{target} is a folder, or is in a folder that does not exist.")
    if target.exists() and any(Path(x).exists() and target.samefile(x) for x in inputs):
        raise InputError(f"{target} is also the input. Write to another file.")


def rename_clashing_columns(columns: Iterable[str], added: Iterable[str]) -> dict[str, str]:
    """New names for the input's own columns that have an added one's."""
    taken, new_names = set(columns), {}
    for name in filter(taken.__contains__, added):
        new_names[name] = name
        while new_names[name] in taken:
            new_names[name] = f"input_{new_names[name]}"
    return new_names


def write_table(table: pd.DataFrame, target: Path | None, raw: bool = False) -> None:
    write_parts([table], [table], target, raw)


def write_rating_sheet(
    table: pd.DataFrame, layout: Layout, target: Path | None, raw: bool = False
) -> None:
    """As `write_table`, but a workbook is made ready for a person to fill in."""

    def prepare(book: Any, sheet: Any) -> None:
        prepare_rating_sheet(book, sheet, list(table.columns), len(table), layout)

    write_parts([table], [table], target, raw, prepare)


def write_parts(
    parts: Parts,
    preview: Parts,
    target: Path | None,
    raw: bool = False,
    prepare: Prepare | None = None,
) -> None:
    """No `target` is CSV on standard output. `raw` leaves CSV's apostrophes out.

    `preview` is like `parts`, but cheap to make. It settles what a format must know in advance.
    """
    if target is None:
        return _write_delimited(parts, sys.stdout, ",", raw)
    suffix = target.suffix.lower()
    with atomic_write(target) as partial:
        if suffix == ".parquet":
            from emodist.corpus.output.parquet import write_parquet  # it imports pyarrow

            write_parquet(parts, preview, partial)
        elif suffix == ".xlsx":
            require_room(preview)
            write_workbook(parts, partial, prepare)
        else:
            # Without the byte-order mark, Excel reads anything but ASCII wrongly.
            marked = suffix in (".csv", ".tsv") and not raw and not all(map(_is_ascii, preview))
            with partial.open("w", encoding="utf-8-sig" if marked else "utf-8", newline="") as file:
                if suffix in (".csv", ".tsv"):
                    _write_delimited(parts, file, "," if suffix == ".csv" else "\t", raw)
                else:
                    _write_json(parts, file, lines=suffix in JSON_LINES)


def _is_ascii(table: pd.DataFrame) -> bool:
    return all(map(str.isascii, iterate_texts(table)))


def _write_delimited(parts: Parts, file: TextIO, separator: str, raw: bool) -> None:
    def cell(value: Any) -> str:
        text = to_text(value)
        return text if raw or not FORMULA.match(text) or _NUMBER.fullmatch(text) else f"'{text}"

    # With any other line ending, Python leaves a lone carriage return in a text unquoted.
    writer = csv.writer(file, delimiter=separator, lineterminator="\r\n")
    writer.writerows(
        [x if type(x) is float else cell(x) for x in row] for row in iterate_rows(parts)
    )


def _write_json(parts: Parts, file: TextIO, lines: bool) -> None:
    start, between, end = ("", "\n", "\n") if lines else ("[\n", ",\n", "\n]\n")
    rows, count = iterate_rows(parts), 0
    header = next(rows)
    for count, row in enumerate(rows, 1):
        file.write((between if count > 1 else start) + to_json(dict(zip(header, row, strict=True))))
    file.write(end if count or lines else "[]\n")
