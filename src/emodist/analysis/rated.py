"""The rows that have ratings, in a pile's own file or in others, and how each was picked."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from emodist.analysis.sampling import CHOSEN, DRAW, PROBABILITY, ROW, Draw
from emodist.analysis.strata import Population
from emodist.corpus.cells import is_answer
from emodist.corpus.labels import has_label
from emodist.corpus.layout import Layout
from emodist.corpus.profiles import Column
from emodist.corpus.reading import read_table
from emodist.corpus.repeats import normalise_text
from emodist.corpus.resolution import read_own_layout, resolve_table
from emodist.corpus.shapes import read_answers
from emodist.corpus.tables import Table, TableStream, normalise_name
from emodist.errors import AmbiguityError, InputError

MAX_RATED = 200_000
_SAMPLED_CELLS = 300  # of each column, to tell which hold ratings


class RatedRow(NamedTuple):
    text: str  # normalised
    written: str  # as it stands
    file: str
    row: int | None  # its number in the pile, if the file says
    group: str | None  # likewise
    draw: Draw | None
    probability: float | None
    is_chosen: bool  # by active learning

    @property
    def is_random(self) -> bool:
        return not self.is_chosen and bool(self.draw or self.probability)

    @property
    def is_unmarked(self) -> bool:
        return not self.is_chosen and not self.is_random


def read_rated_files(
    files: Sequence[str], population: Population, options: Layout, wanted: Sequence[str]
) -> list[Table]:
    """Without any files, the pile's own rows. The pile may be one of them too."""
    tables, pile = [], Path(population.source.name).resolve()
    for place, file in {Path(file).resolve(): file for file in files}.items():
        if place == pile:
            tables += find_ratings(population, wanted)
        else:
            tables.append(_read_rated_file(file, options, population.text))
    return tables if files else find_ratings(population, wanted)


def _read_rated_file(file: str, options: Layout, text: str) -> Table:
    """The `options` for a file's format are the pile's, and apply here only if they are needed."""
    answers = replace(options, where=None, text=None)
    plain = replace(answers, encoding=None, separator=None, quotes=None, sheet=None, header=None)
    try:
        table = read_table(file, plain)
    except InputError:
        table = read_table(file, answers)
    return complete_layout(table, text)


def complete_layout(table: Table, text: str) -> Table:
    """By what the sheet says of itself, and else by the pile's column of texts."""
    layout = table.layout.fill_from(read_own_layout(table) or Layout())
    return replace(
        table, layout=layout.fill_from(Layout(text=text if text in table.cells else None))
    )


def find_ratings(population: Population, wanted: Sequence[str]) -> list[Table]:
    """The pile's own rated rows, as one table or none."""
    own = resolve_own_ratings(sample_filled_cells(population), wanted)
    return collect_own_ratings(population.source, own.layout) if own else []


def list_predicted_columns(columns: Sequence[str]) -> list[str]:
    """Those that `predict` has added, if it has."""
    numbers = [x for x in columns if x.startswith(("p_", "score_"))]
    others = [x for x in columns if x in ("dominant", "intensity", "uncertainty", "language")]
    return numbers + others if numbers and others else []


def sample_filled_cells(population: Population) -> Table:
    """Each column's first rows with an answer: a few ratings may lie anywhere in a large pile."""
    source, text, strata = population.source, population.text, population.strata
    dropped = {strata.by, strata.time, *list_predicted_columns(source.columns)} - {text}
    wanted = {name: _SAMPLED_CELLS for name in source.columns if name not in dropped}
    columns, frames = list(wanted), []
    for part in source.read_parts():
        rows: set[int] = set()
        for name in [name for name, count in wanted.items() if count]:
            rows.update(filled := _find_filled(part, name)[: wanted[name]])
            wanted[name] -= len(filled)
        frames.append(part.cells.iloc[sorted(rows)][columns])
        if not any(wanted.values()):
            break
    layout = replace(part.layout, text=text)
    return complete_layout(replace(part, cells=pd.concat(frames), layout=layout), text)


def resolve_own_ratings(sample: Table, wanted: Sequence[str]) -> Table | None:
    """The pile's columns of ratings, if it has any of the `wanted` labels, or else any at all."""
    present = [name for name in wanted if has_label(sample, name)]
    if present:
        shape = "scores" if len(present) == 1 and len(wanted) > 1 else sample.layout.shape
        layout = replace(sample.layout, labels=present, shape=shape)
        return resolve_table(replace(sample, layout=layout))
    if wanted:
        with suppress(InputError):  # its other columns are no concern of these labels'
            own = resolve_table(replace(sample, layout=replace(sample.layout, labels=None)))
            labels = set(read_answers(own).labels)
            if own.layout.labels and (not labels or labels & set(wanted)):
                return own
        return None
    try:
        own = resolve_table(sample)
    except AmbiguityError:  # as between likes and shares
        if any(Column(sample, name).rates_an_emotion for name in sample.cells.columns):
            raise
        return None
    return own if own.layout.labels else None


def collect_own_ratings(source: TableStream, layout: Layout) -> list[Table]:
    """The pile's rows that have something in that layout's columns of labels."""
    frames, count = [], 0
    for part in source.read_parts():
        rows = {row for name in layout.labels or [] for row in _find_filled(part, name)}
        frames.append(part.cells.iloc[sorted(rows)])
        if (count := count + len(rows)) > MAX_RATED:
            raise InputError(f"{source.name} has over {MAX_RATED:,} rated rows, the limit.")
    cells = pd.concat(frames).drop(columns=list_predicted_columns(source.columns))
    if ROW not in cells:
        cells[ROW] = cells.index
    return [Table(source.name, cells, layout=layout)] if count else []


def list_rated_rows(table: Table, by: str | None) -> list[RatedRow]:
    """A row of the file for each that has an answer, so several for a text with several raters."""
    resolved = resolve_table(table)
    given = read_answers(resolved).given.any(axis=0)
    resolved.cells = resolved.cells.iloc[np.flatnonzero(given)]
    own = replace(table, cells=table.cells.loc[resolved.cells.index])
    groups = own.get_strings(by) if by and by in own.cells else [""] * len(own.cells)
    draws = [cell.strip() for cell in own.get_strings(DRAW)]
    known = {cell: Draw.from_cell(cell) for cell in set(draws)}
    columns = (
        resolved.get_strings(resolved.layout.text or ""),
        own.get_strings(ROW),
        groups,
        draws,
        _read_probabilities(own),
    )
    return [
        RatedRow(
            normalise_text(text),
            text,
            table.name,
            int(row) if row.isdecimal() else None,
            normalise_name(group) or None,
            known[draw],
            probability,
            draw == CHOSEN,
        )
        for text, row, group, draw, probability in zip(*columns, strict=True)
        if text.strip()
    ]


def _read_probabilities(table: Table) -> list[float | None]:
    cells = [x.strip() if is_answer(x) else "" for x in table.get_strings(PROBABILITY)]
    numbers = pd.to_numeric(pd.Series([x.replace(",", ".") for x in cells]), errors="coerce")
    for row, (cell, number) in enumerate(zip(cells, numbers, strict=True)):
        if cell and not 0 < number <= 1:
            raise InputError(
                f"{table.locate(row, PROBABILITY)}: {cell!r} is not a probability, which is above "
                "0 and at most 1. Leave this column as `suggest` wrote it."
            )
    return [number if cell else None for cell, number in zip(cells, numbers, strict=True)]


def _find_filled(part: Table, column: str) -> list[int]:
    cells = part.get_strings(column)
    filled = {x for x in set(cells) if x and (is_answer(x) or normalise_name(x) == "none")}
    return [row for row, cell in enumerate(cells) if cell in filled] if filled else []
