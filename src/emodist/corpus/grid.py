"""Rows of cells to a table: under their header, and with a reason for each that is left out."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice, tee, zip_longest
from typing import Any

import numpy as np
import pandas as pd

from emodist.batches import batch_in_order
from emodist.corpus.header import Header, Rows, find_header
from emodist.corpus.layout import NONE, Layout
from emodist.corpus.tables import (
    HEADER,
    PART_ROWS,
    NoRowsError,
    Table,
    TableStream,
    Watcher,
    as_string,
    quote_names,
)
from emodist.errors import InputError

_SAMPLED_ROWS = 100

Row = list[Any]
Grid = Callable[[], Iterable[tuple[int, Row]]]  # each row with its number in the file


def stream_from_grid(
    name: str, grid: Grid, layout: Layout, ragged: bool = False, watch: Watcher = None
) -> TableStream:
    """In a `ragged` grid a row may be longer than the header, and not for a stray separator."""
    sampled = _SAMPLED_ROWS + (layout.header if isinstance(layout.header, int) else 0)
    start, whole = tee(grid())
    if not (raw_top := dict(islice((x for x in start if _has_filled(x[1])), sampled))):
        raise NoRowsError(f"{name} is empty.")
    del start  # or every row would be kept for it
    top = {n: [as_string(cell) for cell in row] for n, row in raw_top.items()}
    header = find_header(name, top, layout)
    last, titles = max(header.rows, default=0), header.names
    repeats = [raw_top[n] for n in header.rows if len(top[n]) > 1]  # in files joined end to end
    named = {i for i, title in enumerate(titles) if title.strip()}

    used, width, strays = set(named), len(titles), Counter[frozenset[int]]()
    left_out = Counter({"above the header": sum(n < min(header.rows or [0]) for n in top)})
    left_out[HEADER] = len(header.rows)
    count, blanks, one_column = 0, 0, True  # in one column, "" is a row with an empty text

    def check_rows() -> Iterator[tuple[int, Row]]:
        nonlocal count, blanks, one_column
        for n, row in whole:
            one_column = one_column and len(row) <= 1
            if n <= last:
                continue
            if not _has_filled(row):
                blanks += bool(row)
                if row and one_column:
                    yield n, row
            elif row in repeats:
                left_out["repeating the header"] += 1
            elif len(row) <= len(named) == width:
                count += 1
                yield n, row
            elif titles and named.isdisjoint(filled := _find_filled(row)):
                strays[frozenset(filled)] += 1
            else:
                count += 1
                used.update(_find_filled(row) if titles else range(len(row)))
                if titles and max(used) >= width and not ragged:
                    raise InputError(
                        f"{name}, row {n} has {len(row)} cells and the header has {width}. "
                        "A text with the separator in it needs quotation marks around it."
                    )
                yield n, row

    def name_columns() -> dict[str, int]:
        places = sorted(used)
        names = [(titles[i] if i < width else "") if titles else str(i + 1) for i in places]
        return dict(zip(_deduplicate_names(names), places, strict=True))

    def describe_columns() -> dict[str, str]:
        descriptions = dict(enumerate(header.descriptions))
        return {x: y for x, i in name_columns().items() if (y := descriptions.get(i))}

    for batch in batch_in_order(check_rows(), PART_ROWS, _count_characters):
        if watch and used:
            cells = _tabulate(batch, name_columns())
            watch(Table(name, cells, layout=layout, descriptions=describe_columns()))
    count += blanks * one_column
    for columns, rows in strays.items():
        outside = used.isdisjoint(columns)
        left_out["with nothing under the header"] += rows * outside
        count += rows * (not outside)
    if not count:
        raise NoRowsError(f"{name} has a header and no rows.")

    def frames(max_rows: int) -> Iterator[pd.DataFrame]:
        rows = (
            (n, row)
            for n, row in grid()
            if n > last and (_has_filled(row) or (one_column and row)) and row not in repeats
        )
        if strays:
            rows = (x for x in rows if not used.isdisjoint(_find_filled(x[1])))
        for batch in batch_in_order(rows, max_rows, _count_characters):
            yield _tabulate(batch, name_columns())

    return TableStream(
        name,
        list(name_columns()),
        count,
        frames,
        layout=replace(layout, header=last or NONE),
        notes=list(_announce(name, header, top)),
        left_out=+left_out,
        descriptions=describe_columns(),
    )


def _tabulate(rows: list[tuple[int, Row]], places: dict[str, int]) -> pd.DataFrame:
    numbers, body = zip(*rows, strict=True)
    columns = list(zip_longest([""] * (max(places.values()) + 1), *body, fillvalue=""))
    data = {title: np.fromiter(columns[i][1:], object) for title, i in places.items()}
    return pd.DataFrame(data, np.array(numbers), dtype=object)


def _count_characters(numbered: tuple[int, Row]) -> int:
    try:
        return len("".join(numbered[1]))
    except TypeError:  # a workbook's cells need not be strings
        return len(str(numbered[1]))


def _announce(name: str, header: Header, top: Rows) -> Iterator[str]:
    """No row that may have a text is taken for anything else without a word."""
    if not header.rows:
        advice = "" if header.certain else " If it has one, give --header 1."
        yield f"{name} has no header, so its columns are called 1, 2 and so on.{advice}"
        return
    first, last = header.rows[0], header.rows[-1]
    above = [" ".join(filter(str.strip, row)) for n, row in top.items() if n < first]
    if above or not header.certain:
        rows = f"row {first}" if first == last else f"rows {first} to {last}"
        titles = f" Above it, and left out: {quote_names(above, 3)}." * bool(above)
        yield (
            f"{name}: the header is {rows} ({quote_names(filter(str.strip, header.names), 3)})."
            f"{titles} If that is wrong, give --header with its last row, or --header none."
        )


def _is_filled(cell: Any) -> bool:
    return bool(as_string(cell).strip())


def _has_filled(row: Row) -> bool:
    is_first = row and type(row[0]) is str and row[0].strip()  # the usual case, quickly
    return bool(is_first) or any(map(_is_filled, row))


def _find_filled(row: Row) -> set[int]:
    return {i for i, cell in enumerate(row) if _is_filled(cell)}


def _deduplicate_names(titles: list[str]) -> list[str]:
    names: dict[str, None] = {}
    copies: Counter[str] = Counter()
    for title in titles:
        name = title
        while name in names:
            copies[title] += 1
            name = f"{title} ({copies[title] + 1})"
        names[name] = None
    return list(names)
