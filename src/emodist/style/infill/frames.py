"""A sentence with blanks in it. What is not blanked out stays exactly as it was typed."""

import re
from collections.abc import Sequence
from itertools import groupby
from string import capwords
from typing import NamedTuple

import numpy as np

from emodist.style.infill.lexicon import Lexicon
from emodist.style.words import (
    folded,
    is_plain,
    is_punctuation,
    is_spaced,
    is_stop_word,
    is_title,
    names_in,
    spans_of,
    words_of,
)

EMOTIONAL = 0.18  # a word with an effect of this size is blanked out when it is in the way
MAX_BLANKS, MAX_CLAUSE = 4, 6
SUBJECTS = ("i", "it")
_ARTICLES = ("a", "an")
_ENDING = re.compile(r"([\s.!?\u2026]*)$")


class Frame(NamedTuple):
    source: str
    kept: tuple[str, ...]  # before, between and after the blanks
    removed: tuple[str, ...]

    def filled(self, fills: Sequence[str]) -> str:
        """`fills` are in lower case, and get the capitals of the text around them."""
        source, text = self.source, self.kept[0]
        for fill, old, after in zip(fills, self.removed, self.kept[1:], strict=True):
            if fill == folded(old):
                text += old + after
                continue
            if not source.islower():
                fill = re.sub(r"\bi\b", "I", fill)
            if source.isupper() or (old.isupper() and len(old) > 1):
                fill = fill.upper()
            elif is_title(words_of(source)):
                fill = capwords(fill)
            if not fill or fill[0] in ",'":
                text = text if fill and is_spaced(source) else text.rstrip(" ")
                after = after if text else after.lstrip(", ")
            starts = not text.strip() or text.rstrip()[-1] in ".!?"
            new = fill + after
            capital = starts and (old[:1].isupper() or (not old and not source.islower()))
            text += new[:1].upper() + new[1:] if capital else new
        return text


class Sentence:
    """Names, handles, numbers and words that the lexicon lacks are never blanked out."""

    def __init__(self, text: str, lexicon: Lexicon) -> None:
        self.text, self._spans = text, spans_of(text)
        typed = [text[start:end] for start, end in self._spans]
        self._words = [*map(folded, typed)]
        rows = np.array([lexicon.rows.get(word, -1) for word in self._words])
        self._free = (rows >= 0) & ~np.array(names_in(typed))
        self._stops = self._free & [*map(is_stop_word, self._words)]
        self.effects = lexicon.effects[rows] * self._free[:, None]

    def strongest(self, weights: np.ndarray, above: float, at_least: int = 0) -> np.ndarray:
        """Marks on the few words whose weight is `above`, or on `at_least` so many."""
        order = np.argsort(-np.where(self._free, weights, -np.inf), kind="stable")
        marks = np.zeros(len(order), bool)
        marks[order[: min(MAX_BLANKS, max(at_least, (weights > above).sum()))]] = True
        return marks & self._free

    def widened(self, marks: np.ndarray, left: int, right: int = 0) -> np.ndarray:
        """With up to so many stop words on each side, where a negation or a tense may lie."""
        for shift in [-1] * left + [1] * right:
            beside = np.append(marks[1:], False) if shift < 0 else np.append(False, marks[:-1])
            marks = marks | (beside & self._stops)
        return marks

    def clause(self, marks: np.ndarray) -> np.ndarray:
        """With the rest of any short clause that has a mark, but for its subject."""
        marks = marks.copy()
        for _, run in groupby(range(len(marks)), lambda at: is_punctuation(self._words[at])):
            if len(own := list(run)) <= MAX_CLAUSE and marks[own].any() and self._free[own].all():
                marks[own[self._words[own[0]] in SUBJECTS :]] = True
        return marks

    def frame(self, marks: np.ndarray) -> Frame:
        """A run of marked words is one blank. An article goes with its word."""
        articles = self._free & np.isin(self._words, _ARTICLES)
        marks = marks | (np.append(marks[1:], False) & articles)
        cuts = [0]
        for marked, run in groupby(range(len(marks)), marks.__getitem__):
            if marked:
                own = list(run)
                cuts += [self._spans[own[0]][0], self._spans[own[-1]][1]]
        parts = [self.text[a:b] for a, b in zip(cuts, [*cuts[1:], None], strict=True)]
        return Frame(self.text, tuple(parts[::2]), tuple(parts[1::2]))

    def lesson(self, rng: np.random.Generator) -> Frame:
        """A frame to train on: of any kind that a rewrite may try."""
        sizes = np.linalg.norm(self.effects, axis=1) * rng.lognormal(0, 0.3, len(self.effects))
        marks = self.strongest(sizes, EMOTIONAL * 2 ** rng.uniform(-1, 1.75), at_least=1)
        marks = self.widened(marks, rng.choice([0, 0, 1, 2, 3]), rng.choice([0, 0, 0, 1]))
        frame = self.frame(self.clause(marks) if rng.random() < 0.3 else marks)
        # Now and then a blank has nothing in it, or the writer could never delete a word.
        gaps = [match.start() for match in re.finditer(r"(?<=\w) (?=\w)", frame.kept[0])]
        if gaps and rng.random() < 0.15:
            first, at = frame.kept[0], rng.choice(gaps)
            kept = first[: at + 1], first[at:], *frame.kept[1:]
            return Frame(self.text, kept, ("", *frame.removed))
        return frame


def with_remark(frame: Frame, subject: str) -> Frame:
    """With one more blank, for a short clause at the end: "We won, I was so glad."."""
    source = frame.source
    body, stop = _ENDING.split(frame.kept[-1], 1)[:2]
    if body.strip() and not is_plain(words_of(body)[-1]):  # a quotation, an address, a smiley
        lead = f"{body}{stop.rstrip()} {subject.title()} "
    else:
        lead = f"{body}{' , ' if is_spaced(source) else ', '}{'I' if subject == 'i' else subject} "
    if source.islower() or source.isupper():
        lead = lead.lower() if source.islower() else lead.upper()
    return Frame(source, (*frame.kept[:-1], lead, stop), (*frame.removed, ""))
