"""Parquet. A column that no one type holds without loss goes in as text."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime, time
from io import BytesIO
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import compute, parquet

from emodist.corpus.output.cells import Parts, list_values, to_text
from emodist.corpus.surrogates import replace_surrogates
from emodist.errors import InputError

_MAX_DEPTH = 30  # readers refuse a schema much deeper
_EXACT_IN_FLOAT = 2**53
# Arrow would take most other mixtures too, but make 1.0 of True, or a date of a date and time.
_COMPATIBLE = {int, float}, {int, "large int"}
_BOUNDED = pa.types.is_integer, pa.types.is_decimal, pa.types.is_timestamp
_REFUSALS = pa.ArrowException, OSError, OverflowError, TypeError, ValueError


def write_parquet(parts: Parts, columns: Mapping[Any, "ColumnType"], target: Path) -> None:
    schema = pa.schema([(to_text(name), column.settle()) for name, column in columns.items()])
    with target.open("wb") as file, parquet.ParquetWriter(file, schema) as writer:
        for part in parts:
            arrays = [column.convert(part[name]) for name, column in columns.items()]
            writer.write_table(pa.table(arrays, schema=schema))


class ColumnType:
    """It is worked out from all its parts before the first is written."""

    def __init__(self) -> None:
        self._type: Any = pa.null()  # None: text
        self._kinds: dict[tuple[Any, ...], set[Any]] = defaultdict(set)  # at each place in a value
        self._extremes: list[Any] = []  # of each part: another file may give it another type

    def observe(self, values: pd.Series) -> None:
        if self._type is None:
            return
        try:
            if values.dtype == object:
                self._note_kinds(list_values(values), ())
            array = _to_arrow(values)
            if any(is_kind(array.type) for is_kind in _BOUNDED):
                self._extremes.append(pa.array(compute.min_max(array).values(), array.type))
            schemas = [pa.schema({"x": x}) for x in (self._type, array.type)]
            self._type = pa.unify_schemas(schemas, promote_options="permissive")[0].type
        except _REFUSALS:
            self._type = None

    def settle(self) -> Any:
        if self._type is not None and not self._is_lossless():
            self._type = None
        return pa.string() if self._type is None else self._type

    def convert(self, values: pd.Series) -> Any:
        if self._type is None:
            return pa.array([x if x is None else to_text(x) for x in list_values(values)], "string")
        try:
            return _to_arrow(values).cast(self._type)
        except pa.ArrowException as error:
            raise InputError(
                f"The column {values.name!r} has types in different files that Parquet cannot "
                f"hold together: {error}. Give -o a folder, or write CSV."
            ) from error

    def _is_lossless(self) -> bool:
        try:
            # Arrow has types that Parquet has not, such as an object without keys.
            parquet.write_table(pa.schema({"x": self._type}).empty_table(), BytesIO())
            return all(x.cast(self._type).cast(x.type).equals(x) for x in self._extremes)
        except _REFUSALS:
            return False

    def _note_kinds(self, values: list[Any], place: tuple[Any, ...]) -> None:
        kinds = self._kinds[place]
        kinds.update(str if type(x) is str else _classify(x) for x in values if x is not None)
        is_mixed = len(kinds) > 1 and not any(kinds <= x for x in _COMPATIBLE)
        if is_mixed or "inexact" in kinds or len(place) > _MAX_DEPTH:
            raise ValueError("no one type holds these values")
        inner = defaultdict(list)
        for value in values if kinds & {list, tuple, dict} else []:
            if isinstance(value, dict):
                for key, item in value.items():
                    inner[key].append(item)
            elif value is not None:
                inner[None].extend(value)
        for key, items in inner.items():
            self._note_kinds(items, (*place, key))


def _classify(value: Any) -> Any:
    if isinstance(value, datetime | time):
        # Arrow reads no nanoseconds from an object, and has no time of day with a zone.
        if getattr(value, "nanosecond", 0) or (isinstance(value, time) and value.tzinfo):
            return "inexact"
        return isinstance(value, time), value.tzinfo
    return "large int" if type(value) is int and abs(value) > _EXACT_IN_FLOAT else type(value)


def _to_arrow(values: pd.Series) -> Any:
    if values.dtype != object and getattr(values.dtype, "storage", None) != "python":
        return pa.array(values, from_pandas=True)
    return pa.array([replace_surrogates(x) if type(x) is str else x for x in list_values(values)])
