"""Open a file in any of the formats. Text, JSON Lines and Parquet are never held in memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from io import BytesIO
from typing import Any

import pandas as pd

from emodist.batches import CHARACTERS_AT_ONCE, batch_in_order
from emodist.corpus.cells import is_mostly, names_emotions
from emodist.corpus.delimited import find_separator, open_delimited
from emodist.corpus.header import count_known_names
from emodist.corpus.layout import NONE, Layout
from emodist.corpus.names import is_label_name
from emodist.corpus.nested import decode_cell
from emodist.corpus.records import open_json, open_json_lines
from emodist.corpus.selection import select_rows
from emodist.corpus.source import Lines, Source
from emodist.corpus.tables import (
    JSON_LINES,
    PART_ROWS,
    WORKBOOKS,
    NoRowsError,
    Table,
    TableStream,
    Watcher,
    number_rows,
    stream_from_frame,
)
from emodist.errors import InputError

WITH_SHEETS = (*WORKBOOKS, ".json")
_STATISTICS = (".sav", ".zsav", ".dta")


def read_table(location: str, layout: Layout | None = None) -> Table:
    return open_table(location, layout).read_all()


def open_table(location: str, layout: Layout | None = None, watch: Watcher = None) -> TableStream:
    """`location` is a file, told by its extension, or `-` for standard input."""
    source, layout = Source(location), layout or Layout()
    if layout.sheet and source.suffix not in WITH_SHEETS:
        raise InputError(f"--sheet is for a workbook, and {source.name} is none.")
    with _requiring_no_change(source):
        table = _open_source(source, layout, None if layout.where else watch)
    table.layout, read_frames = table.layout.fill_from(layout), table.frames

    def frames(max_rows: int) -> Iterator[pd.DataFrame]:
        with _requiring_no_change(source):
            for cells in read_frames(max_rows):
                source.require_unchanged()
                yield cells

    return select_rows(replace(table, frames=frames), layout.where or [], watch)


@contextmanager
def _requiring_no_change(source: Source) -> Iterator[None]:
    try:
        yield
    except Exception:
        source.require_unchanged()  # which would be the cause
        raise
    source.require_unchanged()


def _open_source(source: Source, layout: Layout, watch: Watcher) -> TableStream:
    if source.suffix == ".parquet":
        return _open_parquet(source)
    if source.suffix in _STATISTICS:
        return _open_statistics(source, layout)
    if source.suffix in WORKBOOKS:
        from emodist.corpus.workbooks import open_workbook

        return open_workbook(source, layout)

    lines, may_be_lines = Lines(source, layout.encoding), source.suffix in ("", ".txt")
    if not (first := next(filter(None, map(str.strip, lines)), "")):
        raise NoRowsError(f"{source.name} is empty.")
    if source.suffix == ".json" or (source.suffix in JSON_LINES and first[0] == "["):
        table = open_json(source.name, lines, layout)
    elif source.suffix in JSON_LINES or (
        first.startswith('{"') and not layout.separator and isinstance(decode_cell(first), dict)
    ):
        table = open_json_lines(source.name, lines, layout, watch)
    else:
        separator = layout.separator or find_separator(lines, layout, may_be_lines)
        layout = replace(layout, separator=separator)
        titled = layout.header != NONE and (
            layout.header or count_known_names([first.strip('"')], layout)
        )
        if may_be_lines and separator == NONE and not titled:
            table = _open_lines(source.name, lines, layout, watch)
        else:
            table = open_delimited(source.name, lines, layout, watch)
    table.notes[:0] = lines.describe()
    return table


def _open_lines(name: str, lines: Lines, layout: Layout, watch: Watcher) -> TableStream:
    def frames(max_rows: int) -> Iterator[pd.DataFrame]:
        for batch in batch_in_order((line.rstrip("\r\n") for line in lines), max_rows, len):
            yield pd.DataFrame({"text": batch}, dtype=object)

    count = 0
    for cells in frames(PART_ROWS):
        count += len(cells)
        if watch:
            watch(Table(name, cells, layout=layout))
    return number_rows(name, ["text"], count, frames)


def _open_parquet(source: Source) -> TableStream:
    from pyarrow import ArrowException, parquet

    @contextmanager
    def opened() -> Iterator[Any]:
        with source.open() as file:
            try:  # a page at a time, and not a row group, which may be the whole file
                seekable = BytesIO(file.read()) if source.packing else file
                yield parquet.ParquetFile(seekable, buffer_size=1 << 16, pre_buffer=False)
            except (ArrowException, OSError, ValueError) as error:
                raise InputError(f"{source.name} cannot be read as Parquet: {error}") from error

    with opened() as file:
        columns, count = file.schema_arrow.names, file.metadata.num_rows
        size = sum(file.metadata.row_group(i).total_byte_size for i in range(file.num_row_groups))

    def frames(max_rows: int) -> Iterator[pd.DataFrame]:
        with opened() as file:
            for batch in file.iter_batches(
                min(max_rows, 1 + count * CHARACTERS_AT_ONCE // (size + 1))
            ):
                yield batch.to_pandas(types_mapper=pd.ArrowDtype, ignore_metadata=True)

    return number_rows(source.name, columns, count, frames)


def _open_statistics(source: Source, layout: Layout) -> TableStream:
    """SPSS or Stata. The values that the file declares missing come as empty cells."""
    import pyreadstat

    read: Any = pyreadstat.read_dta if source.suffix == ".dta" else pyreadstat.read_sav
    try:
        cells, about = read(BytesIO(source.read_bytes()), encoding=layout.encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise InputError(f"{source.name} cannot be read as SPSS or Stata: {error}") from error
    for column, words in about.variable_value_labels.items():
        # A category's number means nothing without its name. A scale's number is the score.
        if is_label_name(column) or is_mostly(map(names_emotions, words.values())):
            cells[column] = cells[column].astype(object).replace(words)
    table = stream_from_frame(source.name, cells.convert_dtypes())
    table.descriptions = {x: words for x, words in about.column_names_to_labels.items() if words}
    table.marks_missing = True
    return table
