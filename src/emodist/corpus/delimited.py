"""Lines of text to rows of cells: the separator and the quoting, as people really save them."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

from emodist.batches import batch_in_order
from emodist.corpus.cells import count_words, has_digit, is_mostly, is_number, mask_digits
from emodist.corpus.emotions import is_emotion
from emodist.corpus.grid import stream_from_grid
from emodist.corpus.header import count_known_names
from emodist.corpus.layout import NONE, Layout
from emodist.corpus.tables import FORMULA, TableStream, Watcher
from emodist.errors import AmbiguityError, InputError

SEPARATORS = {"tab": "\t", ";": ";", ",": ",", "|": "|", NONE: "\x1f"}
_SAMPLED_LINES, _SAMPLED_ROWS = 10_000, 200

Dialect = dict[str, Any]  # the arguments of `csv.reader`

csv.field_size_limit(1 << 30)


class _QuotingError(Exception):
    pass


def find_separator(lines: Iterable[str], layout: Layout, may_be_lines: bool) -> str:
    """The one that gives rows of one width, unless it is only the punctuation of some texts."""
    top = next(batch_in_order(lines, _SAMPLED_LINES, len))
    dialects = [x for name in SEPARATORS for x in _list_dialects(name, layout.quotes)]
    best = max(dialects, key=partial(_score_dialect, top))
    if _score_dialect(top, best) < (0.5, 0):
        return NONE
    rows = [row for row in islice(csv.reader(top, **best), _SAMPLED_ROWS) if row]
    name = next(name for name, mark in SEPARATORS.items() if mark == best["delimiter"])
    headers = [row for row in rows[:10] if len(row) > 1 and _is_header(row, layout)]
    # In CSV, rows may leave out their last cells. Lines of prose would only seem to.
    is_tight = not may_be_lines and any(row[1][:1] != " " for row in headers)
    named = is_tight or (headers and is_mostly((len(row) > 1 for row in rows), 0.6))
    if named or name == "tab" or (isinstance(layout.header, int) and len(rows[0]) > 1):
        return name
    if len(rows[0]) == 1 and count_known_names(rows[0], layout) and layout.header != NONE:
        return NONE
    marks = re.findall(rf"\{name}( ?)", re.sub(r'"[^"]*"', "", "".join(top[:_SAMPLED_ROWS])))
    spaced = is_mostly(map(bool, marks))
    if _has_typed_column(rows) and not (may_be_lines and spaced):
        return name
    one_word_each = len(rows[0]) > 1 and all(len(cell.split()) < 2 for cell in rows[0])
    return NONE if may_be_lines or (spaced and not one_word_each) else name


def open_delimited(name: str, lines: Iterable[str], layout: Layout, watch: Watcher) -> TableStream:
    """Under the first quoting that holds to the end."""
    top, faults = next(batch_in_order(lines, _SAMPLED_LINES, len)), []
    dialects = _list_dialects(layout.separator or NONE, layout.quotes)
    for dialect in sorted(dialects, key=partial(_score_dialect, top), reverse=True):
        quoted = replace(layout, quotes=NONE) if "quoting" in dialect else layout
        notes: list[str] = []
        grid = partial(_read_rows, name, lines, layout, dialect, notes)
        try:
            try:
                table = stream_from_grid(name, grid, quoted, watch=watch)
            except InputError:
                deque(grid(), 0)  # the cause may be a fault in the quoting, further on
                raise
        except _QuotingError as error:
            faults.append(str(error))
        else:
            return replace(table, notes=table.notes + notes)
    raise AmbiguityError(faults[0])


def _read_rows(
    name: str, lines: Iterable[str], layout: Layout, dialect: Dialect, notes: list[str]
) -> Iterator[tuple[int, list[str]]]:
    """Every row, blank ones too, and without the apostrophe that guards a formula."""
    reader, number, last_line = csv.reader(lines, strict=True, **dialect), 0, 0
    try:
        for number, row in enumerate(reader, 1):
            spans_lines, last_line = reader.line_num > last_line + 1, reader.line_num
            if spans_lines and not layout.quotes:
                if _swallows_rows(row, dialect["delimiter"]):
                    raise _QuotingError(
                        f"{name}, row {number}: the lines between two quotation marks look like "
                        "rows of their own. If they are, give --quotes none. If they are one text, "
                        "--quotes double."
                    )
                if layout.separator == NONE and not notes:
                    notes.append(  # with one column, nothing shows whether the quotes are stray
                        f"{name}: row {number} is one text of several lines, between quotation "
                        "marks. If each line is a text of its own, give --quotes none."
                    )
            yield number, [x[1:] if x[:1] == "'" and FORMULA.match(x) else x for x in row]
    except csv.Error as error:
        raise _QuotingError(
            f"{name}, row {number + 1}: a quotation mark is out of place ({error}). "
            "If this file's quotation marks are all part of its texts, give --quotes none."
        ) from error


def _list_dialects(separator: str, quotes: str | None) -> list[Dialect]:
    quoted: list[Dialect] = [{}, {"skipinitialspace": True}][: 1 + (separator != NONE)]
    bare: list[Dialect] = [{"quoting": csv.QUOTE_NONE}]
    may_be_bare = not quotes and separator in ("tab", NONE)  # no cell of these needs quotes
    quotings = bare if quotes == NONE else quoted + bare * may_be_bare
    return [{"delimiter": SEPARATORS[separator]} | quoting for quoting in quotings]


def _score_dialect(lines: list[str], dialect: Dialect) -> tuple[float, int]:
    """The share of rows that have the commonest number of cells, if that is over 1."""
    rows = [row for row in islice(csv.reader(lines, **dialect), _SAMPLED_ROWS) if row]
    widths = [len(row) for row in rows]
    wide = Counter(width for width in widths if width > 1)
    if not wide:
        return 0, 0
    width, count = wide.most_common(1)[0]
    # Rows may leave out their last cells, if a row near the top has them all.
    widest = max(widths[:10])
    if widest == max(widths) and widths.index(widest) <= widths.index(width):
        first = widths.index(widest)
        if all(len(cell.split()) < 4 for cell in rows[first]) and first < max(1, len(rows) / 2):
            return max(count / len(rows), 0.75 if first == 0 else 0), widest
    return count / len(rows), width


def _is_header(row: list[str], layout: Layout) -> bool:
    """And not a sentence such as "Thanks for the review, post, and reply"."""
    known = count_known_names(row, layout)
    spaced = all(cell[:1] == " " for cell in row[1:])
    return bool(known) and not (spaced and any(count_words(cell) > 1 for cell in row) and known < 2)


def _has_typed_column(rows: list[list[str]]) -> bool:
    def is_typed(cell: str) -> bool:
        return count_words(cell) < 2 and (is_number(cell) or has_digit(cell) or is_emotion(cell))

    body = [row for row in rows[len(rows) > 1 :] if len(row) > 1]
    return any(is_mostly(map(is_typed, column), 0.8) for column in zip(*body, strict=False))


def _swallows_rows(row: list[str], separator: str) -> bool:
    """Whether each line of a quoted text is a whole row, with an id or a label where it has one."""
    lines = [line.split(separator) for line in re.split(r"[\r\n]+", separator.join(row))]
    if len(row) < 2 or any(len(line) != len(row) for line in lines):
        return False
    if separator == "\t":  # which texts hardly ever have
        return all(count_words("".join(line)) for line in lines)
    return any(
        all(map(is_emotion, column))
        or (len({*map(mask_digits, column)}) == 1 and has_digit(column[0]))
        for column in zip(*lines, strict=True)
    )
