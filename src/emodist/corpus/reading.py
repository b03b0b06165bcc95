"""Open a file in any of the formats. Only workbooks and `.json` are held in memory."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from emodist.batches import CHARACTERS_AT_ONCE, batch_in_order
from emodist.corpus.delimited import Lines, make_row_reader
from emodist.corpus.header import stream_from_rows
from emodist.corpus.tables import (
    FORMULA,
    JSON_LINES,
    TEXT_NAMES,
    WORKBOOKS,
    NoRowsError,
    Table,
    TableStream,
    normalise_name,
)
from emodist.errors import InputError


def read_table(source: str, encoding: str | None = None, text_column: str | None = None) -> Table:
    return open_table(source, encoding, text_column).read_all()


def open_table(
    source: str, encoding: str | None = None, text_column: str | None = None
) -> TableStream:
    """`source` is a file, told by its extension, or `-` for standard input."""
    name, suffix = "standard input" if source == "-" else source, Path(source).suffix.lower()
    names = TEXT_NAMES | {normalise_name(text_column or "text")}
    if suffix == ".parquet":
        return _open_parquet(name)
    if suffix in WORKBOOKS:
        return _open_workbook(name, names)
    lines = Lines(source, name, encoding)
    if not any(map(str.strip, lines)):
        raise NoRowsError(f"{name} is empty.")
    if suffix == ".json":
        table = _open_json(name, lines)
    elif suffix in JSON_LINES:
        table = _open_json_lines(name, lines)
    else:
        table = _open_text(name, lines, names, may_be_lines=suffix in ("", ".txt"))
    if not encoding and (used := lines.encoding).lower() not in ("ascii", "utf-8", "utf-8-sig"):
        table.notes.append(f"{name} is read as {used}. If its letters look wrong, give --encoding.")
    return table


def _open_text(name: str, lines: Lines, text_names: set[str], may_be_lines: bool) -> TableStream:
    def bare() -> Iterator[str]:
        return (line.rstrip("\r\n") for line in lines)

    titled, top = (
        normalise_name(next(filter(str.strip, bare())).strip('"')) in text_names,
        [*islice(bare(), 5)],
    )
    fields = (re.split(r"[,;\t|]", line) for line in top)
    headed = any(
        len(row) > 1 and any(normalise_name(x.strip('" ')) in text_names for x in row)
        for row in fields
    )
    if may_be_lines and not (titled or headed or all("\t" in line for line in top)):
        return _number_rows(
            name,
            ["text"],
            sum(1 for _ in lines),
            lambda max_rows: (
                pd.DataFrame({"text": x}, dtype=object)
                for x in batch_in_order(bare(), max_rows, len)
            ),
        )
    cells = make_row_reader(lines, name, one_column=titled and not headed)

    def rows() -> Iterator[list[str]]:
        return ([x[1:] if x[:1] == "'" and FORMULA.match(x) else x for x in row] for row in cells())

    return stream_from_rows(name, rows, text_names)


def _open_workbook(name: str, text_names: set[str]) -> TableStream:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with (
            Path(name).open("rb") as file,
            CalamineWorkbook.from_filelike(file) as book,
        ):
            opened = (book.get_sheet_by_name(x, load_merged_cells=False) for x in book.sheet_names)
            sheets = {sheet.name: sheet.to_python(skip_empty_area=False) for sheet in opened}
    except CalamineError as error:
        raise InputError(f"{name} cannot be read as a workbook: {error}") from error
    sizes = {title: sum(map(len, rows)) for title, rows in sheets.items()}
    largest = max(sizes, key=sizes.__getitem__)
    # A workbook keeps 7 as 7.0.
    rows = [
        [int(x) if isinstance(x, float) and x.is_integer() else x for x in row]
        for row in sheets[largest]
    ]
    table = stream_from_rows(name, lambda: rows, text_names)
    if sum(map(bool, sizes.values())) > 1:
        table.notes.append(f"{name} has several sheets; the largest, {largest!r}, is read.")
    return table


def _open_json(name: str, lines: Lines) -> TableStream:
    try:
        document = json.loads("".join(lines))
    except json.JSONDecodeError as error:
        if error.msg == "Extra data":  # JSON Lines under the shorter extension
            return _open_json_lines(name, lines)
        raise InputError(f"{name}, line {error.lineno} is not JSON: {error.msg}.") from error
    if (
        isinstance(document, dict)
        and len(document) == 1
        and all(isinstance(x, list) for x in document.values())
    ):
        document = [
            x if isinstance(x, dict) else {key: x} for key in document for x in document[key]
        ]
    if isinstance(document, list):
        document = [_as_record(name, x) for x in document]
    try:
        cells = pd.DataFrame(document, dtype=object)
    except ValueError as error:
        raise _shape_error(name) from error
    return _number_rows(
        name,
        list(cells.columns),
        len(cells),
        lambda max_rows: (cells.iloc[at : at + max_rows] for at in range(0, len(cells), max_rows)),
    )


def _open_json_lines(name: str, lines: Lines) -> TableStream:
    def records() -> Iterator[tuple[dict[str, Any], int]]:
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    yield _as_record(name, json.loads(line)), len(line)
            except json.JSONDecodeError as error:
                raise InputError(f"{name}, line {number} is not JSON: {error.msg}.") from error

    count, keys = 0, {}
    for record, _ in records():
        count += 1
        keys.update(record)

    def frames(max_rows: int) -> Iterator[pd.DataFrame]:
        for batch in batch_in_order(records(), max_rows, lambda x: x[1]):
            yield pd.DataFrame([record for record, _ in batch], columns=list(keys), dtype=object)

    return _number_rows(name, list(keys), count, frames)


def _as_record(name: str, value: object) -> dict[str, Any]:
    if not isinstance(value, str | dict):
        raise _shape_error(name)
    return {"text": value} if isinstance(value, str) else value


def _shape_error(name: str) -> InputError:
    return InputError(f"{name} is neither a list of records nor a set of columns.")


def _open_parquet(name: str) -> TableStream:
    from pyarrow import ArrowException, parquet

    @contextmanager
    def opened() -> Iterator[Any]:
        with Path(name).open("rb") as file:
            try:  # a page at a time, and not a row group, which may be the whole file
                yield parquet.ParquetFile(file, buffer_size=1 << 16, pre_buffer=False)
            except (ArrowException, OSError) as error:
                raise InputError(f"{name} cannot be read as Parquet: {error}") from error

    with opened() as file:
        columns, count = file.schema_arrow.names, file.metadata.num_rows
        size = sum(file.metadata.row_group(i).total_byte_size for i in range(file.num_row_groups))

    def frames(max_rows: int) -> Iterator[pd.DataFrame]:
        with opened() as file:
            for batch in file.iter_batches(
                min(max_rows, 1 + count * CHARACTERS_AT_ONCE // (size + 1))
            ):
                yield batch.to_pandas(types_mapper=pd.ArrowDtype, ignore_metadata=True)

    return _number_rows(name, columns, count, frames)


def _number_rows(
    name: str, columns: list[str], count: int, frames: Callable[[int], Iterator[pd.DataFrame]]
) -> TableStream:
    if not count or not columns:
        raise NoRowsError(f"{name} has no rows.")

    def numbered(max_rows: int) -> Iterator[pd.DataFrame]:
        first = 1
        for cells in frames(max_rows):
            yield cells.set_axis(range(first, first + len(cells)))
            first += len(cells)

    return TableStream(name, columns, count, numbered)
