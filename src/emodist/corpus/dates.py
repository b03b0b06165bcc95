"""Dates as people and programs write them, and the periods that they fall in.

A time of day and its zone are ignored: a text belongs to the date that is written beside it.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import lru_cache

from dateutil import parser

from emodist.corpus.cells import is_answer
from emodist.corpus.tables import Table, TableStream
from emodist.errors import AmbiguityError, InputError

_NAMES = {"day": "%Y-%m-%d", "week": "%G-W%V", "month": "%Y-%m", "year": "%Y"}
_NEEDS = {"day": 3, "week": 3, "month": 2, "year": 1}  # of a year, a month and a day
_CLOCK = re.compile(
    r"(?:^|(?<=\d)T|,? (?:at )?)\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[aApP]\.?[mM]\b\.?)?"
    r" ?(?:Z|UTC|(?!OCT)[A-Z]{2,3}T)?(?:[+-]\d\d?(?::?\d\d)?)?(?: \(.*\))?"
)
_THREE_NUMBERS = re.compile(r"(?<![\d./-])(\d\d?)([./ -]) ?\d\d?\2 ?(\d{4}|\d\d)(?![\d/-])")
_UNIX_TIME = re.compile(r"(\d{9,10})(\d{3}){0,3}(\.\d+)?")  # seconds, down to nanoseconds
_SPREADSHEET_DAY = re.compile(r"([2-6]\d{4})([.,]\d+)?")  # a date that has lost its format
_MONTH = re.compile(r"(\d{4})[./-](\d\d?)|(\d\d?)[./-](\d{4})")
_EARLIEST_YEAR = 1000


def find_date_order(source: TableStream, column: str) -> str | None:
    """`dmy`, `mdy` or `ymd`: the one that fits all the dates like 03/04/21, if there are any."""
    readings: dict[str, dict[str, date | None]] = {}
    for part in source.read_parts():
        for cell in set(_list_dates(part, column)) - readings.keys():
            if match := _THREE_NUMBERS.search(cell):
                orders = ["dmy", "mdy"] + ["ymd"] * (match[2] == "-" and len(match[0]) == 8)
                readings[cell] = {order: _parse_numbers(match[0], order) for order in orders}
    # One that no order fits is left to `read_periods`, which can say where it stands.
    readings = {cell: dates for cell, dates in sorted(readings.items()) if any(dates.values())}
    if not readings:
        return None
    fitting = [x for x in ("dmy", "mdy", "ymd") if all(y.get(x) for y in readings.values())]
    if not fitting:
        first, second = (
            next(cell for cell, dates in readings.items() if not dates[x]) for x in ("mdy", "dmy")
        )
        raise InputError(
            f"{source.name}: {column!r} has dates in different orders, such as {first!r} and "
            f"{second!r}. Write them all one way, such as 2024-03-25."
        )
    for cell, dates in readings.items():
        if len({dates[order] for order in fitting}) > 1:
            choices = (f"--dates {x} for {dates[x]:%d %B %Y}" for x in fitting)
            raise AmbiguityError(
                f"{source.name}: which day is {cell!r} in {column!r}? Give {', or '.join(choices)}."
            )
    return fitting[0]


def read_periods(table: Table, column: str, every: str, order: str | None) -> list[date | None]:
    """The first day of each row's period, or None where it has no date. Weeks start on Monday."""
    cells, periods = list(_list_dates(table, column)), dict[str, date | None]()
    for cell in dict.fromkeys(cells):
        parts = _parse(cell, order)
        if is_answer(cell) and len(parts) < _NEEDS[every]:
            fault = f"does not say which {every} it is" if parts else "is not a date"
            row = cells.index(cell)
            raise InputError(
                f"{table.locate(row, column)}: {table.get_strings(column)[row]!r} {fault}"
                + f" in the order {order}" * bool(order and _THREE_NUMBERS.search(cell))
                + ". Write it like 2024-03-25, or leave it empty."
            )
        periods[cell] = _find_start(parts, every) if parts else None
    return [periods[cell] for cell in cells]


def name_period(start: date, every: str) -> str:
    return start.strftime(_NAMES[every])


def _list_dates(table: Table, column: str) -> Iterator[str]:
    """Without their times, a million cells have only some thousand values to parse."""
    return (_CLOCK.sub(" ", cell).strip() for cell in table.get_strings(column))


def _find_start(parts: tuple[int, ...], every: str) -> date:
    day = date(*(*parts[: _NEEDS[every]], 1, 1)[:3])
    return day - timedelta(day.weekday() if every == "week" else 0)


@lru_cache(1 << 16)
def _parse(cell: str, order: str | None) -> tuple[int, ...]:
    """The year, month and day, as far as the cell has them."""
    with suppress(ValueError, OverflowError):
        day: date | None
        if match := _UNIX_TIME.fullmatch(cell):
            day = date(1970, 1, 1) + timedelta(seconds=int(match[1]))
        elif match := _SPREADSHEET_DAY.fullmatch(cell):
            day = date(1899, 12, 30) + timedelta(int(match[1]))
        elif match := _THREE_NUMBERS.search(cell):
            day = _parse_numbers(match[0], order or "mdy")
        elif match := _MONTH.fullmatch(cell):
            day = date(int(match[1] or match[4]), int(match[2] or match[3]), 1)
            return day.year, day.month
        else:
            return _parse_words(cell)
        return (day.year, day.month, day.day) if day else ()
    return ()


def _parse_numbers(cell: str, order: str) -> date | None:
    """Strictly: dateutil would swap a day and a month to make them fit."""
    numbers = re.findall(r"\d+", cell)
    pattern = " ".join(f"%{x}" for x in order).replace("y", "Y" if len(numbers[2]) == 4 else "y")
    with suppress(ValueError):
        return datetime.strptime(" ".join(numbers), pattern).date()
    return None


def _parse_words(cell: str) -> tuple[int, ...]:
    """What the cell lacks comes from a default, and so differs between two of them."""
    if re.fullmatch(r"\d{1,3}|\d{5,7}|\d+[.,]\d+", cell):  # a wave's number, say
        return ()
    one, other = (
        parser.parse(cell, default=datetime(2000 + 4 * n, 1 + 2 * n, 1 + n), ignoretz=True)
        for n in range(2)
    )
    if one.year != other.year or one.year < _EARLIEST_YEAR:
        return ()
    known = 1 if one.month != other.month else 2 if one.day != other.day else 3
    return (one.year, one.month, one.day)[:known]
