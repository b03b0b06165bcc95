"""Write a table, by its file's extension, so that no text becomes a formula."""

import csv
import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TextIO

import pandas as pd

from emodist.corpus.tables import FORMULA, JSON_LINES, as_string
from emodist.errors import InputError
from emodist.files import atomic_write

FORMATS = (".csv", ".tsv", ".xlsx", ".json", *JSON_LINES, ".parquet")
_NUMBER = re.compile(r"[+-](\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?%?")
_WORKBOOK_ROWS, _WORKBOOK_CHARACTERS = 1_048_575, 32_767

Parts = Iterable[pd.DataFrame]  # the rows of one table, in order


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


def write_parts(parts: Parts, preview: Parts, target: Path | None, raw: bool = False) -> None:
    """No `target` is CSV on standard output. `raw` leaves CSV's apostrophes out.

    `preview` is like `parts`, but cheap to make. It settles what a format must know in advance.
    """
    if target is None:
        return _write_delimited(parts, sys.stdout, ",", raw)
    suffix = target.suffix.lower()
    with atomic_write(target) as partial:
        if suffix == ".parquet":
            _write_parquet(parts, preview, partial)
        elif suffix == ".xlsx":
            _require_room_in_workbook(preview)
            _write_workbook(parts, partial)
        else:
            # Without the byte-order mark, Excel reads anything but ASCII wrongly.
            marked = suffix in (".csv", ".tsv") and not raw and not all(map(_is_ascii, preview))
            with partial.open("w", encoding="utf-8-sig" if marked else "utf-8", newline="") as file:
                if suffix in (".csv", ".tsv"):
                    _write_delimited(parts, file, "," if suffix == ".csv" else "\t", raw)
                else:
                    _write_json(parts, file, lines=suffix in JSON_LINES)


def _list_values(column: pd.Series) -> list[Any]:
    cells = zip(column.tolist(), column.isna().tolist(), strict=True)
    return [None if missing or x != x else x for x, missing in cells]  # Arrow's NaN is not missing


def _iterate_rows(parts: Parts) -> Iterator[Sequence[Any]]:
    """The header, and then the rest."""
    for number, part in enumerate(parts):
        if not number:
            yield list(part)
        yield from zip(*(_list_values(part[name]) for name in part), strict=True)


def _iterate_strings(table: pd.DataFrame) -> Iterator[str]:
    yield from map(str, table.columns)
    for name in table.select_dtypes(exclude="number"):
        yield from map(as_string, table[name].tolist())


def _is_ascii(table: pd.DataFrame) -> bool:
    return all(map(str.isascii, _iterate_strings(table)))


def _write_delimited(parts: Parts, file: TextIO, separator: str, raw: bool) -> None:
    def cell(value: Any) -> str:
        text = as_string(value)
        return text if raw or not FORMULA.match(text) or _NUMBER.fullmatch(text) else f"'{text}"

    # With any other line ending, Python leaves a lone carriage return in a text unquoted.
    writer = csv.writer(file, delimiter=separator, lineterminator="\r\n")
    writer.writerows(
        [x if type(x) is float else cell(x) for x in row] for row in _iterate_rows(parts)
    )


def _write_json(parts: Parts, file: TextIO, lines: bool) -> None:
    start, between, end = ("", "\n", "\n") if lines else ("[\n", ",\n", "\n]\n")
    rows, encode = _iterate_rows(parts), json.JSONEncoder(ensure_ascii=False, default=str).encode
    header = next(rows)
    for number, row in enumerate(rows):
        file.write((between if number else start) + encode(dict(zip(header, row, strict=True))))
    file.write(end)


def _require_room_in_workbook(parts: Parts) -> None:
    count = 0
    for part in parts:
        if (count := count + len(part)) > _WORKBOOK_ROWS:
            raise InputError(f"A workbook holds {_WORKBOOK_ROWS:,} rows. Write CSV or Parquet.")
        if len(longest := max(_iterate_strings(part), key=len)) > _WORKBOOK_CHARACTERS:
            raise InputError(
                f"The text that starts {longest[:40]!r} is too long for a workbook. "
                "Write CSV or Parquet."
            )


def _write_workbook(parts: Parts, target: Path) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    options = {"default_date_format": "yyyy-mm-dd hh:mm:ss", "remove_timezone": True}
    with TemporaryDirectory(".partial", ".", target.parent) as scratch:
        large = {"constant_memory": True, "use_zip64": True, "tmpdir": scratch}
        book = Workbook(target, options | large)
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for r, row in enumerate(_iterate_rows(parts)):
            for c, value in enumerate(row):
                exact = isinstance(value, int | float) and abs(value) < 1e15  # Excel's 15 digits
                if exact or isinstance(value, date):
                    sheet.write(r, c, value)
                elif (text := as_string(value)).startswith("<r>"):  # or it goes in as raw XML
                    sheet.write_rich_string(r, c, "<", "r", text[2:])
                elif text:
                    sheet.write_string(r, c, text)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError


def _write_parquet(parts: Parts, preview: Parts, target: Path) -> None:
    """Parquet has no column of mixed numbers and text, as workbooks and JSON do: it gets text."""
    import pyarrow as pa
    from pyarrow import parquet

    types: dict[Any, Any] = {}  # None: mixed
    for part in preview:
        for name in part:
            if (before := types.get(name, pa.null())) is not None:
                try:
                    both = before, pa.array(part[name], from_pandas=True).type
                    schemas = [pa.schema({"x": kind}) for kind in both]
                    types[name] = pa.unify_schemas(schemas, promote_options="permissive")[0].type
                except (pa.ArrowException, OverflowError):
                    types[name] = None
    schema = pa.schema({name: pa.string() if x is None else x for name, x in types.items()})
    with target.open("wb") as file, parquet.ParquetWriter(file, schema) as writer:
        for part in parts:
            columns = [part[x].map(as_string) if types[x] is None else part[x] for x in types]
            arrays = [pa.array(x, from_pandas=True) for x in columns]
            writer.write_table(pa.table(arrays, list(types)).cast(schema, safe=False))
