"""Write a table, by its file's extension, so that no text becomes a formula."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TextIO

import pandas as pd

from emodist.corpus.layout import Layout
from emodist.corpus.output.cells import Parts, iterate_rows, to_json
from emodist.corpus.output.delimited import write_delimited
from emodist.corpus.output.outline import Outline
from emodist.corpus.output.outline import rename_clashing_columns as rename_clashing_columns
from emodist.corpus.output.rating_sheet import prepare_rating_sheet
from emodist.corpus.output.workbook import Prepare, write_workbook
from emodist.corpus.tables import JSON_LINES
from emodist.errors import InputError
from emodist.files import atomic_write

FORMATS = (".csv", ".tsv", ".xlsx", ".json", *JSON_LINES, ".parquet")


def require_writable(target: Path, inputs: Sequence[str], formats: Sequence[str] = FORMATS) -> None:
    """Refuse before the work, not after it."""
    if target.suffix.lower() not in formats:
        raise InputError(f"{target} must end in one of {', '.join(formats)}.")
    if target.is_dir() or not target.parent.is_dir():
        raise InputError(f"{target} is a folder, or is in a folder that does not exist.")
    if target.exists() and any(Path(x).exists() and target.samefile(x) for x in inputs):
        raise InputError(f"{target} is also the input. Write to another file.")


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
    outline = Outline(target, raw)
    for part in preview if outline.needs_rows else ():
        outline.add_rows(part)
        if not outline.needs_rows:
            break
    write_outlined(parts, outline, target, prepare)


def write_outlined(
    parts: Parts, outline: Outline, target: Path | None, prepare: Prepare | None = None
) -> None:
    if target is None:
        return write_delimited(parts, sys.stdout, ",", outline.raw)
    suffix = outline.suffix
    with atomic_write(target) as partial:
        if suffix == ".parquet":
            from emodist.corpus.output.parquet import write_parquet  # it imports pyarrow's Parquet

            write_parquet(parts, outline.columns, partial)
        elif suffix == ".xlsx":
            write_workbook(parts, partial, prepare)
        else:
            encoding = "utf-8-sig" if outline.is_marked else "utf-8"
            with partial.open("w", encoding=encoding, newline="") as file:
                if suffix in (".csv", ".tsv"):
                    write_delimited(parts, file, "," if suffix == ".csv" else "\t", outline.raw)
                else:
                    _write_json(parts, file, lines=suffix in JSON_LINES)


def _write_json(parts: Parts, file: TextIO, lines: bool) -> None:
    start, between, end = ("", "\n", "\n") if lines else ("[\n", ",\n", "\n]\n")
    rows, count = iterate_rows(parts), 0
    header = next(rows)
    for count, row in enumerate(rows, 1):
        file.write((between if count > 1 else start) + to_json(dict(zip(header, row, strict=True))))
    file.write(end if count or lines else "[]\n")
