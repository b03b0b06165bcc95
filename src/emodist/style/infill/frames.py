"""A frame is a sentence with blanks in it. All else stays exactly as it was typed."""

import re
from collections.abc import Sequence
from itertools import groupby
from string import capwords
from typing import NamedTuple

import numpy as np

from emodist.style.infill.lexicon import Lexicon
from emodist.style.infill.settings import EMOTIONAL_EFFECT, MAX_BLANKS, MAX_CLAUSE_WORDS
from emodist.style.words import (
    find_word_spans,
    find_words,
    fold_case,
    is_plain,
    is_punctuation,
    is_spaced,
    is_stop_word,
    is_title,
    mark_names,
)

SUBJECTS = ("i", "it")
_ARTICLES = ("a", "an")
_ENDING = re.compile(r"([\s.!?\u2026]*)$")


class Frame(NamedTuple):
    source: str
    kept: tuple[str, ...]  # before, between and after the blanks
    removed: tuple[str, ...]

    def fill(self, fills: Sequence[str]) -> str:
        """`fills` are in lower case, and get the capitals of the text around them."""
        source, text = self.source, self.kept[0]
        for fill, old, after in zip(fills, self.removed, self.kept[1:], strict=True):
            if fill == fold_case(old):
                text += old + after
                continue
            if not source.islower():
                fill = re.sub(r"\bi\b", "I", fill)
            if source.isupper() or (old.isupper() and len(old) > 1):
                fill = fill.upper()
            elif is_title(find_words(source)):
                fill = capwords(fill)
            if not fill or fill[0] in ",'":
                text = text if fill and is_spaced(source) else text.rstrip(" ")
                after = after if text else after.lstrip(", ")
            starts = not text.strip() or text.rstrip()[-1] in ".!?"
            new = fill + after
            capital = starts and (old[:1].isupper() or (not old and not source.islower()))
            text += new[:1].upper() + new[1:] if capital else new
        return text


class Masker:
    """Marks words of a sentence, and blanks them out.

    Names, handles, numbers and words that the lexicon lacks are never marked.
    """

    def __init__(self, text: str, lexicon: Lexicon) -> None:
        self.text, self._spans = text, find_word_spans(text)
        typed = [text[start:end] for start, end in self._spans]
        self._words = [*map(fold_case, typed)]
        rows = np.array([lexicon.rows.get(word, -1) for word in self._words])
        self._maskable = (rows >= 0) & ~np.array(mark_names(typed))
        self._stops = self._maskable & [*map(is_stop_word, self._words)]
        self.effects = lexicon.effects[rows] * self._maskable[:, None]

    def mark_strongest(self, weights: np.ndarray, above: float, at_least: int = 0) -> np.ndarray:
        """Marks on the few words whose weight is `above`, or on `at_least` so many."""
        order = np.argsort(-np.where(self._maskable, weights, -np.inf), kind="stable")
        marks = np.zeros(len(order), bool)
        marks[order[: min(MAX_BLANKS, max(at_least, (weights > above).sum()))]] = True
        return marks & self._maskable

    def widen(self, marks: np.ndarray, left: int, right: int = 0) -> np.ndarray:
        """With up to so many stop words on each side, where a negation or a tense may lie."""
        for shift in [-1] * left + [1] * right:
            beside = np.append(marks[1:], False) if shift < 0 else np.append(False, marks[:-1])
            marks = marks | (beside & self._stops)
        return marks

    def widen_to_clause(self, marks: np.ndarray) -> np.ndarray:
        """With the rest of any short clause that has a mark, but for its subject."""
        marks = marks.copy()
        for _, run in groupby(range(len(marks)), lambda at: is_punctuation(self._words[at])):
            span = list(run)
            if len(span) <= MAX_CLAUSE_WORDS and marks[span].any() and self._maskable[span].all():
                marks[span[self._words[span[0]] in SUBJECTS :]] = True
        return marks

    def make_frame(self, marks: np.ndarray) -> Frame:
        """A run of marked words is one blank. An article goes with its word."""
        articles = self._maskable & np.isin(self._words, _ARTICLES)
        marks = marks | (np.append(marks[1:], False) & articles)
        cuts = [0]
        for marked, run in groupby(range(len(marks)), marks.__getitem__):
            if marked:
                span = list(run)
                cuts += [self._spans[span[0]][0], self._spans[span[-1]][1]]
        parts = [self.text[a:b] for a, b in zip(cuts, [*cuts[1:], None], strict=True)]
        return Frame(self.text, tuple(parts[::2]), tuple(parts[1::2]))

    def draw_training_frame(self, rng: np.random.Generator) -> Frame:
        """A frame to train on: of any kind that a rewrite may try."""
        sizes = np.linalg.norm(self.effects, axis=1) * rng.lognormal(0, 0.3, len(self.effects))
        marks = self.mark_strongest(
            sizes, EMOTIONAL_EFFECT * 2 ** rng.uniform(-1, 1.75), at_least=1
        )
        margins = rng.choice([0, 0, 1, 2, 3]), rng.choice([0, 0, 0, 1])
        marks = self.widen(marks, *map(int, margins))
        frame = self.make_frame(self.widen_to_clause(marks) if rng.random() < 0.3 else marks)
        # Now and then a blank has nothing in it, or the writer could never delete a word.
        gaps = [match.start() for match in re.finditer(r"(?<=\w) (?=\w)", frame.kept[0])]
        if gaps and rng.random() < 0.15:
            first, at = frame.kept[0], rng.choice(gaps)
            kept = first[: at + 1], first[at:], *frame.kept[1:]
            return Frame(self.text, kept, ("", *frame.removed))
        return frame


def add_clause_blank(frame: Frame, subject: str) -> Frame:
    """With one more blank, for a short clause at the end: "We won, I was so glad."."""
    source = frame.source
    body, stop = _ENDING.split(frame.kept[-1], 1)[:2]
    if body.strip() and not is_plain(find_words(body)[-1]):  # a quotation, an address, a smiley
        lead = f"{body}{stop.rstrip()} {subject.title()} "
    else:
        lead = f"{body}{' , ' if is_spaced(source) else ', '}{'I' if subject == 'i' else subject} "
    if source.islower() or source.isupper():
        lead = lead.lower() if source.islower() else lead.upper()
    return Frame(source, (*frame.kept[:-1], lead, stop), (*frame.removed, ""))
