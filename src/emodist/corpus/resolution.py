"""Resolve a table of ratings into its one layout, and leave out the rows that are no answers."""

import json
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from emodist.corpus.arguments import find_written
from emodist.corpus.cells import count_words, is_mostly, names_emotions
from emodist.corpus.columns import SAMPLED_ROWS, find_text_column, list_leaves
from emodist.corpus.emotions import is_emotion
from emodist.corpus.labels import list_unused_columns, resolve_labels
from emodist.corpus.layout import NONE, Layout
from emodist.corpus.names import find_emotion_word, is_label_name, is_own_column
from emodist.corpus.nested import decode_cell, holds_records
from emodist.corpus.profiles import Column
from emodist.corpus.selection import split_condition
from emodist.corpus.tables import Table, normalise_name, quote_names
from emodist.errors import AmbiguityError

LAYOUT_COLUMN = "emodist_layout"  # in which a sheet from `suggest` says how to read it

_REJECTED = set("reject rejected ignore ignored skipped cancelled discarded timed-out".split())
_ACCEPTED = set("accept accepted approved submitted completed pending".split())
_SUMMARY = re.compile(r"(grand |column )?(totals?|sum|means?|average|median|sd|std|stdev)\W*")
_ONE_COLUMN_OF_NUMBERS = (
    "its numbers are read as one score. If they stand for classes, give --shape names.",
    "its numbers are read as classes. If they are one score, give --shape scores.",
)


def read_own_layout(table: Table) -> Layout | None:
    """What `suggest` wrote into a sheet, if anything."""
    for cell in dict.fromkeys(table.get_strings(LAYOUT_COLUMN)):
        with suppress(ValueError):
            if isinstance(settings := json.loads(cell), dict):
                return Layout.from_settings(settings)
    return None


def resolve_table(table: Table, earlier: Layout | None = None) -> Table:
    """With plain columns, only the rows that count, and no part of its layout in doubt.

    A sheet of a few rows says too little of its columns, so an `earlier` file's hold for it.
    """
    table = replace(table, notes=[*table.notes], left_out=table.left_out.copy())
    table.cells = table.cells.loc[:, [not is_own_column(x) for x in table.cells.columns]]
    if earlier and not table.layout.labels and _has_same_labels(table, earlier):
        table.layout = table.layout.fill_from(Layout(labels=earlier.labels, shape=earlier.shape))
    table.layout = replace(table.layout, text=find_text_column(table))
    _flatten(table)
    _leave_out_rejected(table)
    _fill_texts_down(table)
    table.layout = layout = resolve_labels(table)
    _require_no_summary(table)

    taken = f"labels from {', '.join(layout.labels)}" if layout.labels else "no labels"
    shape = f" (--shape {layout.shape})" * (layout.shape in ("raters", "long", "votes"))
    rater = f", rater from {layout.rater!r}" * (layout.rater not in (None, NONE))
    table.notes.append(f"{table.name}: text from {layout.text!r}, {taken}{shape}{rater}.")
    if len(layout.labels or []) == 1 and Column(table, (layout.labels or [])[0]).is_numeric:
        table.notes.append(f"{table.name}: {_ONE_COLUMN_OF_NUMBERS[layout.shape == 'names']}")
    if unused := list_unused_columns(table):
        table.notes.append(
            f"{table.name}: not read as ratings: {quote_names(unused)}. "
            "If any of them is, name all the labels with --labels."
        )
    return table


def _has_same_labels(table: Table, earlier: Layout) -> bool:
    before, here = (
        set(map(normalise_name, x)) for x in (earlier.labels or [], table.cells.columns)
    )
    return len(before) > 1 and before <= here and not any(map(is_emotion, here - before))


def _flatten(table: Table) -> None:
    """A column for each path. A list of records that holds the ratings gives a row for each."""
    text = table.layout.text or ""
    table.cells = table.cells.assign(**{text: np.array(table.get_texts(text), object)})
    while True:
        _keep_paths(table, [x for x in list_leaves(table, False) if x not in text.split(",")])
        if not (column := _find_answer_lists(table)):
            break
        cells = map(decode_cell, table.get_values(column))
        lists = [cell if holds_records(cell) else [None] for cell in cells]
        table.cells = table.cells.iloc[np.repeat(range(len(lists)), [*map(len, lists)])].copy()
        table.cells[column] = np.array([x for records in lists for x in records], object)
        if len(table.cells) > len(lists):
            table.notes.append(f"{table.name}: each record in {column!r} counts as a row.")

    def spread(path: str) -> list[str]:
        """An emotion's list has a score for each rater."""
        cells = map(decode_cell, table.get_values(path)) if find_emotion_word(path) else []
        raters = max((len(cell) for cell in cells if isinstance(cell, list)), default=0)
        return [f"{path}.{place}" for place in range(raters)] or [path]

    _keep_paths(table, [x for path in list_leaves(table) for x in spread(path)])


def _keep_paths(table: Table, paths: list[str]) -> None:
    if {*(paths := [table.layout.text or "", *paths])} != {*table.cells.columns}:
        columns = {path: table.get_values(path) for path in paths}
        table.cells = pd.DataFrame(columns, table.cells.index, dtype=object)


def _find_answer_lists(table: Table) -> str | None:
    sample = replace(table, cells=table.cells.head(SAMPLED_ROWS))
    lists = [
        x
        for x in sample.cells.columns
        if any(holds_records(decode_cell(y)) for y in sample.get_values(x))
    ]

    def holds_ratings(path: str) -> bool:
        cells = [x for x in sample.get_strings(path) if x]
        key = path.rpartition(".")[2]
        return (
            bool(find_emotion_word(key))
            or is_label_name(key)
            or is_mostly(map(names_emotions, cells))
        )

    paths = table.layout.labels or [x for x in list_leaves(sample) if lists and holds_ratings(x)]
    holders = [x for x in lists if any(f"{path}.".startswith(f"{x}.") for path in paths)]
    if len(holders) > 1:
        raise AmbiguityError(
            f"Where are the ratings of {table.name}? Name them with --labels: {quote_names(paths)}."
        )
    return holders[0] if holders else None


def _leave_out_rejected(table: Table) -> None:
    """By a column in which a labelling tool keeps its verdict, unless `--where` is about it."""
    layout = table.layout
    chosen_by = [split_condition(x)[0] for x in layout.where or []]
    settled = set(map(normalise_name, chosen_by + (layout.labels or [])))
    for column in table.cells.columns:
        cells = table.get_strings(column)
        if len(distinct := set(cells)) > 10 or normalise_name(column) in settled:
            continue
        verdicts = set(map(normalise_name, distinct))
        known = (normalise_name(x) in _REJECTED | _ACCEPTED for x in cells if x)
        if verdicts & _REJECTED and is_mostly(known) and not is_label_name(column):
            rejected = np.array([normalise_name(x) in _REJECTED for x in cells])
            reason = f"{' or '.join(sorted(verdicts & _REJECTED))} in {column!r} (see --where)"
            table.left_out += Counter({reason: int(rejected.sum())})
            if rejected.all():
                raise AmbiguityError(f"Every row of {table.name} is {reason}.")
            table.cells = table.cells[~rejected]


def _fill_texts_down(table: Table) -> None:
    """Where a text stands once over its raters or labels, as merged cells are saved in CSV."""
    text = table.layout.text or ""
    texts = pd.Series(table.get_strings(text), dtype=object)
    written = find_written(texts)
    if not written[0] or written.sum() < 2 or written.mean() > 0.6:
        return
    for column in table.cells.columns.drop(text):
        keys = np.array(table.get_strings(column), object)
        blocks = {tuple(x) for x in np.split(keys, np.flatnonzero(written)[1:])}
        if len(blocks) == 1 and len(block := blocks.pop()) == len({*block} - {""}):
            table.cells = table.cells.assign(**{text: texts.where(written).ffill().to_numpy()})
            table.notes.append(f"{table.name}: a row without a text is for the text above it.")
            return


def _require_no_summary(table: Table) -> None:
    if table.layout.ceiling is not None or table.layout.shape == "names":
        return
    texts = table.get_strings(text := table.layout.text or "")
    if not is_mostly(count_words(x) > 2 for x in texts[:100]):
        return
    for position in range(max(0, len(texts) - 4), len(texts)):
        if _SUMMARY.fullmatch(normalise_name(texts[position])):
            raise AmbiguityError(
                f"{table.locate(position, text)}: {texts[position]!r} looks like a summary of "
                f"the other rows. To leave it out, give --where '{text}!={texts[position]}'. "
                "If it is a text, give the top of the scale with --ceiling."
            )
