"""CSV and its relatives, as people save them, to rows of cells."""

import csv
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice, product
from typing import Any

from emodist.batches import batches
from emodist.errors import InputError

csv.field_size_limit(1 << 30)

_SAMPLED_LINES, _SAMPLED_ROWS = 10_000, 200
_NO_SEPARATOR = "\x1f"


def split_cells(
    lines: Iterable[str], name: str, one_column: bool = False
) -> Callable[[], Iterator[list[str]]]:
    """Every row, blank ones too, under the separator and quoting that make the neatest table."""
    top = next(batches(lines, _SAMPLED_LINES, len))
    quotings: list[dict[str, Any]] = [{}, {"skipinitialspace": True}]
    styles = [{"delimiter": d} | q for d, q in product("\t;,|", quotings)]
    styles += [{"delimiter": "\t", "quoting": csv.QUOTE_NONE}]  # TSV often leaves quotes bare
    alone: dict[str, Any] = {"delimiter": _NO_SEPARATOR}
    ranked = sorted(styles, key=lambda style: _neatness(top, style), reverse=True)
    if one_column or _neatness(top, ranked[0]) < (0.5, 0):
        ranked = [alone, alone | {"quoting": csv.QUOTE_NONE}]

    fault = None
    for style in (x for x in ranked if x["delimiter"] == ranked[0]["delimiter"]):
        rows, read = partial(csv.reader, lines, strict=True, **style), 0
        try:
            for _ in rows():
                read += 1
            return rows
        except csv.Error as error:
            fault = fault or f"{name}, row {read + 1}: a quotation mark is out of place ({error})."
    raise InputError(fault)


def _neatness(lines: list[str], style: dict[str, Any]) -> tuple[float, int]:
    """The share of rows that have the commonest number of cells, if that is over 1."""
    rows = [row for row in islice(csv.reader(lines, **style), _SAMPLED_ROWS) if row]
    widths = [len(row) for row in rows]
    wide = Counter(width for width in widths if width > 1)
    if not wide:
        return 0, 0
    width, count = wide.most_common(1)[0]
    # Rows may leave out their last cells, if a row near the top has them all.
    widest = max(widths[:10])
    if widest == max(widths) and widths.index(widest) <= widths.index(width):
        first = widths.index(widest)
        if all(len(cell.split()) < 4 for cell in rows[first]) and first < max(1, len(rows) / 2):
            return max(count / len(rows), 0.75 if first == 0 else 0), widest
    return count / len(rows), width
