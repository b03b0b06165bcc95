"""What a cell holds, and cells as numbers or as the names of labels."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from emodist.corpus.emotions import canonical_emotion, is_emotion
from emodist.corpus.nested import decode_cell, iterate_leaves
from emodist.corpus.scores import MAX_LABELS
from emodist.corpus.tables import Table, as_string, normalise_name, quote_names
from emodist.errors import AmbiguityError, InputError

_NO_ANSWER = {"na", "n/a", "n.a.", "nan", "null", "#n/a", "#null!", "<na>", "."}
_BLANK = {"", "none"}
_TICKS = dict.fromkeys(["true", "yes", "x", "checked", "wahr", "vrai", "✓", "✔"], "1")
_TICKS |= dict.fromkeys(["false", "no", "unchecked", "falsch", "faux"], "0")
_DIGITS = r"[-+]?(?:[.,]?\d[\d.,]*(?:e[-+]?\d+)?|inf)"
_WORDS = r"[^\W\d_][^\d]{2,40}?"
# 3, or 3 - Moderately, or Moderately (3).
_NUMBER = re.compile(
    rf"({_DIGITS})|\(?([-+]?\d+)(?: ?[-\u2013\u2014=:.)(] ?| ){_WORDS}"
    rf"|{_WORDS} ?(?:[(\[=] ?|[-\u2013:] )([-+]?\d+)[)\]]?"
)
_SURE_SEPARATORS, _OTHER_SEPARATORS = re.compile(r"[,;|\n]|#(?=\w)"), re.compile(r" and |[/+& ]")


_cache = lru_cache(1 << 10)  # a column of ratings has few different cells


def _extract_number(cell: str) -> str | None:
    """From a cell in lower case. The marks for thousands and decimals stay."""
    plain = re.sub(r"(?<=\d)[ '\u2019](?=\d{3}\b)| ?%$", "", cell.replace("\u2212", "-"))
    match = _NUMBER.fullmatch(_TICKS.get(plain, plain))
    return match and next(filter(None, match.groups()))


@_cache
def is_number(cell: str) -> bool:
    """Or a tick, or a worded answer with its number."""
    return len(cell) < 60 and _extract_number(normalise_name(cell)) is not None


@_cache
def is_answer(cell: str) -> bool:
    return (plain := normalise_name(cell)) not in _BLANK and plain not in _NO_ANSWER


@_cache
def count_words(cell: str) -> int:
    """A script without spaces has long words, so each of its letters counts."""
    return len(re.findall(r"(?<!\S)[\"'(]?[^\W\d]+|[\u0e00-\u0eff\u3040-\u9fff]", cell[:300]))


@_cache
def mask_digits(cell: str) -> str:
    """The ids or the dates of one column are then mostly the same."""
    return re.sub(r"\d+", "0", normalise_name(cell[:200]))


def has_digit(cell: str) -> bool:
    return "0" in mask_digits(cell)


def is_mostly(flags: Iterable[bool], share: float = 0.5) -> bool:
    listed = list(flags)
    return sum(listed) > share * len(listed)


class Numbers(NamedTuple):
    """Each is (rows, columns)."""

    values: np.ndarray  # NaN where there is none
    blank: np.ndarray  # the other NaN are marked as no answer
    ticked: bool  # whether they are ticks, beside which a blank is a "no"


def parse_numbers(table: Table, columns: Sequence[str]) -> Numbers:
    """All the columns have one way of writing numbers, so that one may tell how to read another."""
    layout, missing = table.layout, table.missing_codes
    given = [table.get_values(column) for column in columns]
    # Some survey tools tick a box by repeating its name.
    strings = [
        "x" if x is not pd.NA and x == name and is_emotion(name) else as_string(x)
        for name, y in zip(columns, given, strict=True)
        for x in y
    ]
    flat, cells = pd.factorize(np.array(strings, object))
    codes = flat.reshape(len(columns), -1).T
    distinct = [normalise_name(cell) for cell in cells]

    def locate(cell: int) -> str:
        row, column = np.argwhere(codes == cell)[0]
        return f"{table.locate(row, columns[column])}: {cells[cell]!r}"

    scale = {
        normalise_name(x): str(n + (layout.floor or 0)) for n, x in enumerate(layout.scale or [])
    }
    numbers = [None if x in missing else _extract_number(x) for x in distinct]
    typed = {normalise_name(x) for column in given for x in column if isinstance(x, str)}
    written = {i: x for i, x in enumerate(numbers) if x and distinct[i] in typed}
    decimal = layout.decimal or _find_decimal_mark(list(written.values()), layout.separator)
    if not decimal:
        raise AmbiguityError(
            f"{locate(next(i for i, x in written.items() if re.search('[.,]', x)))} may be in "
            "thousands or have decimals. Give the mark that comes before decimals in this file: "
            "--decimal point or --decimal comma."
        )
    for i, number in written.items():
        numbers[i] = _spell_with_point(number, decimal)
    spelt = [scale.get(cell, number) for cell, number in zip(distinct, numbers, strict=True)]
    values = pd.to_numeric(np.array(spelt, object), errors="coerce").astype(float)

    answered = np.array([is_answer(x) and x not in missing for x in distinct])
    if len(words := np.flatnonzero(answered & np.isnan(values))):
        advice = f"If it means no answer, give --missing {distinct[words[0]]!r}."
        if distinct[words[0]][0] in "=#":
            advice = f"Mend the formula in a spreadsheet program, and save the file. {advice}"
        elif 2 * len(words) > answered.sum():
            advice = (
                "If the answers are words, list them all from the lowest to the highest, with "
                f"--scale A,B,C. They are {quote_names(cells[words], 12)}. If they are the names "
                "of labels, give --shape names."
            )
        raise AmbiguityError(f"{locate(words[0])} is not a score. {advice}")
    values[np.isin(values, pd.to_numeric(np.array([*missing], object), errors="coerce"))] = np.nan
    blank = np.array([x in _BLANK and x not in scale and not table.marks_missing for x in distinct])
    return Numbers(values[codes], blank[codes], any(x in _TICKS for x in distinct))


def _group_thousands(mark: str) -> str:
    return rf"[-+]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+"


def _find_decimal_mark(numbers: list[str], separator: str | None) -> str | None:
    """None where 1,250 or 1.250 could be either."""
    commas, points = ([x for x in numbers if mark in x] for mark in ",.")
    for marked, mark, own, other in (
        (commas, ",", "comma", "point"),
        (points, ".", "point", "comma"),
    ):
        if any(
            re.fullmatch(rf"{_group_thousands(mark)}(\{mark}\d{{3}}|(?!\{mark})[.,]\d+)", x)
            for x in marked
        ):
            return other
        if not all(re.fullmatch(_group_thousands(mark), x) for x in marked if not {*",."} <= {*x}):
            return own
    if commas or (points and separator == ";"):  # semicolons come with decimal commas
        return None
    # Means of ratings, such as 1.333, lie among the whole numbers. Thousands would lie below them.
    wholes = [float(x) for x in numbers if x.isdecimal()]
    lie_below = points and max(wholes, default=0) > max(11, 2 * max(map(float, points)))
    return None if lie_below else "point"


def _spell_with_point(number: str, decimal: str) -> str:
    thousands = "," if decimal == "point" else "."
    if re.fullmatch(rf"{_group_thousands(thousands)}((?!\{thousands})[.,]\d+)?", number):
        number = number.replace(thousands, "")
    return number.replace(",", ".")


def parse_vector(cell: str) -> list[float] | None:
    """`[3, 0, 1]`, `[0.2 0.8]` or `3,0,1`. Without brackets, two numbers would be one: `0,5`."""
    parts = re.split(r"[,;| ]+", (bare := cell.strip("[]() ")))
    with suppress(ValueError):
        return list(map(float, parts)) if len(parts) > 1 + (bare == cell.strip()) else None
    return None


def split_names(cell: Any) -> list[str]:
    """`joy; fear`, `joy#fear`, `["joy", "fear"]` and `{"choices": ["joy", "fear"]}` are alike."""
    if isinstance(cell := decode_cell(cell), dict | list):
        parts: Iterable[str] = map(as_string, iterate_leaves(cell))
    else:
        # NumPy and R write lists in ways of their own.
        listed = re.sub(r"^c\((.*)\)$", r"\1", as_string(cell).replace("' '", ","))
        parts = (x.strip(" '\"[]{}") for x in _SURE_SEPARATORS.split(listed))
    return [name for name in map(normalise_name, parts) if name]


def names_emotions(cell: Any) -> bool:
    names = [x for name in split_names(cell) for x in _OTHER_SEPARATORS.split(name) if x]
    return is_mostly(map(is_emotion, names), 0.49)


def count_names(
    cells: Sequence[Any], missing: Iterable[str] = (), name: str = "It"
) -> pd.DataFrame:
    """How often each cell names each label. `[]` is a row of zeros, and no answer one of NaN."""
    codes, distinct = pd.factorize(np.array([as_string(cell) for cell in cells], object))
    if any(re.fullmatch(r"\s*-?\d*\.\d+\s*", cell) for cell in distinct):
        raise InputError(f"{name} has decimals, so it holds scores and not the names of labels.")
    skipped = _NO_ANSWER.union(missing)
    lists = [split_names(cell) for cell in distinct]
    whole = {label for labels in lists for label in labels}

    def split_further(label: str) -> list[str]:
        """`joy/fear` is two labels, and `joy/happiness` or `positive surprise` one."""
        label = label.rstrip(".!") or label
        parts = [x for x in _OTHER_SEPARATORS.split(label) if x]
        different = len(set(map(canonical_emotion, parts))) == len(parts)
        listed = all(map(is_emotion, parts)) and different and re.search(r" and |[/+&]", label)
        return parts if listed or whole.issuperset(parts) else [label]

    counts = [
        Counter(x for y in row if y not in skipped for x in split_further(y)) for row in lists
    ]
    if len(labels := sorted(set().union(*counts))) > MAX_LABELS:
        raise InputError(f"{name} has {len(labels):,} labels; the limit is {MAX_LABELS}.")
    matrix = np.array([[row[label] for label in labels] for row in counts], float)
    for row, cell in enumerate(distinct):
        if not cell.strip() or (lists[row] and not counts[row]):
            matrix[row] = np.nan
    return pd.DataFrame(matrix[codes], columns=labels)
