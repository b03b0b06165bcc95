"""JSON and JSON Lines as tables."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

import pandas as pd

from emodist.batches import batch_in_order
from emodist.corpus.cells import is_mostly
from emodist.corpus.grid import stream_from_grid
from emodist.corpus.header import count_known_names
from emodist.corpus.layout import Layout
from emodist.corpus.nested import holds_records
from emodist.corpus.surrogates import replace_surrogates
from emodist.corpus.tables import (
    PART_ROWS,
    Table,
    TableStream,
    Watcher,
    number_rows,
    quote_names,
    stream_from_frame,
)
from emodist.errors import AmbiguityError, InputError

MAX_DEPTH = 50
_HALF_EMOJI = re.compile(r"\\ud[89ab]..(?!\\ud[c-f])|(?<!\\ud[89ab]..)\\ud[c-f]", re.IGNORECASE)


class _SeveralDocumentsError(InputError):
    pass


def open_json(name: str, lines: Iterable[str], layout: Layout) -> TableStream:
    try:
        document = _parse(name, "".join(lines))
    except _SeveralDocumentsError:  # JSON Lines under the shorter extension
        return open_json_lines(name, lines, layout)
    if isinstance(document, dict) and {"columns", "data"} <= document.keys():  # pandas's "split"
        document = [document["columns"], *document["data"]]
    if isinstance(document, dict) and (key := _find_envelope_key(name, document, layout)):
        table = stream_from_frame(name, _tabulate(name, {key: document[key]}, layout))
        table.layout = replace(layout, sheet=key)
        table.notes.append(f"{name}: the records are those under {key!r}.")
        return table
    if isinstance(document, list) and document and all(isinstance(x, list) for x in document):
        return stream_from_grid(name, lambda: enumerate(document, 1), layout, ragged=True)
    return stream_from_frame(name, _tabulate(name, document, layout))


def open_json_lines(
    name: str, lines: Iterable[str], layout: Layout, watch: Watcher = None
) -> TableStream:
    def records() -> Iterator[tuple[dict[str, Any], int]]:
        for number, line in enumerate(lines):
            if line.strip():
                yield _as_record(name, _parse(name, line.rstrip(), number)), len(line)

    def batches(max_rows: int) -> Iterator[list[dict[str, Any]]]:
        for batch in batch_in_order(records(), max_rows, lambda x: x[1]):
            yield [record for record, _ in batch]

    def tabulate(batch: list[dict[str, Any]]) -> pd.DataFrame:
        return pd.DataFrame(batch, columns=list(keys), dtype=object)

    count, keys = 0, dict[str, None]()
    for batch in batches(PART_ROWS):
        count += len(batch)
        keys |= dict.fromkeys(chain.from_iterable(batch))
        if watch:
            watch(Table(name, tabulate(batch), layout=layout))
    return number_rows(name, list(keys), count, lambda max_rows: map(tabulate, batches(max_rows)))


def _parse(name: str, text: str, lines_before: int = 0) -> Any:
    try:
        value = json.loads(text)
        if text.count("[") + text.count("{") > MAX_DEPTH:
            _require_shallow(value)
    except RecursionError:
        raise InputError(f"{name} is nested more than {MAX_DEPTH} levels deep.") from None
    except ValueError as error:
        reason, line = getattr(error, "msg", error), lines_before + getattr(error, "lineno", 1)
        kind = _SeveralDocumentsError if reason == "Extra data" else InputError
        raise kind(f"{name}, line {line} is not JSON: {reason}.") from error
    if "\\u" in text and _HALF_EMOJI.search(text):
        return json.loads(replace_surrogates(json.dumps(value, ensure_ascii=False)))
    return value


def _require_shallow(value: Any) -> None:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        inner = (x.values() if type(x) is dict else x for x in level if type(x) in (dict, list))
        level = [item for items in inner for item in items]
    if level:
        raise RecursionError


def _find_envelope_key(name: str, document: dict[str, Any], layout: Layout) -> str | None:
    """An interface's answer has its records under one key, and other things beside them."""
    keys = [key for key, value in document.items() if holds_records(value)]
    if layout.sheet and layout.sheet not in keys:
        raise InputError(f"{name} has no records under {layout.sheet!r}.")
    is_record = any(
        isinstance(document[x], str) and count_known_names([x], layout) for x in document
    )
    lists = [x for x in document.values() if isinstance(x, list)]
    are_columns = len(keys) < len(lists) == len(document) and len({*map(len, lists)}) == 1
    if layout.sheet or len(document) == 1 or not keys or are_columns:
        return layout.sheet
    if len(keys) > 1 or (is_record and len(document[keys[0]]) == 1):
        raise AmbiguityError(
            f"Which records of {name}? Name them with --sheet: {quote_names(keys)}."
        )
    return keys[0]


def _tabulate(name: str, document: Any, layout: Layout) -> pd.DataFrame:
    if isinstance(document, dict):
        values = list(document.values())
        if len(values) == 1 and isinstance(values[0], list):
            document = [x if isinstance(x, dict) else dict.fromkeys(document, x) for x in values[0]]
        elif _is_keyed_by_id(document, layout):
            key = "key" if any(isinstance(x, dict) and "id" in x for x in values) else "id"
            document = [{key: k} | _as_record(name, x) for k, x in document.items()]
        elif not all(isinstance(x, dict | list) for x in values):
            document = [document]
    if isinstance(document, list):
        document = [_as_record(name, x) for x in document]
    try:
        return pd.DataFrame(document, dtype=object)
    except ValueError as error:
        raise _shape_error(name) from error


def _is_keyed_by_id(document: dict[str, Any], layout: Layout) -> bool:
    """Or by column, as pandas writes it. Columns have names, and rows have ids and are many."""
    if not all(isinstance(x, dict | str) for x in document.values()):
        return False
    inner = list({key: None for x in document.values() if isinstance(x, dict) for key in x})

    def rank_as_ids(keys: list[str]) -> tuple[bool, bool, bool, int]:
        coded = is_mostly(any(map(str.isdecimal, key)) for key in keys)
        return not count_known_names(keys, layout), "".join(keys).isdecimal(), coded, len(keys)

    return rank_as_ids(list(document)) > rank_as_ids(inner)


def _as_record(name: str, value: object) -> dict[str, Any]:
    if not isinstance(value, str | dict):
        raise _shape_error(name)
    return {"text": value} if isinstance(value, str) else value


def _shape_error(name: str) -> InputError:
    return InputError(f"{name} is neither a list of records nor a set of columns.")
