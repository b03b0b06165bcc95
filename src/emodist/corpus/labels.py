"""Which of a table's columns hold the ratings, in what shape, and by whom. If in doubt, ask."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice

import numpy as np
import pandas as pd

from emodist.corpus.cells import (
    count_words,
    is_answer,
    is_mostly,
    is_number,
    names_emotions,
    parse_numbers,
)
from emodist.corpus.columns import SAMPLED_ROWS
from emodist.corpus.emotions import is_emotion
from emodist.corpus.layout import NONE, Layout
from emodist.corpus.names import (
    LABEL_NAMES,
    find_emotion_word,
    is_bookkeeping,
    is_label_name,
    is_rater_name,
    split_rater,
    split_words,
)
from emodist.corpus.nested import decode_cell
from emodist.corpus.repeats import group_repeats
from emodist.corpus.tables import Table, normalise_name, quote_names
from emodist.errors import AmbiguityError, InputError


class Column:
    """What a column's name and a sample of its cells suggest."""

    def __init__(self, table: Table, name: str) -> None:
        self.name, self._table = name, table
        description = table.descriptions.get(name, "")
        is_coded = not find_emotion_word(name) and find_emotion_word(description)  # as Q2_1 is
        self.wording = description if is_coded else name
        self.emotion = find_emotion_word(self.wording)
        self.is_bookkeeping = is_bookkeeping(name) and not is_emotion(name)

    @cached_property
    def answers(self) -> list[str]:
        """The first that are filled in: a few rated rows may lie anywhere in a large pile."""
        missing = set(map(normalise_name, self._table.layout.missing or []))
        cells = filter(is_answer, self._table.get_strings(self.name))
        known = (x for x in cells if not missing or normalise_name(x) not in missing)
        return list(islice(known, SAMPLED_ROWS))

    @cached_property
    def is_numeric(self) -> bool:
        scale = set(map(normalise_name, self._table.layout.scale or []))
        return is_mostly((is_number(x) or normalise_name(x) in scale for x in self.answers), 0.49)

    @cached_property
    def values(self) -> np.ndarray:
        """None at all where the user must first say how to read them."""
        with suppress(InputError):
            sample = replace(
                self._table, cells=pd.DataFrame({self.name: self.answers}, dtype=object)
            )
            values = parse_numbers(sample, [self.name], self._table.layout).values
            return values[~np.isnan(values)]
        return np.array([])

    @cached_property
    def is_constant(self) -> bool:
        return len(self._table.cells) > 2 and len(set(self._table.get_strings(self.name))) == 1

    @cached_property
    def counts_rows(self) -> bool:
        if len(self.answers) < 5 or not re.fullmatch(r"\d{1,18}", self.answers[0]):
            return False
        return all(x == str(n) for n, x in enumerate(self.answers, int(self.answers[0])))

    @property
    def may_be_scores(self) -> bool:
        return self.is_numeric and not self.is_constant and not self.counts_rows

    @cached_property
    def rates_an_emotion(self) -> bool:
        """By its name alone, or as one of a family: `ApprovalRate` has no `FearRate` beside it."""
        if is_emotion(self.name):
            return True
        if not self.emotion or self.is_bookkeeping:
            return False
        others = (Column(self._table, name) for name in self._table.cells.columns)
        frames = (x.frame for x in others if x.emotion not in (None, self.emotion))
        related = any(len(x & self.frame) >= 0.8 * min(len(x), len(self.frame)) > 0 for x in frames)
        worded = not is_mostly(count_words(x) > 4 or names_emotions(x) for x in self.answers)
        return related and (self.is_numeric or (worded and len(set(self.answers)) <= 11))

    @property
    def frame(self) -> set[str]:
        """The words around the emotion."""
        return set(split_words(self.wording)) - {self.emotion}

    @cached_property
    def holds_names(self) -> bool:
        if self.is_numeric:  # the numbers of classes
            return normalise_name(self.name) in LABEL_NAMES
        prose = is_mostly(count_words(x) > 3 for x in self.answers)
        return is_mostly(map(names_emotions, self.answers)) or (
            is_label_name(self.name) and not prose
        )

    @cached_property
    def vectors(self) -> np.ndarray | None:
        """Lists of numbers, all of one length."""
        lists = [decode_cell(x) for x in self.answers]
        sizes = {len(x) if isinstance(x, list) else 0 for x in lists}
        if len(sizes) != 1 or min(sizes) < 2:
            return None
        numeric = all(isinstance(x, int | float) for row in lists for x in row)
        return np.array(lists, float) if numeric else None


def resolve_labels(table: Table) -> Layout:
    """The table's layout, with its `rater`, `labels` and `shape`. It may have no labels."""
    layout = table.layout
    columns = {
        x: Column(table, x) for x in table.cells.columns if x not in list_text_columns(table)
    }
    layout = replace(layout, rater=_find_rater(table, columns))
    others = [x for x in columns.values() if x.name != layout.rater and x.name.strip()]
    if layout.labels:
        chosen = [x for name in layout.labels for x in _find_named(table, columns, name)]
    else:
        chosen = _infer_labels(replace(table, layout=layout), others)
    shape = layout.shape or _infer_shape(table, chosen) if chosen else None
    return replace(layout, labels=[x.name for x in chosen], shape=shape)


def has_label(table: Table, name: str) -> bool:
    """Whether `--labels` would find a column by that name."""
    with suppress(InputError):
        return bool(_find_named(table, {x: Column(table, x) for x in table.cells.columns}, name))
    return False


def list_text_columns(table: Table) -> list[str]:
    text = table.layout.text or ""
    return [text] if text in table.cells else text.split(",")


def list_unused_columns(table: Table) -> list[str]:
    """Those that could be ratings, for all that their cells show, and are not read."""

    def could_be_ratings(column: Column) -> bool:
        if not column.answers or column.counts_rows or split_words(column.name)[-1:] == ["id"]:
            return False
        return (
            column.is_numeric
            or column.rates_an_emotion
            or column.holds_names
            or column.vectors is not None
        )

    used = {*list_text_columns(table), table.layout.rater, *(table.layout.labels or [])}
    return [x for x in table.cells.columns if x not in used and could_be_ratings(Column(table, x))]


def name_scores(table: Table, names: list[str], by_rater: bool) -> list[tuple[str, str]]:
    """Each column's label, and its rater if a label has a column for each."""
    columns = [Column(table, name) for name in names]
    if by_rater:
        return [_split_label_and_rater(x) for x in columns]
    repeats = Counter(x.emotion for x in columns)

    def name_label(column: Column) -> str:
        # A question, or one of a family of names, is known by its emotion, as the prior knows it.
        is_question = column.wording != column.name or len(split_words(column.name)) > 2
        renamed = (is_question or column.rates_an_emotion) and not is_emotion(column.name)
        if column.emotion and repeats[column.emotion] == 1 and renamed:
            return column.emotion
        item = re.search(r"\[([^\]]+)\]\s*$", column.name)
        return normalise_name(item[1] if item else column.name)

    labels = [name_label(x) for x in columns]
    distinct = len(set(labels)) == len(labels)
    return [(x, "") for x in (labels if distinct else map(normalise_name, names))]


def _split_label_and_rater(column: Column) -> tuple[str, str]:
    label, rater = split_rater(column.wording)
    if column.emotion:
        rest = "_".join(word for word in label.split() if word != column.emotion)
        return column.emotion, rater or rest or "1"
    return (label, rater) if rater else (label.rpartition(" ")[0], label.rpartition(" ")[2])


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
    if name in list_text_columns(table):
        raise InputError(f"{table.name}: {name!r} cannot be both the text and a label.")
    return [columns[name]]


def _infer_labels(table: Table, others: list[Column]) -> list[Column]:
    emotions = [x for x in others if x.rates_an_emotion]
    rest = [x for x in others if x not in emotions]
    vectors = [x for x in rest if x.vectors is not None and split_words(x.name)[-1:] != ["indices"]]
    names = [x for x in rest if x.holds_names and not x.is_bookkeeping and x not in vectors]
    if not _are_alike(names):
        names = [x for x in names if not x.is_constant] or names
    numeric = [x for x in rest if x.may_be_scores and x not in names]
    scores = [x for x in numeric if not x.is_bookkeeping]
    candidates = [x for x in others if x in emotions or x in scores]

    if len(names) == 1 and len(emotions) < 2 and numeric and _has_rows_by_label(table, names[0]):
        weights = scores or [x for x in numeric if {"intensity", "votes"} & {*split_words(x.name)}]
        if (
            weights
            and (len(weights) == 1 or _are_alike(weights))
            and _is_full_grid(table, names[0])
        ):
            return [*names, *weights]
        if weights:
            raise AmbiguityError(
                f"{table.name} has several rows for a text, each with a label in "
                f"{names[0].name!r}. If each row scores that label, name both columns, as in "
                f"--labels '{names[0].name},{weights[0].name}'; the candidates are "
                f"{quote_names(x.name for x in weights)}. If not, give --labels '{names[0].name}'."
            )
    if len(emotions) > 1 and not scores:
        return emotions
    if len(candidates) > 1:
        if _add_up(table, candidates):
            return candidates
        if not (emotions or names or vectors) and _share_a_scale(candidates):
            # A label may well be called "time" or "confidence".
            ends = _find_ends(candidates)
            if not (
                doubtful := [x for x in numeric if x not in scores and _find_ends([x]) == ends]
            ):
                return candidates
            candidates += doubtful
    elif (
        len(named := names + vectors) == 1
        or not (named or candidates)
        or (not vectors and _are_alike(names))
    ):
        return named
    raise AmbiguityError(
        f"Which columns of {table.name} are the labels? Name them with --labels (and the text "
        f"with --text). The candidates: {','.join(x.name for x in candidates + names + vectors)}"
    )


def _infer_shape(table: Table, chosen: list[Column]) -> str:
    first, *rest = chosen
    if not rest:
        if (votes := first.vectors) is None:
            return "names"
        # Votes for labels compete, where raters who each give a label's number agree.
        if (
            (votes % 1).any()
            or votes.max() <= 1
            or votes.sum(axis=1).var() < votes.var(axis=0).sum()
        ):
            return "votes"
        raise AmbiguityError(
            f"{table.name}: {first.name!r} has lists such as {first.answers[0]}. If each place is "
            "a label's score, give --shape votes. If each number is a label, give --shape names."
        )
    worded = [x for x in chosen if x.answers and not x.is_numeric and not x.rates_an_emotion]
    if (
        len(worded) == 1
        and any(x.is_numeric for x in chosen)
        and (worded[0].holds_names or worded[0] is first)
    ):
        return "long"
    if worded and not any(x.is_numeric for x in chosen) and (any(x.holds_names for x in worded)):
        return "names"

    pairs = [_split_label_and_rater(x) for x in chosen]
    labels = {label for label, _ in pairs}
    if not 1 < len(labels) < len(set(pairs)) == len(pairs):
        return "scores"
    # With `text_1` beside `text_2`, `joy_2` is not a second rater's.
    numbered = all(x.emotion for x in chosen) and not re.search(r"\d$", table.layout.text or "")
    if all(
        split_rater(x.wording)[1] or (numbered and re.fullmatch(r"\d+", rater))
        for x, (_, rater) in zip(chosen, pairs, strict=True)
    ):
        return "raters"
    if table.layout.labels and not any(x.emotion for x in chosen):
        return "scores"
    label = Counter(label for label, _ in pairs).most_common(1)[0][0]
    twins = [x.name for x, pair in zip(chosen, pairs, strict=True) if pair[0] == label]
    raise AmbiguityError(
        f"{table.name} has several columns for {label}: {quote_names(twins)}. If each is a "
        "rater's, give --shape raters. If each is a label of its own, give --shape scores. "
        "Or choose among them with --labels."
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
        values = parse_numbers(table, [x.name for x in columns], table.layout).values
        totals = np.nansum(values[~np.isnan(values).all(axis=1)], axis=1)
        return not len(totals) or bool(len(totals) > 2 and np.ptp(totals) <= 0.03 * totals.max())
    return False


def _share_a_scale(columns: list[Column]) -> bool:
    tops = [x.values.max(initial=0) for x in columns]
    return bool(0 < max(tops) <= min(100, 1.5 * min(tops)))


def _find_ends(columns: list[Column]) -> tuple[float, float]:
    values = np.concatenate([x.values for x in columns])
    return values.min(initial=np.inf), values.max(initial=0)
