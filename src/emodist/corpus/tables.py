"""A user's file as a table, with every cell as it was typed."""

import json
import re
import sys
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import Any

import pandas as pd

from emodist.corpus.delimited import decode, split_cells
from emodist.errors import InputError

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
JSON_LINES = (".jsonl", ".ndjson")
TEXT_NAMES = set(
    "text texts sentence sentences headline headlines title message comment tweet post review "
    "content body utterance response answer statement document texto texte testo текст".split()
)
FORMULA = re.compile(r"'*[=+\-@\t\r]")  # a spreadsheet would run such a cell, but for an apostrophe
_HEADER_WITHIN = 50  # rows


@dataclass
class Table:
    name: str
    cells: pd.DataFrame  # indexed by the row's number in the file
    notes: list[str] = field(default_factory=list)  # what the user should know of the reading

    def column(self, wanted: str) -> str:
        """The column of that name, whatever its case and spacing."""
        names = list(self.cells.columns)
        found = [x for x in names if x == wanted] or [x for x in names if tidy(x) == tidy(wanted)]
        if len(found) != 1:
            raise InputError(
                f"{self.name} has {'several columns' if found else 'no column'} called "
                f"{wanted!r}. Its columns are {', '.join(map(repr, names))}."
            )
        return found[0]

    def strings(self, column: str) -> list[str]:
        return [as_string(cell) for cell in self.cells[column].tolist()]


def tidy(name: str) -> str:
    return " ".join(name.lower().split())


def as_string(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    if pd.isna(cell):
        return ""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def read_table(source: str, encoding: str | None = None, text_column: str | None = None) -> Table:
    """`source` is a file, told by its extension, or `-` for standard input."""
    name, suffix = "standard input" if source == "-" else source, Path(source).suffix.lower()
    names = TEXT_NAMES | {tidy(text_column or "text")}
    if suffix == ".parquet":
        return _from_parquet(name)
    if suffix in WORKBOOKS:
        return _from_workbook(name, names)
    data = sys.stdin.buffer.read() if source == "-" else Path(source).read_bytes()
    text, used = decode(data, name, encoding)
    if not text.strip():
        raise InputError(f"{name} is empty.")
    if suffix == ".json" or suffix in JSON_LINES:
        table = _from_json(name, text, lines=suffix in JSON_LINES)
    else:
        table = _from_text(name, text, names, may_be_lines=suffix in ("", ".txt"))
    if not encoding and used.lower() not in ("ascii", "utf-8", "utf-8-sig"):
        table.notes.append(f"{name} is read as {used}. If its letters look wrong, give --encoding.")
    return table


def _from_text(name: str, text: str, text_names: set[str], may_be_lines: bool) -> Table:
    lines = re.split(r"\r\n|\r|\n", re.sub(r"(\r\n|\r|\n)\Z", "", text))
    titled = tidy(next(filter(str.strip, lines)).strip('"')) in text_names
    fields = (re.split(r"[,;\t|]", line) for line in lines[:5])
    headed = any(
        len(row) > 1 and any(tidy(x.strip('" ')) in text_names for x in row) for row in fields
    )
    if may_be_lines and not (titled or headed or all("\t" in line for line in lines[:5])):
        return Table(name, pd.DataFrame({"text": lines}, range(1, len(lines) + 1), dtype=object))
    rows = split_cells(text, name, one_column=titled and not headed)
    for row in rows:
        row[:] = [x[1:] if x[:1] == "'" and FORMULA.match(x) else x for x in row]
    return _from_rows(name, rows, text_names)


def _from_rows(name: str, rows: list[list[Any]], text_names: set[str]) -> Table:
    """Find the header under any title, and drop the rows and columns that hold nothing."""

    def filled(row: list[Any]) -> set[int]:
        return {i for i, cell in enumerate(row) if as_string(cell).strip()}

    # In a file of one column, "" is a row with an empty text.
    lone = max(map(len, rows), default=0) == 1
    kept = {n: row for n, row in enumerate(rows, 1) if (lone and row) or filled(row)}
    if not kept:
        raise InputError(f"{name} is empty.")
    top = {n: filled(kept[n]) | {0} for n in list(kept)[:_HEADER_WITHIN]}  # an index has no name
    fullest = max(map(len, top.values()))
    usual = {
        i for i in set().union(*top.values()) if 2 * sum(i in x for x in top.values()) > len(top)
    }
    wide = [n for n, cells in top.items() if 2 * len(cells) > fullest]
    at = next((n for n in wide if usual <= top[n]), wide[0])

    header, notes = [as_string(x) for x in kept[at]], []
    if _is_data(header, text_names):
        header, at = [str(i + 1) for i in range(max(map(len, kept.values())))], at - 1
        notes.append(f"{name} has no header, so its columns are called 1, 2 and so on.")
    body = {n: row for n, row in kept.items() if n > at}
    if not body:
        raise InputError(f"{name} has a header and no rows.")
    for n, row in body.items():
        if len(row) > len(header) and max(filled(row)) >= len(header):
            raise InputError(
                f"{name}, row {n} has {len(row)} cells and the header has {len(header)}. "
                "A text with the separator in it needs quotation marks around it."
            )
    columns = [
        (title, cells)
        for title, *cells in zip_longest(header, *body.values(), fillvalue="")
        if title.strip() or filled(cells)
    ]
    titles = [title for title, _ in columns]
    names = [
        title if title not in titles[:i] else f"{title} ({titles[: i + 1].count(title)})"
        for i, title in enumerate(titles)
    ]
    data = {title: cells for title, (_, cells) in zip(names, columns, strict=True)}
    return Table(name, pd.DataFrame(data, list(body), dtype=object), notes)


def _is_data(row: list[str], text_names: set[str]) -> bool:
    """A sentence beside a number, or on its own, is no header."""
    sentence = any(len(cell.split()) > 3 for cell in row)
    number = any(re.fullmatch(r"[\d.,\s]+", cell) and cell.strip() for cell in row)
    return sentence and (number or len(row) == 1) and text_names.isdisjoint(map(tidy, row))


def _from_workbook(name: str, text_names: set[str]) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with (
            Path(name).open("rb") as file,
            CalamineWorkbook.from_filelike(file) as book,
        ):
            found = (book.get_sheet_by_name(x, load_merged_cells=False) for x in book.sheet_names)
            sheets = {sheet.name: sheet.to_python(skip_empty_area=False) for sheet in found}
    except CalamineError as error:
        raise InputError(f"{name} cannot be read as a workbook: {error}") from error
    sizes = {title: sum(map(len, rows)) for title, rows in sheets.items()}
    largest = max(sizes, key=sizes.__getitem__)
    # A workbook keeps 7 as 7.0.
    rows = [
        [int(x) if isinstance(x, float) and x.is_integer() else x for x in row]
        for row in sheets[largest]
    ]
    table = _from_rows(name, rows, text_names)
    if sum(map(bool, sizes.values())) > 1:
        table.notes.append(f"{name} has several sheets; the largest, {largest!r}, is read.")
    return table


def _from_json(name: str, text: str, lines: bool) -> Table:
    parts = (
        [(n, x) for n, x in enumerate(text.split("\n"), 1) if x.strip()] if lines else [(1, text)]
    )
    records = []
    for number, part in parts:
        try:
            records.append(json.loads(part))
        except json.JSONDecodeError as error:
            if not lines and error.msg == "Extra data":  # JSON Lines under the shorter extension
                return _from_json(name, text, lines=True)
            line = number + error.lineno - 1
            raise InputError(f"{name}, line {line} is not JSON: {error.msg}.") from error
    found = records if lines else records[0]
    if (
        isinstance(found, dict)
        and len(found) == 1
        and all(isinstance(x, list) for x in found.values())
    ):
        found = [x if isinstance(x, dict) else {key: x} for key in found for x in found[key]]
    try:
        if isinstance(found, list):
            found = [{"text": x} if isinstance(x, str) else dict(x.items()) for x in found]
        cells = pd.DataFrame(found, dtype=object)
    except (AttributeError, ValueError) as error:
        raise InputError(f"{name} is neither a list of records nor a set of columns.") from error
    return _numbered(name, cells)


def _from_parquet(name: str) -> Table:
    from pyarrow import ArrowException, parquet

    try:
        with Path(name).open("rb") as file:
            arrow = parquet.read_table(file)
    except ArrowException as error:
        raise InputError(f"{name} cannot be read as Parquet: {error}") from error
    return _numbered(name, arrow.to_pandas(types_mapper=pd.ArrowDtype, ignore_metadata=True))


def _numbered(name: str, cells: pd.DataFrame) -> Table:
    if cells.empty:
        raise InputError(f"{name} has no rows.")
    return Table(name, cells.set_axis(range(1, len(cells) + 1)))
