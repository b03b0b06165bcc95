"""Which of a table's columns is the text. Where that is not clear, ask."""

import re
from collections.abc import Iterable
from dataclasses import replace
from statistics import mean, median

from emodist.corpus.cells import count_words, is_mostly, is_number, names_emotions
from emodist.corpus.names import is_own_column, is_text_name
from emodist.corpus.nested import decode_cell, holds_records, list_paths
from emodist.corpus.tables import Table, as_string, normalise_name, quote_names
from emodist.errors import AmbiguityError, InputError

SAMPLED_ROWS = 1000
_MAX_PATHS = 500  # in one column, whose keys may be ids
_TIME = re.compile(r".{0,25}\d:\d\d.{0,15}")  # Mon Jan 04 10:00:00 PST 2021 has three words
_ELLIPSES = ("…", "...")


def list_leaves(table: Table, into_lists: bool = True) -> list[str]:
    """The plain columns, and the paths into those that hold nothing but records."""

    def list_inner(column: str) -> Iterable[str]:
        paths: dict[str, None] = {}
        for cell in map(decode_cell, table.get_values(column)):
            if isinstance(cell, dict) or holds_records(cell):
                paths |= dict.fromkeys(list_paths(cell, column, into_lists))
            elif as_string(cell).strip() not in ("", "[]"):
                return [column]
        return list(paths)[:_MAX_PATHS] or [column]

    return [path for column in table.cells.columns for path in list_inner(column)]


def find_text_column(table: Table) -> str:
    """As `Table.get_texts` takes it."""
    sample = replace(table, cells=table.cells.head(SAMPLED_ROWS))
    if wanted := table.layout.text:
        return _find_named_text(sample, wanted)
    columns = {x: sample.get_texts(x) for x in list_leaves(sample) if not is_own_column(x)}
    filled = {path: [x for x in cells if x.strip()] for path, cells in columns.items()}

    def is_prose(path: str) -> bool:
        cells = filled[path][:200]
        wordy = bool(cells) and median(map(count_words, cells)) >= 3
        others = (_TIME.fullmatch(x) or is_number(x) or names_emotions(x) for x in cells)
        return wordy and not is_mostly(map(bool, others))

    def is_prompt(path: str) -> bool:
        return len(filled[path]) > 1 and len(set(filled[path])) == 1

    prose = [x for x in columns if is_prose(x)]
    if varied := [x for x in prose if not is_prompt(x)]:
        columns, prose = {x: y for x, y in columns.items() if not is_prompt(x)}, varied
    elif prose:  # short answers to one question
        prose += [x for x in columns if not is_prompt(x) and count_words(" ".join(filled[x]))]
    named = [x for x in columns if is_text_name(x) or is_text_name(table.descriptions.get(x, ""))]
    exact = [x for x in named if normalise_name(x) == "text" and (filled[x] or not prose)]
    exact = exact or [x for x in named if x.endswith(".text") and x.count(".") == 1 and x in prose]
    if prose:  # what is nested and short is a tag or the like
        named = [x for x in named if (x in table.cells and filled[x]) or x in prose]
    candidates = exact or (prose if set(prose) & set(named) else prose + named or list(columns))
    if len(candidates) != 1:
        raise AmbiguityError(
            f"Which column of {table.name} is the text? Name it with --text: "
            f"{quote_names(candidates)}."
        )
    (text,) = candidates
    if text not in table.cells and any(isinstance(x, list) for x in sample.get_values(text)):
        raise AmbiguityError(
            f"A row of {table.name} has several texts in {text!r}. To join them, give --text "
            f"'{text}'. To pick one, put its place in the path, from 0: messages.0.content."
        )
    fuller = [x for x in columns if _completes(columns[x], columns[text])]
    return ",".join([*sorted(fuller, key=lambda x: -mean(map(len, filled[x]))), text])


def _find_named_text(sample: Table, wanted: str) -> str:
    try:
        paths = [sample.find_column(wanted)]
    except InputError:
        if "," not in wanted:
            raise
        paths = [sample.find_column(x.strip()) for x in wanted.split(",")]
    for path in paths:
        if any(isinstance(cell, dict) for cell in sample.get_values(path)):
            inside = [x for x in list_leaves(sample) if x.startswith(f"{path}.")]
            raise AmbiguityError(
                f"{sample.name}: {path!r} holds records. Name the text in them with --text: "
                f"{quote_names(inside)}."
            )
    return ",".join(paths)


def _completes(others: list[str], texts: list[str]) -> bool:
    """Whether `others` are the whole of the texts that are cut off, as a long tweet is."""
    endings = [
        (text[:at].rstrip()[-20:], other)
        for text, other in zip(texts, others, strict=True)
        if other not in ("", text) and (at := max(map(text.rfind, _ELLIPSES))) >= 8
    ]
    return is_mostly(end in other and not other.endswith(_ELLIPSES) for end, other in endings)
