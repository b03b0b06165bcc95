"""What a column's name and a sample of its cells suggest that it holds."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice, takewhile

import numpy as np
import pandas as pd

from emodist.corpus.cells import (
    count_words,
    is_answer,
    is_mostly,
    is_number,
    names_emotions,
    parse_numbers,
    parse_vector,
)
from emodist.corpus.columns import SAMPLED_ROWS
from emodist.corpus.emotions import is_emotion
from emodist.corpus.names import (
    LABEL_NAMES,
    find_emotion_word,
    is_bookkeeping,
    is_label_name,
    split_name,
    split_rater,
)
from emodist.corpus.tables import Table, normalise_name
from emodist.errors import InputError


class Column:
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
        missing = self._table.missing_codes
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
            values = parse_numbers(sample, [self.name]).values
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
        return set(split_name(self.wording)) - {self.emotion}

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
        lists = list(takewhile(bool, map(parse_vector, self.answers)))
        is_regular = len(lists) == len(self.answers) and len({len(x or []) for x in lists}) == 1
        return np.array(lists) if is_regular else None

    @property
    def label_and_rater(self) -> tuple[str, str]:
        """If it is one of a label's several columns."""
        label, rater = split_rater(self.wording)
        if self.emotion:
            rest = "_".join(word for word in label.split() if word != self.emotion)
            return self.emotion, rater or rest or "1"
        stem, _, last_word = label.rpartition(" ")
        return (label, rater) if rater else (stem, last_word)


def name_scores(table: Table, names: list[str], by_rater: bool) -> list[tuple[str, str]]:
    """Each column's label, and its rater if a label has a column for each."""
    columns = [Column(table, name) for name in names]
    if by_rater:
        return [(label or "rating", rater) for label, rater in (x.label_and_rater for x in columns)]
    repeats = Counter(x.emotion for x in columns)

    def name_label(column: Column) -> str:
        # A question, or one of a family of names, is known by its emotion, as the prior knows it.
        is_question = column.wording != column.name or len(split_name(column.name)) > 2
        renamed = (is_question or column.rates_an_emotion) and not is_emotion(column.name)
        if column.emotion and repeats[column.emotion] == 1 and renamed:
            return column.emotion
        item = re.search(r"\[([^\]]+)\]\s*$", column.name)
        return normalise_name(item[1] if item else column.name)

    labels = [name_label(x) for x in columns]
    distinct = len(set(labels)) == len(labels)
    return [(x, "") for x in (labels if distinct else map(normalise_name, names))]
