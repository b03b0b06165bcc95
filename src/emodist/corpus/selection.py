"""The rows that `--where` keeps."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from emodist.corpus.tables import (
    NoRowsError,
    Table,
    TableStream,
    Watcher,
    normalise_name,
    quote_names,
)

_CONDITION = re.compile(r"(.+?)(!?=)(.*)", re.DOTALL)


def split_condition(condition: str) -> tuple[str, str, str]:
    """The column, `=` or `!=`, and the value."""
    match = _CONDITION.fullmatch(condition)
    assert match, "the settings are checked before they come here"
    return match[1].strip(), match[2], normalise_name(match[3])


def select_rows(table: TableStream, conditions: list[str], watch: Watcher = None) -> TableStream:
    """All must hold; but of a column's several `=`, any one."""
    if not conditions:
        return table
    first = next(table.read_parts(1000))
    tests: dict[tuple[str, str], set[str]] = {}
    for column, sign, value in map(split_condition, conditions):
        tests.setdefault((first.find_column(column), sign), set()).add(value)

    def keep(part: Table) -> np.ndarray:
        passed = [
            [(normalise_name(x) in values) == (sign == "=") for x in part.get_strings(column)]
            for (column, sign), values in tests.items()
        ]
        return np.all(passed, axis=0)

    def frames(max_rows: int) -> Iterator[pd.DataFrame]:
        kept = (part.cells[keep(part)] for part in table.read_parts(max(max_rows, 1 << 10)))
        return (x.iloc[at : at + max_rows] for x in kept for at in range(0, len(x), max_rows))

    count = 0
    for part in table.read_parts():
        count += len(kept := part.cells[keep(part)])
        if watch and len(kept):
            watch(replace(part, cells=kept))
    if not count:
        column = next(iter(tests))[0]
        raise NoRowsError(
            f"No row of {table.name} has {' and '.join(conditions)}. Its {column!r} holds "
            f"{quote_names(dict.fromkeys(first.get_strings(column)), 10)}."
        )
    left_out = table.left_out + Counter({"not chosen by --where": table.count - count})
    return replace(table, count=count, frames=frames, left_out=left_out)
