"""Excel's format. A value that it would change goes in as text."""

import math
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

import pandas as pd

from emodist.corpus.output.cells import Parts, iterate_rows, iterate_texts, to_text
from emodist.errors import InputError
from emodist.files import reserve_scratch

_ROWS, _COLUMNS, _CHARACTERS, _DIGITS = 1_048_575, 16_384, 32_767, 15
# Excel has no earlier years, and takes 1900 for a leap year, which other programs do not.
_FIRST_DAY = date(1900, 3, 1).toordinal()
_NUMBER_FORMATS = {
    datetime: "yyyy-mm-dd hh:mm:ss",  # first, since it is a date too
    date: "yyyy-mm-dd",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
}
_ADVICE = "Write CSV or Parquet."

Prepare = Callable[[Any, Any], None]  # from XlsxWriter's workbook, and its empty first sheet


def require_room(part: pd.DataFrame, rows: int, columns: int) -> None:
    """For a `part` of a table that has at least so many rows and columns."""
    if rows > _ROWS:
        raise InputError(f"A workbook holds {_ROWS:,} rows. {_ADVICE}")
    if columns > _COLUMNS:
        raise InputError(
            f"A workbook holds {_COLUMNS:,} columns, and this output has {columns:,}. {_ADVICE}"
        )
    for text in iterate_texts(part):
        if len(text.encode("utf-16-le")) > 2 * _CHARACTERS:  # an emoji counts twice
            raise InputError(
                f"The text that starts {text[:40]!r} is too long for a workbook. {_ADVICE}"
            )


def write_workbook(parts: Parts, target: Path, prepare: Prepare | None = None) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    with reserve_scratch(target) as scratch:
        scratch.mkdir()
        book = Workbook(target, {"constant_memory": True, "use_zip64": True, "tmpdir": scratch})
        formats = {kind: book.add_format({"num_format": x}) for kind, x in _NUMBER_FORMATS.items()}
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        if prepare:
            prepare(book, sheet)
        for r, row in enumerate(iterate_rows(parts)):
            for c, value in enumerate(row):
                if _is_exact_number(value):
                    sheet.write(r, c, value)
                elif _is_exact_time(value):
                    kind = next(x for x in formats if isinstance(value, x))
                    sheet.write_datetime(r, c, value, formats[kind])
                elif (text := to_text(value)).startswith("<r>"):  # or it goes in as raw XML
                    sheet.write_rich_string(r, c, "<", "r", text[2:])
                elif text:
                    sheet.write_string(r, c, text)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError


def _is_exact_number(value: Any) -> bool:
    """Excel keeps 15 digits. A float's fraction may lose the rest, which are rounding error."""
    if isinstance(value, float | int) and abs(value) < 10**_DIGITS:
        return True
    if isinstance(value, float | Decimal) and math.isfinite(value):
        return type(value)(f"{float(value):.{_DIGITS}g}") == value
    return False


def _is_exact_time(value: Any) -> bool:
    """Excel has no time zone, no negative duration, and nothing finer than a millisecond."""
    if isinstance(value, timedelta):
        return timedelta(0) <= value < timedelta(10_000) and not value % timedelta(milliseconds=1)
    if isinstance(value, date) and value.toordinal() < _FIRST_DAY:
        return False
    if isinstance(value, datetime | time):
        return not (value.tzinfo or value.microsecond % 1000 or getattr(value, "nanosecond", 0))
    return isinstance(value, date)
