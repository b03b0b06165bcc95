"""From a table in any of its shapes to answers: a row for a text and a rater, a column a label."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from emodist.corpus.cells import Numbers, count_names, is_answer, parse_numbers, parse_vector
from emodist.corpus.names import is_class_name, is_label_name, split_rater
from emodist.corpus.profiles import Column, name_scores
from emodist.corpus.repeats import group_repeats
from emodist.corpus.scores import MAX_LABELS
from emodist.corpus.tables import Table, normalise_name, quote_names
from emodist.errors import AmbiguityError, InputError


class Answers(NamedTuple):
    """A table's rows, once for each rater who has columns of their own, or else once."""

    labels: list[str]
    scores: np.ndarray  # (raters, rows, labels), as they were given; NaN where there is none
    implied: np.ndarray  # which of those NaN stand for "none of it"
    unanswered: np.ndarray  # and which are marked as no answer
    raters: list[str]  # "" where the columns are no rater's own
    columns: dict[tuple[str, str], str]  # the table's, by label and rater

    @property
    def given(self) -> np.ndarray:
        """(raters, rows): which have any score."""
        return np.asarray(~np.isnan(self.scores).all(axis=2))


def infer_shape(table: Table, columns: list[Column]) -> str:
    first, numeric = columns[0], [x for x in columns if x.is_numeric]
    if len(columns) == 1:
        if first.vectors is not None:
            return _infer_votes(table, first, first.vectors)
        return "scores" if _is_one_score(table, first) else "names"
    worded = [x for x in columns if x.answers and not x.is_numeric and not x.rates_an_emotion]
    if numeric and len(worded) == 1 and (worded[0].holds_names or worded[0] is first):
        return "long"
    if not numeric and any(x.holds_names for x in worded):
        return "names"
    return _infer_raters(table, columns)


def _is_one_score(table: Table, column: Column) -> bool:
    """Or else the column names, or numbers, each text's labels."""
    if not column.is_numeric:
        return column.rates_an_emotion or not (column.answers or is_class_name(column.name))
    has_scale = (table.layout.floor, table.layout.ceiling, table.layout.scale) != (None,) * 3
    return has_scale or bool((column.values % 1).any()) or not is_class_name(column.name)


def _infer_votes(table: Table, column: Column, votes: np.ndarray) -> str:
    # Votes for labels compete, where raters who each give a label's number agree.
    compete = votes.sum(axis=1).var() < votes.var(axis=0).sum()
    is_named = re.search("vote|count|dist|prob|score", column.name.lower())
    if is_named or compete or (votes % 1).any() or votes.max() <= 1:
        return "votes"
    raise AmbiguityError(
        f"{table.name}: {column.name!r} has lists such as {column.answers[0]}. If each place is "
        "a label's score, give --shape votes. If each number is a label, give --shape names."
    )


def _infer_raters(table: Table, columns: list[Column]) -> str:
    """Whether a label has a column for each rater."""
    pairs = [x.label_and_rater for x in columns]
    label, most = Counter(label for label, _ in pairs).most_common(1)[0]
    twins = quote_names(x.name for x in columns if x.label_and_rater[0] == label)
    if most == 1 or len(set(pairs)) < len(pairs):
        return "scores"
    if all(split_rater(x.wording)[1] for x in columns):
        if most == len(columns) and not columns[0].emotion:
            raise AmbiguityError(
                f"{table.name} has a column for each rater: {twins}. If their cells name or number "
                "labels, give --shape names. If they rate one thing, give --shape raters. If each "
                "is a label's score, give --shape scores."
            )
        return "raters"
    if not any(x.emotion for x in columns):  # Q1_1 and Q1_2 are two items
        return "scores"
    # With `text_1` beside `text_2`, `joy_2` is not a second rater's.
    if all(x.isdecimal() for _, x in pairs) and not (table.layout.text or "")[-1:].isdecimal():
        return "raters"
    raise AmbiguityError(
        f"{table.name} has several columns for {label}: {twins}. If each is a rater's, give "
        "--shape raters. If each is a label of its own, give --shape scores. Or choose among them "
        "with --labels."
    )


def read_answers(table: Table) -> Answers:
    """By the table's resolved layout."""
    columns, shape = table.layout.labels or [], table.layout.shape
    if shape == "long":
        return _read_long(table, columns)
    if shape == "votes":
        return _read_votes(table, columns)
    if shape == "names" or not columns:
        return _read_names(table, columns)
    return _read_scores(table, columns, name_scores(table, columns, by_rater=shape == "raters"))


def _is_sparse(table: Table, numbers: Numbers) -> bool:
    """A file that never says "none" with a number says it with a blank."""
    return not table.layout.floor and not (numbers.values == 0).any()


def _read_scores(table: Table, columns: list[str], pairs: list[tuple[str, str]]) -> Answers:
    if len(set(pairs)) < len(pairs):
        twice = next(label for label, rater in pairs if pairs.count((label, rater)) > 1)
        raise InputError(f"{table.name} has the label {twice!r} twice.")
    numbers = parse_numbers(table, columns)
    labels, raters = (list(dict.fromkeys(names)) for names in zip(*pairs, strict=True))

    def spread(cells: np.ndarray, otherwise: Any) -> np.ndarray:
        cube = np.full((len(raters), len(cells), len(labels)), otherwise)
        for (label, rater), column in zip(pairs, cells.T, strict=True):
            cube[raters.index(rater), :, labels.index(label)] = column
        return cube

    sparse = _is_sparse(table, numbers)
    # R writes NA for a blank, so in a sparse file only a code or the format marks no answer.
    marks = not sparse or bool(table.layout.missing) or table.marks_missing
    return Answers(
        labels,
        spread(numbers.values, np.nan),
        spread(numbers.blank & (sparse or numbers.ticked), False),
        spread(np.isnan(numbers.values) & ~numbers.blank & marks, False),
        raters,
        dict(zip(pairs, columns, strict=True)),
    )


def _read_long(table: Table, columns: list[str]) -> Answers:
    """One column names the label, and each of the others has a rater's score for it."""
    names = next((x for x in columns if not Column(table, x).is_numeric), columns[0])
    if not (scored := [x for x in columns if x != names]):
        raise InputError("--shape long needs two --labels: the column of names, then of scores.")
    named = np.array([normalise_name(x) for x in table.get_strings(names)], object)
    labels = [x for x in dict.fromkeys(named) if is_answer(x) or x == "none"]
    if len(labels) > MAX_LABELS:
        raise InputError(f"{table.name}: {names!r} has over {MAX_LABELS} labels, the limit.")
    numbers = parse_numbers(table, scored)
    own, values = named[:, None] == np.array(labels, object), numbers.values.T[..., None]
    scores, implied = np.where(own, values, np.nan), np.zeros((len(scored), *own.shape), bool)
    if numbers.ticked or _is_sparse(table, numbers):  # a label that a rater never scores is none
        keys = [table.get_strings(x or "") for x in (table.layout.text, table.layout.rater)]
        groups = [group_repeats(key) for key in keys]
        for rater, given in enumerate(~np.isnan(scores)):
            anywhere = pd.DataFrame(given).groupby(groups).transform("any").to_numpy()
            first = pd.Series(given.any(axis=1)).groupby(groups).cumsum().to_numpy() == 1
            implied[rater] = ~anywhere & first[:, None]
    raters = scored if len(scored) > 1 else [""]
    return Answers(
        labels,
        scores,
        implied,
        own & np.isnan(values) & ~numbers.blank.T[..., None],
        raters,
        {(x, rater): column for x in labels for rater, column in zip(raters, scored, strict=True)},
    )


def _read_names(table: Table, columns: list[str]) -> Answers:
    """Each column is a rater's, unless they are a first and a second label, which add up."""
    counts: dict[str, pd.DataFrame] = {}
    for column in columns:
        cells, name = table.get_strings(column), f"{table.name}: {column!r}"
        named = count_names(cells, table.missing_codes, name)
        rater = split_rater(column)[1] or column * (len(columns) > 1 and not is_label_name(column))
        counts[rater] = counts[rater].add(named, fill_value=0) if rater in counts else named
    labels = sorted({label for named in counts.values() for label in named.columns})
    scores = np.full((len(counts) or 1, len(table.cells), len(labels)), np.nan)
    for place, named in zip(scores, counts.values(), strict=False):
        answered = named.notna().any(axis=1).to_numpy()
        place[answered] = named.reindex(columns=labels).fillna(0)[answered]
    nowhere = np.zeros(scores.shape, bool)
    return Answers(labels, scores, nowhere, nowhere, list(counts) or [""], {})


def _read_votes(table: Table, columns: list[str]) -> Answers:
    """Lists of scores, whose labels are their places: 0, 1 and so on."""
    lists: list[Any] = [
        parse_vector(x) if is_answer(x) and x != "[]" else [] for x in table.get_strings(columns[0])
    ]
    size = next((len(x) for x in lists if x), 0)
    for position, votes in enumerate(lists):
        if votes is None or len(votes) not in (0, size) or not size or columns[1:]:
            raise AmbiguityError(
                f"{table.locate(position, columns[0])}: votes must be one list of numbers in each "
                "row, all of one length. If these are the numbers of labels, give --shape names."
            )
    places = [f"{columns[0]}.{place}" for place in range(size)]
    spread = pd.DataFrame([x or [None] * size for x in lists], table.cells.index, places, object)
    return _read_scores(replace(table, cells=spread), places, [(str(i), "") for i in range(size)])
