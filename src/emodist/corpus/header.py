"""Which of a table's first rows are its header, told by how they differ from the rows below."""

import re
from collections import Counter
from functools import lru_cache
from itertools import accumulate, zip_longest
from statistics import mode
from typing import NamedTuple

from emodist.corpus.cells import (
    count_words,
    has_digit,
    is_answer,
    is_mostly,
    is_number,
    mask_digits,
)
from emodist.corpus.emotions import is_emotion
from emodist.corpus.layout import NONE, Layout
from emodist.corpus.names import LABEL_NAMES, TEXT_NAMES, split_name
from emodist.corpus.nested import decode_cell
from emodist.corpus.tables import normalise_name
from emodist.errors import AmbiguityError, InputError

_HEADER_WITHIN = 50  # rows
_NAME_WORDS = (
    TEXT_NAMES | LABEL_NAMES | set("id date word name question feedback description story".split())
)

_CONTRASTS = {("code", "words"), ("code", "sentence"), ("code", "emotion")}  # below, and above

Rows = dict[int, list[str]]  # by their numbers in the file


class Header(NamedTuple):
    rows: list[int]  # none, or one, or several in a run
    names: list[str]
    descriptions: list[str]  # what its other rows say of each column
    certain: bool  # or else the user is told which row it is


def count_known_names(row: list[str], layout: Layout) -> int:
    """One emotion alone may well be a row's label."""
    given = {"id", *map(normalise_name, [layout.text or "text", *(layout.labels or [])])}
    names = [x for x in map(normalise_name, row) if len(x) < 200 and not x.isdecimal()]
    emotions = {x for x in names if is_emotion(x)}
    others = {x for x in names if x in TEXT_NAMES or x in LABEL_NAMES or x in given} - emotions
    return len(others) + len(emotions) * (len(emotions) > 1)


def find_header(name: str, top: Rows, layout: Layout) -> Header:
    """`top` has the first rows that are not blank."""
    sample = _Sample(top, layout)
    if isinstance(layout.header, int):
        if layout.header not in top:
            raise InputError(f"--header is {layout.header}, and {name} has nothing in that row.")
        first, last, certain = layout.header, sample.skip_json_row(layout.header), True
        while first - 1 in top and sample.is_upper_header(first - 1, last):
            first -= 1
    elif layout.header == NONE or not (chosen := sample.choose_header(name)):
        return Header([], [], [], certain=layout.header == NONE)
    else:
        first, last, certain = chosen, sample.skip_json_row(chosen), sample.is_plain_header(chosen)
        while last + 1 in top and last < first + 3 and sample.is_lower_header(last + 1, first):
            last += 1
    if first - 1 in top and _completes(top[first - 1], top[first]):
        first -= 1
    rows = [n for n in range(first, last + 1) if n in top]
    return Header(rows, *_name_columns([top[n] for n in rows]), certain and len(rows) == 1)


class _Evidence(NamedTuple):
    """What a row's cells say of whether it is a header."""

    alike: list[str]  # those that are like the cells under them
    unlike: list[str]  # those that plainly are not, as words over numbers
    known: int  # how many are names that columns usually have
    filled: int

    @property
    def is_data(self) -> bool:
        return len(self.alike) > len(self.unlike) and not self.known


class _Sample:
    def __init__(self, top: Rows, layout: Layout) -> None:
        self._top, self._layout = top, layout
        self._kinds = {n: list(map(_classify, row)) for n, row in top.items()}
        self._width = Counter(map(_count_filled, top.values())).most_common(1)[0][0]  # the usual

    def choose_header(self, name: str) -> int | None:
        """The likeliest row above the first that is plainly data."""
        candidates: dict[int, _Evidence] = {}
        for n in list(self._top)[:_HEADER_WITHIN]:
            row = self._weigh(n)
            if row.is_data and row.filled >= self._width:
                break
            is_title = row.filled == 1 < self._width
            if row.known or (not row.is_data and not is_title and (row.unlike or not candidates)):
                candidates[n] = row
            if row.known and row.filled >= self._width != 2:  # two cells may be "Title, Survey"
                break
        widest = max((row.filled for row in candidates.values()), default=0)
        ranks = {n: (x.known, x.filled) for n, x in candidates.items() if 2 * x.filled > widest}
        chosen = max(ranks, key=ranks.__getitem__, default=None)
        if chosen and (ranks[chosen][0] or candidates[chosen].unlike):
            return chosen
        return self._choose_by_length(name, chosen)

    def _choose_by_length(self, name: str, candidate: int | None) -> int | None:
        """Where no column has numbers or the like, only its length tells a name from a text."""
        first = next(iter(self._top))
        n = candidate or first
        cells = [x.strip() for x in self._top[n] if x.strip()]
        short = ("sentence" not in kinds for m, kinds in self._kinds.items() if m > n)
        could_be_text = is_mostly(short, 0.3) and len(self._top) > 5  # some others are as short
        if (
            candidate
            and all(map(_is_name_like, cells))
            and (any(map(_is_usual_name, cells)) or not could_be_text)
        ):
            return candidate
        questions = sum("?" in "".join(row) for row in self._top.values())
        may_be_question = any(x[-1] in "?:" for x in cells) and questions - 1 < len(self._top) / 3
        is_text = "sentence" in self._kinds[n] and not may_be_question
        may_be_title = _count_filled(self._top[first]) == 1 < self._width
        if n == first and not may_be_title and (is_text or self._weigh(n).is_data):
            return None
        raise AmbiguityError(
            f"Is row {n} of {name} a header ({', '.join(cells)[:60]!r})? If it is, give "
            f"--header {n}. If every row is data, give --header none."
            + " If each line is one text, give --separator none."
            * may_be_title
        )

    def is_plain_header(self, n: int) -> bool:
        """Alone in its row, even "Review" could be a text."""
        row, names = self._weigh(n), map(normalise_name, self._top[n])
        contrasts = bool(row.unlike) and "sentence" not in self._kinds[n]
        return "text" in names or (
            row.filled > 1 and not row.alike and (bool(row.known) or contrasts)
        )

    def is_upper_header(self, n: int, last: int) -> bool:
        row = self._weigh(n, after=last)
        return row.filled >= _count_filled(self._top[n + 1]) > 1 and not row.is_data

    def is_lower_header(self, n: int, first: int) -> bool:
        """One word among numbers is more likely a bad cell in the first row of data."""
        row = self._weigh(n)
        pairs = list(zip_longest(self._top[first], self._top[n], fillvalue=""))
        later = [kinds for m, kinds in self._kinds.items() if m > n]
        always_filled = (all(column) for column in zip_longest(*later))
        has_gaps = any(x and not y.strip() for x, (_, y) in zip(always_filled, pairs, strict=False))
        if has_gaps and any(y.strip() and not x.strip() for x, y in pairs):
            return "sentence" not in self._kinds[n] or not row.alike  # it names the unnamed
        echoes = any(x.strip() and split_name(x) == split_name(y) for x, y in pairs)
        asks = any(count_words(x) > 3 or "?" in x for x in row.unlike)
        differs = has_gaps or echoes or asks or len({*row.unlike}) > 1
        return bool(row.unlike) and not row.alike and differs

    def skip_json_row(self, header: int) -> int:
        """A survey tool may end its header with a row of nothing but JSON."""
        for n in header + 1, header + 2:
            if _is_json(self._top.get(n, [])) and not _is_json(self._top.get(n + 1, [])):
                return n
        return header

    def _weigh(self, n: int, after: int = 0) -> _Evidence:
        row, alike, unlike = self._top[n], [], []
        body = [m for m, other in self._top.items() if m > max(n, after) and other != row]
        for i, (cell, kind) in enumerate(zip(row, self._kinds[n], strict=True)):
            below = [m for m in body if i < len(self._top[m]) and self._kinds[m][i]]
            if not kind or not below:
                continue
            kinds = [self._kinds[m][i] for m in below]
            usual = mode(kinds[len(kinds) // 2 :])  # far from any more rows of a header
            if mask_digits(cell) in (mask_digits(self._top[m][i]) for m in below):
                alike.append(cell)
            elif usual == kind:
                alike += [cell] * (kind in ("number", "emotion"))
            elif kinds.count(kind) <= 2 and (usual == "number" or (usual, kind) in _CONTRASTS):
                unlike.append(cell)
        if row == [str(i) for i in range(len(row))]:  # as pandas names columns
            alike, unlike = [], row
        known = count_known_names([x for x in row if x not in alike], self._layout)
        is_text = "sentence" in self._kinds[n]
        if known == 1 and len(alike) > len(unlike) and (is_text or len(alike) == 1):
            known = 0  # a text beside its kind, "comment"; or the text "Review" beside its label
        return _Evidence(alike, unlike, known, _count_filled(row))


def _count_filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


@lru_cache(1 << 10)
def _classify(cell: str) -> str | None:
    if not is_answer(cell):
        return None
    words = count_words(cell)
    if words < 5 and is_number(cell):
        return "number"
    if len(cell) < 40 and is_emotion(cell):
        return "emotion"
    if words < 3 and has_digit(cell):
        return "code"  # an id or a date
    return "sentence" if words > 3 else "words"


def _is_usual_name(cell: str) -> bool:
    words = [word.removesuffix("s") for word in split_name(cell)]
    return len(words) <= 3 and not _NAME_WORDS.isdisjoint(words)


def _is_name_like(cell: str) -> bool:
    is_one_word = len(cell.split()) == 1 and count_words(cell) < 6
    return (_is_usual_name(cell) or is_one_word) and cell[-1] not in ".!"


def _is_json(row: list[str]) -> bool:
    return bool(row) and all(isinstance(decode_cell(cell), dict) for cell in row)


def _completes(upper: list[str], lower: list[str]) -> bool:
    """Whether a row names the columns that the next leaves unnamed, or names alike."""
    repeats = Counter(map(normalise_name, lower))
    lacking = [i for i, x in enumerate(lower) if not x.strip() or repeats[normalise_name(x)] > 1]
    is_title = not any(cell.strip() for cell in upper[1:])
    return not is_title and any(i < len(upper) and upper[i].strip() for i in lacking)


def _name_columns(rows: list[list[str]]) -> tuple[list[str], list[str]]:
    """A row that names every column gives the names. Otherwise the lowest does, where it can."""
    rows = [row for row in rows if not _is_json(row)] or rows
    if len(rows) == 1:
        return rows[0], [""] * len(rows[0])
    columns = list(zip_longest(*rows, fillvalue=""))
    used = [column for column in columns if "".join(column).strip()]
    for level, row in enumerate(zip(*used, strict=True)):
        if len({x for x in row if x.strip()}) == len(row):
            others = (x[:level] + x[level + 1 :] for x in columns)
            return [x[level] for x in columns], [_join(x) for x in others]

    # A heading stands over the first of its columns only.
    def spread(left: tuple[str, ...], column: tuple[str, ...]) -> tuple[str, ...]:
        return (left[0], *column[1:]) if _join(column) and not column[0].strip() else column

    columns = list(accumulate(columns, spread))
    repeats = Counter(normalise_name(column[-1]) for column in columns)
    alone = [x[-1].strip() and repeats[normalise_name(x[-1])] == 1 for x in columns]
    names = [x[-1] if is_alone else _join(x) for x, is_alone in zip(columns, alone, strict=True)]
    return names, [_join(column[:-1]) for column in columns]


def _join(parts: tuple[str, ...]) -> str:
    named = (x.strip() for x in parts if not re.match(r"Unnamed: \d", x))
    return " - ".join(dict.fromkeys(filter(None, named)))
