"""Records and lists inside cells, and the dotted paths that lead into them."""

import ast
import json
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any


def decode_cell(cell: Any) -> Any:
    """A record or list that was saved as text, by JSON or by Python; any other cell as it is."""
    if isinstance(cell, str) and cell[:1] + cell[-1:] in ("{}", "[]"):
        for parse in json.loads, ast.literal_eval:
            faults = suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError)
            with faults, warnings.catch_warnings(action="ignore"):
                return value if isinstance(value := parse(cell), dict | list) else cell
    return cell


def follow_path(cell: Any, path: str) -> Any:
    """A list on the way gives a list of what its items have, unless the path numbers an item."""
    cell, (first, _, rest) = decode_cell(cell), path.partition(".")
    if isinstance(cell, dict):
        if path in cell:
            return cell[path]
        key = next((key for key in cell if path.startswith(f"{key}.")), None)
        return None if key is None else follow_path(cell[key], path[len(str(key)) + 1 :])
    if not isinstance(cell, list):
        return None
    if first.isdecimal():
        item = cell[int(first)] if int(first) < len(cell) else None
        return follow_path(item, rest) if rest else item
    values = [x for item in cell if (x := follow_path(item, path)) is not None]
    return values[0] if len(values) == 1 else list(iterate_leaves(values)) or None


def list_paths(cell: Any, path: str, into_lists: bool) -> Iterator[str]:
    """To all that is no record, nor a list of records if the paths go `into_lists`."""
    if isinstance(cell, dict):
        for key, value in cell.items():
            yield from list_paths(value, f"{path}.{key}", into_lists)
    elif into_lists and holds_records(cell):
        for item in cell:
            yield from list_paths(item, path, into_lists)
    else:
        yield path


def holds_records(cell: Any) -> bool:
    return isinstance(cell, list) and bool(cell) and all(isinstance(x, dict) for x in cell)


def iterate_leaves(cell: Any) -> Iterator[Any]:
    if isinstance(cell, dict | list):
        for value in cell.values() if isinstance(cell, dict) else cell:
            yield from iterate_leaves(value)
    else:
        yield cell
