"""Which of a table's columns is the text, and which are labels. Where it is not clear, ask."""

import re

import numpy as np
import pandas as pd

from emodist.corpus.emotions import is_emotion
from emodist.corpus.tables import TEXT_NAMES, Table, normalise_name
from emodist.errors import InputError

_MISSING = {"", "na", "n/a", "nan", "null", "none", "#n/a"}
_TICKS = {"true": "1", "yes": "1", "x": "1", "false": "0", "no": "0"}
_LABEL_NAMES = set("label labels emotion emotions class category sentiment feeling".split())
# A column with one of these in its name is bookkeeping.
_NOT_LABELS = set(
    "id ids uid index idx unnamed row no nr number date time timestamp year month day week "
    "created published rater raters annotator coder participant respondent worker user subject "
    "item age gender sex wave round batch group split fold duration length words comments replies "
    "shares retweets views followers votes total sum confidence intensity uncertainty dominant "
    "url".split()
)
_SAMPLED_ROWS = 1000


def _split_name(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def find_text_column(table: Table, wanted: str | None) -> str:
    if wanted:
        return table.find_column(wanted)
    names = list(table.cells.columns)
    if len(exact := [name for name in names if normalise_name(name) == "text"]) == 1:
        return exact[0]
    sample = Table(table.name, table.cells.head(_SAMPLED_ROWS))

    def is_prose(name: str) -> bool:
        cells = [x for x in sample.get_strings(name) if x.strip()]
        # A script without spaces has long words.
        sizes = [len(re.findall(r"(?<!\S)[^\W\d]+|[\u0e00-\u0eff\u3040-\u9fff]", x)) for x in cells]
        return bool(cells and np.median(sizes) >= 3) and normalise_name(name) not in _LABEL_NAMES

    prose, named = (
        [x for x in names if is_prose(x)],
        [x for x in names if normalise_name(x) in TEXT_NAMES],
    )
    candidates = prose if set(prose) & set(named) else prose + named or names
    if len(candidates) == 1:
        return candidates[0]
    raise InputError(
        f"Which column of {table.name} is the text? Name it with --text: "
        f"{', '.join(map(repr, candidates))}."
    )


def parse_numbers(table: Table, column: str) -> tuple[pd.Series, pd.Series]:
    """A column's values, NaN where there is none, and which cells are neither that nor a number."""
    cells = pd.Series(table.get_strings(column), table.cells.index, dtype=object)
    cells = cells.map(lambda x: re.sub(r"(?<=\d)\s+(?=\d{3}\b)|\s*%$", "", x.strip().lower()))
    missing, cells = cells.isin(_MISSING), cells.map(lambda x: _TICKS.get(x, x))
    commas = cells[cells.str.contains(",", regex=False)]
    unclear = commas.str.fullmatch(r"[1-9]\d{0,2},\d{3}")  # 1,250
    grouped = commas.str.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
    if len(commas) and unclear.all():
        raise InputError(
            f"{table.name}, row {commas.index[0]}, column {column!r}: {commas.iloc[0]} may be in "
            "thousands or have a decimal comma. Save the numbers without a comma."
        )
    cells = cells.str.replace(",", "" if grouped.all() else ".", regex=False)
    values = pd.to_numeric(cells.where(~missing), errors="coerce").astype(float)
    return values, values.isna() & ~missing


def find_label_columns(
    table: Table, text: str, wanted: list[str] | None, names_only: bool = False
) -> list[str]:
    """Score columns, or one column of label names, or none if nothing looks like a label."""
    if wanted:
        columns = [table.find_column(name) for name in wanted]
        if text in columns:
            raise InputError(f"{table.name}: {text!r} cannot be both the text and a label.")
        return columns

    others = [x for x in table.cells.columns if x != text and x.strip()]
    emotions = [x for x in others if is_emotion(x)]
    unrecognised = [
        x for x in others if x not in emotions and _NOT_LABELS.isdisjoint(_split_name(x))
    ]
    by_name = [x for x in unrecognised if normalise_name(x) in _LABEL_NAMES]
    if names_only:
        return by_name[:1]
    scores = {
        x: v
        for x in unrecognised
        if x not in by_name and (v := _sample_scores(table, x)) is not None
    }

    if len(emotions) > 1 and not scores:
        return emotions
    candidates = [x for x in others if x in emotions or x in scores]
    if len(candidates) > 1:
        values = pd.DataFrame({x: parse_numbers(table, x)[0] for x in candidates}).dropna(how="all")
        totals, tops = values.sum(axis=1), values.max()
        add_up = len(values) > 2 and np.ptp(totals) <= 0.03 * totals.max()
        one_scale = tops.max() <= min(100, 1.5 * tops.min()) and not emotions and not by_name
        if values.empty or add_up or one_scale:
            return candidates
    else:
        by_name = by_name or [x for x in unrecognised if _holds_emotions(table, x)]
        if len(by_name) == 1 or not (by_name or candidates):
            return by_name
    raise InputError(
        f"Which columns of {table.name} are the labels? Name them with --labels (and the text "
        f"with --text). The candidates: {','.join(candidates + by_name)}"
    )


def _sample_scores(table: Table, column: str) -> pd.Series | None:
    """A column's values, unless they are mostly words or plainly number the rows."""
    sample = Table(table.name, table.cells.head(_SAMPLED_ROWS))
    try:
        values, bad = parse_numbers(sample, column)
    except InputError:  # they are numbers of some kind, so the user must say
        return pd.Series(dtype=float)
    values = values.dropna()
    counts_rows = len(values) > 4 and (values.diff()[1:] == 1).all()
    return None if bad.sum() > len(values) or counts_rows or values.empty else values


def _holds_emotions(table: Table, column: str) -> bool:
    cells = [x for x in table.get_strings(column)[:_SAMPLED_ROWS] if x.strip()]
    return 2 * sum(any(map(is_emotion, re.split(r"[,;|]", x))) for x in cells) > len(cells)
