"""A workbook's sheet as rows, with what a person sees in each cell."""

import re
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from io import BytesIO
from itertools import islice
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from emodist.corpus.grid import Row, stream_from_grid
from emodist.corpus.header import count_known_names
from emodist.corpus.layout import Layout
from emodist.corpus.source import Source
from emodist.corpus.tables import NoRowsError, TableStream, as_string, normalise_name, quote_names
from emodist.errors import AmbiguityError, InputError

_MAX_EMPTY_CELLS = 1 << 22  # calamine takes 32 bytes for each
_UNCOMPUTED = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^>]*?(/>|>[^<]*</f>)(<v ?/>|<v></v>)?</c>')

Sheet = dict[int, Row]  # by the row's number
Merge = tuple[int, int, int]  # the first and last row's numbers, and the first column from 0


def open_workbook(source: Source, layout: Layout) -> TableStream:
    name, data = source.name, source.read_bytes()
    try:
        with CalamineWorkbook.from_filelike(BytesIO(data)) as book:
            shown = {x.name: x.visible == SheetVisibleEnum.Visible for x in book.sheets_metadata}
            read = _make_exact_reader(data) or (lambda x: _read_sheet(book, x, source.suffix))
            wanted = [_find_sheet(name, shown, layout.sheet)] if layout.sheet else []
            sheets = {x: _fill_merged(*read(x)) for x in wanted or filter(shown.get, shown)}
    except (CalamineError, zipfile.error, zlib.error) as error:
        raise InputError(f"{name} cannot be read as a workbook: {error}") from error

    title = _choose_sheet(name, {x: rows for x, rows in sheets.items() if rows}, shown, layout)
    table = stream_from_grid(name, sheets[title].items, layout, ragged=True)
    if len(shown) > 1:
        table.layout = replace(table.layout, sheet=title)
        if not layout.sheet:
            others = quote_names(x for x in shown if x != title)
            table.notes.append(f"{name}: sheet {title!r} is read. For {others}, give --sheet.")
    return table


def _find_sheet(name: str, titles: Iterable[str], wanted: str) -> str:
    numbered = {str(number): title for number, title in enumerate(titles, 1)}
    if title := (numbered | {normalise_name(x): x for x in titles}).get(normalise_name(wanted)):
        return title
    raise InputError(f"{name} has no sheet {wanted!r}. Its sheets are {quote_names(titles)}.")


def _choose_sheet(
    name: str, sheets: dict[str, Sheet], titles: Iterable[str], layout: Layout
) -> str:
    """A sheet of instructions has one column and no header, beside a table that has both."""

    def has_header(sheet: Sheet) -> bool:
        top = ([as_string(x) for x in row] for row in islice(sheet.values(), 20))
        return any(count_known_names(row, layout) for row in top)

    if not sheets:
        raise NoRowsError(
            f"{name} has nothing on a visible sheet. Its sheets: {quote_names(titles)}."
        )
    tables = {x: rows for x, rows in sheets.items() if len(rows) > 1} or sheets
    if any(map(has_header, tables.values())):
        tables = {x: y for x, y in tables.items() if has_header(y) or max(map(len, y.values())) > 1}
    if len(tables) > 1:
        raise AmbiguityError(f"Which sheet of {name}? Name it with --sheet: {quote_names(tables)}.")
    return next(iter(tables))


def _read_sheet(book: CalamineWorkbook, title: str, suffix: str) -> tuple[Sheet, list[Merge]]:
    sheet = book.get_sheet_by_name(title, load_merged_cells=suffix != ".ods")
    rows: list[Row] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    ranges = (suffix != ".ods" and sheet.merged_cell_ranges) or []
    merges = [(top + 1, bottom + 1, left) for (top, left), (bottom, _) in ranges]
    return {n: list(map(_as_shown, row)) for n, row in enumerate(rows, 1)}, merges


def _make_exact_reader(data: bytes) -> Callable[[str], tuple[Sheet, list[Merge]]] | None:
    """openpyxl's, which is ten times slower, for the two kinds of workbook that calamine fails on.

    calamine allocates all the cells up to a stray one, and takes an uncomputed formula for empty.
    """
    with suppress(zipfile.error, KeyError), zipfile.ZipFile(BytesIO(data)) as archive:
        # A program that cannot compute formulas asks for this, and may store 0 meanwhile.
        stale = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
        parts = (archive.read(x) for x in archive.namelist() if x.startswith("xl/worksheets/"))
        if not any(_is_sparse(x) or (b"<f" in x and _has_uncomputed(x, stale)) for x in parts):
            return None
        from openpyxl import load_workbook

        with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it drops
            stored, typed = (load_workbook(BytesIO(data), data_only=x) for x in (True, False))

        def read(title: str) -> tuple[Sheet, list[Merge]]:
            sheet: Sheet = {}
            # The public iterators would make every cell up to the stray one.
            for (n, column), cell in sorted(getattr(stored[title], "_cells", {}).items()):
                value = cell.value
                if cell.data_type == "n" and (value is None or (stale and value == 0)):
                    value = typed[title].cell(n, column).value
                if value is not None:
                    row = sheet.setdefault(n, [])
                    row += [
                        *[""] * (column - 1 - len(row)),
                        _as_shown(getattr(value, "text", value)),
                    ]
            ranges = getattr(stored[title], "merged_cells", [])
            return sheet, [(x.min_row, x.max_row, x.min_col - 1) for x in ranges]

        return read
    return None


def _is_sparse(xml: bytes) -> bool:
    if not (corner := re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', xml[:4096])):
        return False
    width = sum((letter - 64) * 26**place for place, letter in enumerate(corner[1][::-1]))
    return width * int(corner[2]) > _MAX_EMPTY_CELLS + 10 * xml.count(b"<c ")


def _has_uncomputed(xml: bytes, stale: bool) -> bool:
    return (stale and b"</f><v>0</v>" in xml) or bool(_UNCOMPUTED.search(xml))


def _as_shown(cell: Any) -> Any:
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() else cell  # a workbook keeps 7 as 7.0
    return cell.value if isinstance(cell, CellError) else cell


def _fill_merged(sheet: Sheet, merges: list[Merge]) -> Sheet:
    """A cell that spans rows belongs to each of them that has anything else."""
    for top, bottom, column in merges:
        value = sheet.get(top, [])[column : column + 1]
        for n in range(top + 1, min(bottom, next(reversed(sheet), 0)) + 1):
            if value and any(cell != "" for cell in sheet.get(n, [])):
                sheet[n] += [""] * (column + 1 - len(sheet[n]))
                sheet[n][column] = value[0]
    return sheet
