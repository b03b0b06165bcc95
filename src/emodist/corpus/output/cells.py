"""A table's cells as Python's own values, and as text for the formats that cannot hold them."""

import json
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from emodist.corpus.surrogates import replace_surrogates
from emodist.corpus.tables import as_string, list_cells
from emodist.errors import InputError

Parts = Iterable[pd.DataFrame]  # the rows of one table, in order
_PLAIN = {str, int, float, bool}


def list_values(column: pd.Series) -> list[Any]:
    """None for a missing value."""
    if str(column.dtype) == "time64[ns][pyarrow]":  # Python's times end at microseconds
        return _format_in_arrow(column)
    try:
        values = list_cells(column)
    except (OverflowError, ValueError):  # and its dates at the year 9999
        return _format_in_arrow(column)
    # NaN is the one value that is not equal to itself.
    return [(x if x == x else None) if type(x) in _PLAIN else _to_builtin(x) for x in values]


def iterate_rows(parts: Parts) -> Iterator[Sequence[Any]]:
    """The header, and then the rest."""
    for number, part in enumerate(parts):
        if not number:
            yield [*map(to_text, part.columns)]
        yield from zip(*(list_values(column) for _, column in part.items()), strict=True)


def iterate_texts(table: pd.DataFrame) -> Iterator[str]:
    """The header, and the cells that may be more than a number."""
    yield from map(to_text, table.columns)
    for _, column in table.select_dtypes(exclude="number").items():
        yield from map(to_text, list_values(column))


def to_text(value: Any) -> str:
    """Bytes are the text that they spell in UTF-8, or else Base64. What is nested is JSON."""
    if isinstance(value, str):
        return replace_surrogates(value)
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:
            return b64encode(value).decode()
    if isinstance(value, list | tuple | dict):
        return to_json(value)
    return as_string(value)


def to_json(value: Any) -> str:
    """JSON has no NaN, which becomes null, and no infinity, which becomes a string."""
    try:
        try:
            text = _encode_strictly(value)
        except ValueError:
            loose = json.dumps(value, default=_stand_in)
            constants = {"NaN": None, "Infinity": "Infinity", "-Infinity": "-Infinity"}
            text = _encode_strictly(json.loads(loose, parse_constant=constants.get))
    except RecursionError:
        raise InputError("A value is nested too deeply to be written.") from None
    return replace_surrogates(text)


def _to_builtin(value: Any) -> Any:
    if isinstance(value, np.datetime64 | np.timedelta64):  # `tolist` may give a bare count
        value = pd.Timestamp(value) if isinstance(value, np.datetime64) else pd.Timedelta(value)
    elif isinstance(value, np.ndarray) and value.dtype.kind in "mM":
        return [*map(_to_builtin, value)]
    elif isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    missing = value is pd.NA or value is pd.NaT
    return None if missing or (isinstance(value, float | Decimal) and value != value) else value


def _stand_in(value: Any) -> Any:
    """For a value that JSON has no type for."""
    value = _to_builtin(value)
    return value if value is None or type(value) in {*_PLAIN, list} else to_text(value)


def _format_in_arrow(column: pd.Series) -> list[str | None]:
    import pyarrow as pa

    try:
        return pa.array(column).cast(pa.string()).to_pylist()
    except pa.ArrowException as error:
        raise InputError(f"Only Parquet can hold the column {column.name!r}: {error}") from error


_encode_strictly = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=_stand_in).encode
