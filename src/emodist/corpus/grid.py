"""Rows of cells to a table: under their header, and with a reason for each that is left out."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import dropwhile, islice, zip_longest
from typing import Any

import pandas as pd

from emodist.batches import batch_in_order
from emodist.corpus.header import Header, Rows, find_header
from emodist.corpus.layout import NONE, Layout
from emodist.corpus.tables import HEADER, NoRowsError, TableStream, as_string, quote_names
from emodist.errors import InputError

_SAMPLED_ROWS = 100

Row = list[Any]
Grid = Callable[[], Iterable[tuple[int, Row]]]  # each row with its number in the file


def stream_from_grid(name: str, grid: Grid, layout: Layout, ragged: bool = False) -> TableStream:
    """In a `ragged` grid a row may be longer than the header, and not for a stray separator."""
    one_column = all(len(row) <= 1 for _, row in grid())  # "" is then a row with an empty text

    def rows_after(last: int) -> Iterator[tuple[int, Row]]:
        rows = dropwhile(lambda x: x[0] <= last, grid())
        return ((n, row) for n, row in rows if (one_column and row) or any(map(_is_filled, row)))

    sampled = _SAMPLED_ROWS + (layout.header if isinstance(layout.header, int) else 0)
    filled = (x for x in rows_after(0) if _find_filled(x[1]))
    if not (raw_top := dict(islice(filled, sampled))):
        raise NoRowsError(f"{name} is empty.")
    top = {n: [as_string(cell) for cell in row] for n, row in raw_top.items()}
    header = find_header(name, top, layout)
    last, titles = max(header.rows, default=0), header.names
    repeats = [raw_top[n] for n in header.rows if len(top[n]) > 1]  # in files joined end to end
    named = {i for i, title in enumerate(titles) if title.strip()}

    count, used, width, strays = 0, set(named), len(titles), Counter[frozenset[int]]()
    left_out = Counter({"above the header": sum(n < min(header.rows or [0]) for n in top)})
    left_out[HEADER] = len(header.rows)
    for n, row in rows_after(last):
        if row in repeats:
            left_out["repeating the header"] += 1
        elif len(row) <= len(named) == len(titles):
            count += 1
        elif titles and named.isdisjoint(cells := _find_filled(row)) and cells:
            strays[frozenset(cells)] += 1
        else:
            count += 1
            used |= _find_filled(row) if titles else set(range(len(row)))
            if titles and max(used) >= width and not ragged:
                raise InputError(
                    f"{name}, row {n} has {len(row)} cells and the header has {width}. "
                    "A text with the separator in it needs quotation marks around it."
                )
    for columns, rows in strays.items():
        outside = used.isdisjoint(columns)
        left_out["with nothing under the header"] += rows * outside
        count += rows * (not outside)
    if not count:
        raise NoRowsError(f"{name} has a header and no rows.")

    places = sorted(used)
    names = _deduplicate_names(
        [(titles[i] if i < width else "") if titles else str(i + 1) for i in places]
    )

    def frames(max_rows: int) -> Iterator[pd.DataFrame]:
        rows = (x for x in rows_after(last) if x[1] not in repeats)
        if strays:
            rows = (x for x in rows if not used.isdisjoint(_find_filled(x[1])))
        for batch in batch_in_order(rows, max_rows, lambda x: sum(map(len, map(str, x[1])))):
            numbers, body = zip(*batch, strict=True)
            columns = list(zip_longest([""] * (places[-1] + 1), *body, fillvalue=""))
            data = {title: list(columns[i][1:]) for title, i in zip(names, places, strict=True)}
            yield pd.DataFrame(data, list(numbers), dtype=object)

    descriptions = dict(enumerate(header.descriptions))
    return TableStream(
        name,
        names,
        count,
        frames,
        layout=replace(layout, header=last or NONE),
        notes=list(_announce(name, header, top)),
        left_out=+left_out,
        descriptions={
            x: y for x, i in zip(names, places, strict=True) if (y := descriptions.get(i))
        },
    )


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
