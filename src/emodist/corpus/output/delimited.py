"""CSV and TSV as Python's `csv` writes them, but a column at a time, which is far faster."""

import re
from typing import Any, TextIO

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from emodist.corpus.output.cells import Parts, list_values, to_text
from emodist.corpus.tables import FORMULA

_NUMBER = re.compile(r"[+-](\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?%?")
_TEXT = pa.large_string()


def write_delimited(parts: Parts, file: TextIO, separator: str, raw: bool) -> None:
    """`raw` leaves out the apostrophe before a text that a spreadsheet would run as a formula."""

    def write(columns: list[pd.Series]) -> None:
        fields = [_format_column(column, separator, raw) for column in columns]
        lines = compute.binary_join_element_wise(*fields, pa.scalar(separator, _TEXT))
        file.writelines((line or '""') + "\r\n" for line in lines.to_pylist())

    for number, part in enumerate(parts):
        if not number:
            write([pd.Series([to_text(name)], dtype=object) for name in part.columns])
        write([column for _, column in part.items()])


def _format_column(column: pd.Series, separator: str, raw: bool) -> Any:
    if column.dtype == np.float64:
        return _format_floats(column.to_numpy())
    values = list_values(column)
    texts = [
        x if type(x) is str and x[:1].isalnum() and x.isascii() else _format_value(x, raw)
        for x in values
    ]
    plain, quote = pa.array(texts, _TEXT), pa.scalar('"', _TEXT)
    doubled = compute.replace_substring(plain, '"', '""')
    quoted = compute.binary_join_element_wise(quote, doubled, quote, pa.scalar("", _TEXT))
    needs_quotes = compute.match_substring_regex(plain, f'[{separator}"\r\n]')
    return compute.if_else(needs_quotes, quoted, plain)


def _format_value(value: Any, raw: bool) -> str:
    if type(value) in (float, int):
        return repr(value)
    text = to_text(value)
    return text if raw or not FORMULA.match(text) or _NUMBER.fullmatch(text) else f"'{text}"


def _format_floats(values: np.ndarray) -> Any:
    """As `repr` does. Arrow differs from it for whole numbers, and those with an exponent."""
    is_odd = (values == values.round()) | (abs(values) < 1e-4) | (abs(values) >= 1e9)
    distinct, which = np.unique(values[is_odd].view(np.int64), return_inverse=True)  # -0.0 too
    odd = pa.array(map(repr, distinct.view(float).tolist()), _TEXT).take(which)
    texts = pa.array(values, from_pandas=True).cast(_TEXT).fill_null("")
    return compute.replace_with_mask(texts, pa.array(is_odd), odd)
