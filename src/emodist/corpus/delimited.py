"""CSV and its relatives, as people save them, to rows of cells."""

import csv
import io
from collections import Counter
from itertools import islice, product
from typing import Any

import chardet

from emodist.errors import InputError

csv.field_size_limit(1 << 30)

# The other Latin code pages would win by chance on a short file, and turn naïve into naďve.
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 cp1252 cp1251 cp1253 cp932 cp949 gb18030".split()
_SAMPLED_ROWS = 200
_NO_SEPARATOR = "\x1f"


def decode(data: bytes, name: str, encoding: str | None) -> tuple[str, str]:
    """The text, and the encoding that it was read in."""
    if not encoding:
        guess = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) or 1)
        encoding = guess["encoding"]
    if not encoding:
        raise InputError(f"{name} is not text. If it is, give its --encoding.")
    try:
        return data.decode(encoding).removeprefix("\ufeff"), encoding
    except (LookupError, UnicodeError) as error:
        raise InputError(
            f"{name} cannot be read as {encoding} ({error}). Give its --encoding."
        ) from error


def split_cells(text: str, name: str, one_column: bool = False) -> list[list[str]]:
    """Every row, blank ones too, under the separator and quoting that make the neatest table."""
    quotings: list[dict[str, Any]] = [{}, {"skipinitialspace": True}]
    styles = [{"delimiter": d} | q for d, q in product("\t;,|", quotings)]
    styles += [{"delimiter": "\t", "quoting": csv.QUOTE_NONE}]  # TSV often leaves quotes bare
    alone: dict[str, Any] = {"delimiter": _NO_SEPARATOR}
    ranked = sorted(styles, key=lambda style: _neatness(text, style), reverse=True)
    if one_column or _neatness(text, ranked[0]) < (0.5, 0):
        ranked = [alone, alone | {"quoting": csv.QUOTE_NONE}]

    fault = None
    for style in (x for x in ranked if x["delimiter"] == ranked[0]["delimiter"]):
        rows: list[list[str]] = []
        try:
            rows.extend(csv.reader(io.StringIO(text, newline=""), strict=True, **style))
            return rows
        except csv.Error as error:
            fault = (
                fault or f"{name}, row {len(rows) + 1}: a quotation mark is out of place ({error})."
            )
    raise InputError(fault)


def _neatness(text: str, style: dict[str, Any]) -> tuple[float, int]:
    """The share of rows that have the commonest number of cells, if that is over 1."""
    reader = csv.reader(io.StringIO(text[: 1 << 20], newline=""), **style)
    rows = [row for row in islice(reader, _SAMPLED_ROWS) if row]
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
