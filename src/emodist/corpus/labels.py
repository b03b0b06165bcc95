"""Which of a table's columns hold the ratings, and who gave them. If in doubt, ask."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace

import numpy as np

from emodist.corpus.cells import (
    is_mostly,
    parse_numbers,
)
from emodist.corpus.layout import NONE, Layout, join_names
from emodist.corpus.names import (
    is_rater_name,
    split_name,
    split_rater,
)
from emodist.corpus.profiles import Column
from emodist.corpus.repeats import group_repeats
from emodist.corpus.shapes import infer_shape
from emodist.corpus.tables import Table, normalise_name, quote_names
from emodist.errors import AmbiguityError, InputError

# Beside columns of scores these are bookkeeping. Beside a label's name they may be its score.
_WEIGHTS = {"intensity", "votes", "confidence", "total", "sum", "number"}


def resolve_labels(table: Table) -> Layout:
    """The table's layout, with its `rater`, `labels` and `shape`. It may have no labels."""
    layout = table.layout
    columns = {x: Column(table, x) for x in table.cells.columns if x != layout.text}
    layout = replace(layout, rater=_find_rater(table, columns))
    others = [x for x in columns.values() if x.name != layout.rater and x.name.strip()]
    if layout.labels:
        chosen = [x for name in layout.labels for x in _find_named(table, columns, name)]
    else:
        chosen = _infer_labels(replace(table, layout=layout), others)
    shape = (layout.shape or infer_shape(table, chosen)) if chosen else None
    return replace(layout, labels=[x.name for x in chosen], shape=shape)


def has_label(table: Table, name: str) -> bool:
    """Whether `--labels` would find a column by that name."""
    with suppress(InputError):
        return bool(_find_named(table, {x: Column(table, x) for x in table.cells.columns}, name))
    return False


def list_unused_columns(table: Table) -> list[str]:
    """Those that could be ratings, for all that their cells show, and are not read."""

    def could_be_ratings(column: Column) -> bool:
        if not column.answers or column.counts_rows or split_name(column.name)[-1:] == ["id"]:
            return False
        return (
            column.is_numeric
            or column.rates_an_emotion
            or column.holds_names
            or column.vectors is not None
        )

    used = {table.layout.text, table.layout.rater, *(table.layout.labels or [])}
    return [x for x in table.cells.columns if x not in used and could_be_ratings(Column(table, x))]


def _find_rater(table: Table, columns: dict[str, Column]) -> str | None:
    if wanted := table.layout.rater:
        return NONE if wanted == NONE else table.find_column(wanted)
    labels = set(map(normalise_name, table.layout.labels or []))
    names = [x for x in columns if is_rater_name(x) and normalise_name(x) not in labels]
    groupings = {group_repeats(table.get_strings(x)).tobytes() for x in names}
    if len(groupings) < 2:
        return names[0] if names else None
    if (texts := group_repeats(table.get_texts(table.layout.text or ""))).max() + 1 == len(texts):
        return None  # no text has two raters, so it makes no difference
    raise AmbiguityError(
        f"Which column of {table.name} names the rater? Give --rater with one of "
        f"{quote_names(names)}, or --rater none."
    )


def _find_named(table: Table, columns: dict[str, Column], wanted: str) -> list[Column]:
    """A label's name also finds its question, or its column for each rater."""
    try:
        name = table.find_column(wanted)
    except InputError:
        plain = normalise_name(wanted)
        inside = [x for x in columns.values() if x.name.startswith(f"{wanted}.")]
        about = [x for x in columns.values() if plain in (x.emotion, split_rater(x.name)[0])]
        if not (matches := inside or [x for x in about if x.is_numeric or x.rates_an_emotion]):
            raise
        return matches
    if name == table.layout.text:
        raise InputError(f"{table.name}: {name!r} cannot be both the text and a label.")
    return [Column(table, name)]


def _infer_labels(table: Table, others: list[Column]) -> list[Column]:
    emotions = [x for x in others if x.rates_an_emotion]
    rest = [x for x in others if x not in emotions]
    vectors = [x for x in rest if x.vectors is not None and not x.name.endswith("indices")]
    names = [x for x in rest if x.holds_names and not x.is_bookkeeping and x not in vectors]
    if not _are_alike(names):
        names = [x for x in names if not x.is_constant] or names
    numeric = [x for x in rest if x.may_be_scores and x not in names + vectors]
    scores = [x for x in numeric if not x.is_bookkeeping]
    candidates = [x for x in others if x in emotions or x in scores]

    if len(emotions) > 1 and not scores:
        return emotions
    weights = scores or [x for x in numeric if _WEIGHTS.intersection(split_name(x.name))]
    if len(names) == 1 and len(emotions) < 2 and weights and _has_rows_by_label(table, names[0]):
        if _are_alike(weights) and _is_full_grid(table, names[0]):
            return [*names, *weights]
        raise _ask_if_long(table, names[0], weights, f"--labels '{names[0].name}'")
    if scores and not (emotions or names):
        for column in (x for x in rest if x.answers and not x.is_numeric):
            if _has_rows_by_label(table, column) and _is_full_grid(table, column):
                raise _ask_if_long(table, column, scores, f"--rater '{column.name}'")
    if len(candidates) < 2:
        if emotions and emotions[0].is_numeric and not (names or vectors):
            return emotions
        if len(names + vectors) == 1 or (_are_alike(names) and not vectors):
            return names + vectors
    elif _add_up(table, candidates):
        return candidates
    elif not (emotions or names or vectors) and _share_a_scale(candidates):
        # A label may well be called "time" or "confidence".
        ends = _find_ends(candidates)
        on_the_scale = [x for x in numeric if x in scores or _find_ends([x]) == ends]
        if on_the_scale == candidates:
            return candidates
        candidates = on_the_scale
    if not (candidates := candidates + names + vectors):
        return []
    raise AmbiguityError(
        f"Which columns of {table.name} are the labels? Name them with --labels (and the text "
        f"with --text). The candidates: {join_names([x.name for x in candidates])}"
    )


def _ask_if_long(table: Table, names: Column, scores: list[Column], otherwise: str) -> InputError:
    return AmbiguityError(
        f"{table.name} has a row for each text and {names.name!r}. If that is the label which the "
        "row scores, name it and then the scores, or each rater's: --labels "
        f"'{join_names([x.name for x in (names, *scores)])}'. If not, give {otherwise}."
    )


def _are_alike(columns: list[Column]) -> bool:
    """`emotion` and `emotion2`, or `rater_a` and `rater_b`."""
    stems = (split_rater(x.name)[0].split() for x in columns)
    return len({" ".join(x for x in words if not x.isdecimal()) for words in stems}) == 1


def _has_rows_by_label(table: Table, names: Column) -> bool:
    """Whether one rater gives a text several rows, with different labels."""
    texts = group_repeats(table.get_texts(table.layout.text or "")).tolist()
    rows = list(zip(texts, table.get_strings(table.layout.rater or NONE), strict=True))
    labels = Counter(row for row, _ in set(zip(rows, table.get_strings(names.name), strict=True)))
    return is_mostly((count > 1 for count in labels.values()), 0.1)


def _is_full_grid(table: Table, names: Column) -> bool:
    """Whether nearly every text has a row for every label."""
    columns = (
        map(normalise_name, table.get_strings(x)) for x in (table.layout.text or "", names.name)
    )
    pairs = {pair for pair in zip(*columns, strict=True) if all(pair)}
    return len(pairs) >= 0.8 * len({text for text, _ in pairs}) * len({label for _, label in pairs})


def _add_up(table: Table, columns: list[Column]) -> bool:
    """As percentages do. Empty columns, in a sheet that is yet to be rated, do too."""
    with suppress(InputError):
        values = parse_numbers(table, [x.name for x in columns]).values
        totals = np.nansum(values[~np.isnan(values).all(axis=1)], axis=1)
        return not len(totals) or bool(len(totals) > 2 and np.ptp(totals) <= 0.03 * totals.max())
    return False


def _share_a_scale(columns: list[Column]) -> bool:
    tops = [x.values.max(initial=0) for x in columns]
    return bool(0 < max(tops) <= min(100, 1.5 * min(tops)))


def _find_ends(columns: list[Column]) -> tuple[float, float]:
    values = np.concatenate([x.values for x in columns])
    return values.min(initial=np.inf), values.max(initial=0)
