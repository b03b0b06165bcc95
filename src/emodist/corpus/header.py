"""Rows of cells to a table: find the header under any title, and drop what holds nothing."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, zip_longest
from typing import Any

import pandas as pd

from emodist.batches import batch_in_order
from emodist.corpus.tables import NoRowsError, TableStream, as_string, normalise_name
from emodist.errors import InputError

_HEADER_WITHIN = 50  # rows

Row = list[Any]


def stream_from_rows(
    name: str, rows: Callable[[], Iterable[Row]], text_names: set[str]
) -> TableStream:
    one_column = all(len(row) <= 1 for row in rows())  # "" is then a row with an empty text

    def rows_after(last: int) -> Iterator[tuple[int, Row]]:
        numbered = islice(enumerate(rows(), 1), last, None)
        return (
            (n, row) for n, row in numbered if (one_column and row) or any(map(_is_filled, row))
        )

    if not (top := dict(islice(rows_after(0), _HEADER_WITHIN))):
        raise NoRowsError(f"{name} is empty.")
    at = _find_header(top)
    header, notes = [as_string(x) for x in top[at]], []
    if _is_data(header, text_names):
        header, at = [str(i + 1) for i in range(max(len(row) for _, row in rows_after(0)))], at - 1
        notes.append(f"{name} has no header, so its columns are called 1, 2 and so on.")

    count, unused = 0, {i for i, title in enumerate(header) if not title.strip()}
    for n, row in rows_after(at):
        count += 1
        if unused:
            unused -= _find_filled(row)
        if len(row) > len(header) and max(_find_filled(row)) >= len(header):
            raise InputError(
                f"{name}, row {n} has {len(row)} cells and the header has {len(header)}. "
                "A text with the separator in it needs quotation marks around it."
            )
    if not count:
        raise NoRowsError(f"{name} has a header and no rows.")
    used = [i for i in range(len(header)) if i not in unused]
    names = _deduplicate_names([header[i] for i in used])

    def frames(max_rows: int) -> Iterator[pd.DataFrame]:
        for batch in batch_in_order(
            rows_after(at), max_rows, lambda x: sum(map(len, map(str, x[1])))
        ):
            numbers, body = zip(*batch, strict=True)
            columns = list(zip_longest(header, *body, fillvalue=""))
            data = {title: list(columns[i][1:]) for title, i in zip(names, used, strict=True)}
            yield pd.DataFrame(data, list(numbers), dtype=object)

    return TableStream(name, names, count, frames, notes)


def _is_filled(cell: Any) -> bool:
    return bool(as_string(cell).strip())


def _find_filled(row: Row) -> set[int]:
    return {i for i, cell in enumerate(row) if _is_filled(cell)}


def _find_header(rows: dict[int, Row]) -> int:
    top = {n: _find_filled(row) | {0} for n, row in rows.items()}  # an index has no name
    fullest = max(map(len, top.values()))
    usually_filled = {
        i for i in set().union(*top.values()) if 2 * sum(i in x for x in top.values()) > len(top)
    }
    wide = [n for n, cells in top.items() if 2 * len(cells) > fullest]
    return next((n for n in wide if usually_filled <= top[n]), wide[0])


def _is_data(row: list[str], text_names: set[str]) -> bool:
    """A sentence beside a number, or on its own, is no header."""
    sentence = any(len(cell.split()) > 3 for cell in row)
    number = any(re.fullmatch(r"[\d.,\s]+", cell) and cell.strip() for cell in row)
    return (
        sentence and (number or len(row) == 1) and text_names.isdisjoint(map(normalise_name, row))
    )


def _deduplicate_names(titles: list[str]) -> list[str]:
    return [
        title if title not in titles[:i] else f"{title} ({titles[: i + 1].count(title)})"
        for i, title in enumerate(titles)
    ]
