"""From tables in any of their shapes to texts with scores."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from emodist.corpus.columns import find_label_columns, find_text_column, parse_numbers
from emodist.corpus.emotions import is_emotion
from emodist.corpus.repeats import group_repeats
from emodist.corpus.scores import MAX_LABELS
from emodist.corpus.tables import Table, normalise_name
from emodist.errors import InputError


@dataclass
class Ratings:
    texts: list[str]  # without repeats
    scores: pd.DataFrame  # a row for each of them, a column a label, from 0; indexed by id
    unlabelled: list[str]
    notes: list[str]  # what was taken, for the user


def read_ratings(
    tables: Sequence[Table],
    text: str | None = None,
    labels: list[str] | None = None,
    floor: float | None = None,
) -> Ratings:
    """The rows of all `tables`, with those of one text pooled. `floor` means "none of it"."""
    ids: list[object] = []
    columns: list[str] = []
    texts, parts, notes = [], [], []
    for table in tables:
        column = find_text_column(table, text)
        # A sheet of a few rows says too little of its columns, so an earlier file's labels hold.
        earlier, here = (
            set(map(normalise_name, columns)),
            set(map(normalise_name, table.cells.columns)),
        )
        same_columns = (
            len(earlier) > 1 and earlier <= here and not any(map(is_emotion, here - earlier))
        )
        columns = find_label_columns(table, column, labels or (columns if same_columns else None))
        texts += table.get_strings(column)
        id_columns = [name for name in table.cells.columns if normalise_name(name) == "id"]
        ids += table.get_strings(id_columns[0]) if id_columns else table.cells.index.tolist()
        parts.append(_read_scores(table, columns, floor or 0))
        taken = f"labels from {', '.join(columns)}" if columns else "no labels"
        notes += [*table.notes, f"{table.name}: text from {column!r}, {taken}."]

    rated = {t.name: x for t, x in zip(tables, parts, strict=True) if x.notna().any(axis=None)}
    if not rated:
        raise InputError(
            f"{', '.join(table.name for table in tables)} has no scores or label names. "
            "If it has, name their columns with --labels."
        )
    _require_same_labels(rated)
    names = list(dict.fromkeys(name for part in rated.values() for name in part.columns))
    scores = pd.concat([part.reindex(columns=names) for part in parts], ignore_index=True)
    where = ", ".join(rated)
    if not 2 <= len(names) <= MAX_LABELS:
        raise InputError(
            f"{where} has {len(names):,} label{'s' * (len(names) != 1)} ({', '.join(names[:5])}); "
            f"a mix needs 2 to {MAX_LABELS}."
        )
    low, high = np.nanmin(scores.to_numpy()), np.nanmax(scores.to_numpy())
    if floor is None and low >= 1 and 1 < high <= 11:
        raise InputError(
            f"The scores in {where} run from {low:g} to "
            f'{high:g}, like a rating scale. If 1 means "not at all", '
            "give --floor 1. If it means a little, give --floor 0."
        )

    rows = pd.Series(texts, dtype=object)
    written, labelled = rows.str.strip() != "", scores.notna().any(axis=1)
    kept = (scores - (floor or 0)).fillna(0)[written & labelled]
    groups = group_repeats(rows[kept.index])
    pooled = kept.groupby(groups).mean()
    counts = {
        "labelled texts": len(pooled),
        "of them all zero (no emotion)": (~pooled.any(axis=1)).sum(),
        "unlabelled rows": (written & ~labelled).sum(),
    }
    rare_counts = {
        "further rows pooled with the same text": len(kept) - len(pooled),
        "rows without a text, skipped": (~written).sum(),
    }
    counts |= {what: count for what, count in rare_counts.items() if count}
    notes.append("; ".join(f"{count:,} {what}" for what, count in counts.items()) + ".")
    if pooled.empty:
        raise InputError(f"No row of {where} has both a text and a score.")
    first_rows = kept.index[np.unique(groups, return_index=True)[1]]
    pooled.index = pd.Index([ids[row] for row in first_rows], name="id")
    if pooled.index.has_duplicates:  # then they are not the texts' ids
        pooled.index = pd.Index(first_rows + 1, name="id")
    return Ratings(rows[first_rows].tolist(), pooled, rows[written & ~labelled].tolist(), notes)


def is_rated(table: Table, columns: list[str]) -> np.ndarray:
    return _read_scores(table, columns, -np.inf).notna().any(axis=1).to_numpy()


def _read_scores(table: Table, columns: list[str], floor: float) -> pd.DataFrame:
    """A column a label. A row of NaN is unlabelled; any other NaN is a cell left blank for none."""
    if len(columns) == 1:
        return _read_label_names(table, columns[0])
    scores = {}
    for column in columns:
        values, bad = parse_numbers(table, column)
        if len(wrong := values.index[bad | (values < floor) | np.isinf(values)]):
            raise InputError(
                f"{table.name}, row {wrong[0]}, column {column!r}: "
                f"{table.cells.at[wrong[0], column]!r} is not a score, which is a finite number "
                f"from {floor:g} up."
            )
        if normalise_name(column) in scores:
            raise InputError(f"{table.name} has the label {normalise_name(column)!r} twice.")
        scores[normalise_name(column)] = values
    return pd.DataFrame(scores, table.cells.index)


def _read_label_names(table: Table, column: str) -> pd.DataFrame:
    """Each cell names a label, or lists some: `joy; fear`, `["joy", "fear"]`; `[]` is none."""
    cells = pd.Series(table.get_strings(column), table.cells.index, dtype=object).str.strip()
    if cells.str.fullmatch(r"-?\d*[.,]\d+").any() and cells.str.contains(".", regex=False).any():
        raise InputError(f"{table.name}: {column!r} is one score, and a mix needs two or more.")
    lists = [
        {normalise_name(x.strip(" '\"[]")) for x in re.split(r"[,;|]", cell)} - {""}
        for cell in cells
    ]
    names = sorted(set().union(*lists))
    if len(names) > MAX_LABELS:
        raise InputError(
            f"{table.name}: {column!r} has {len(names):,} labels; the limit is {MAX_LABELS}."
        )
    ticks = pd.DataFrame([[float(x in row) for x in names] for row in lists], cells.index, names)
    ticks.loc[cells.str.lower().isin(["", "na", "n/a"])] = np.nan
    ticks = ticks.drop(columns=["na", "n/a"], errors="ignore")
    ticks.attrs["open"] = True  # another file may name other labels
    return ticks


def _require_same_labels(parts: dict[str, pd.DataFrame]) -> None:
    everything = {name for part in parts.values() for name in part.columns}
    for file, part in parts.items():
        if (lacking := everything - set(part.columns)) and not part.attrs.get("open"):
            raise InputError(
                f"{file} lacks labels that another file has: {', '.join(sorted(lacking))}."
            )
