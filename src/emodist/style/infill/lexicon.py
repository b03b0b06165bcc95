"""What each word does to a sentence's style, and what is left without those that do most."""

from collections import Counter
from collections.abc import Callable, Iterable
from itertools import groupby
from typing import Self

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import Ridge

from emodist.style.words import (
    find_word_spans,
    find_words,
    fold_case,
    is_plain,
    is_stop_word,
    mark_names,
)

_MAX_WORDS, _MIN_COUNT = 10_000, 3  # of a corpus's own words
_PENALTY = 10  # of the ridge: after about so many uses, they outweigh the word read alone
_TRUSTED_EFFECT = 0.6  # below this, the effect of a word that is neutral alone is shrunk
_EMOTIONAL_EFFECT, _MAX_REMOVED = 0.09, 4  # a frame lacks so many words with a larger effect


class Lexicon:
    """`effects` has a row a word, in units of a typical sentence's distance from the mean style."""

    def __init__(self, words: list[str], effects: np.ndarray) -> None:
        self.words, self.effects = words, effects
        self.rows = {word: row for row, word in enumerate(words)}

    @classmethod
    def fit(
        cls,
        texts: list[str],
        styles: np.ndarray,
        common: Iterable[str],
        style_of: Callable[[list[str]], np.ndarray],
    ) -> Self:
        """Ridge regression of `styles` on the words, from the style that each has on its own.

        So a few dozen `texts` are enough to place the language's `common` words too.
        """
        counts = Counter(
            x for text in texts for x in find_words(text) if x.islower() and is_plain(x)
        )
        frequent = [
            fold_case(x) for x, count in counts.most_common(_MAX_WORDS) if count >= _MIN_COUNT
        ]
        words = sorted({*frequent, *common, "i"})
        styles = styles - styles.mean(0)
        unit = max(np.linalg.norm(styles, axis=1).mean(), 1e-9)

        alone = style_of(words)
        alone = (alone - np.median(alone, axis=0)) / unit
        sizes = np.linalg.norm(alone, axis=1, keepdims=True)
        # Every word leans a little. Only those that lean far are about emotion.
        emotional = np.minimum(1, sizes / max(np.quantile(sizes, 0.95), 1e-9)) ** 2
        stops = np.array([[is_stop_word(word)] for word in words])
        start = np.where(stops, 0, alone * emotional / 2)

        bag = CountVectorizer(
            analyzer=lambda x: find_words(fold_case(x)), vocabulary=words, binary=True
        )
        present = bag.transform(texts).astype(float)
        effects = start + Ridge(_PENALTY).fit(present, styles / unit - present @ start).coef_.T
        # A weak effect of a word that is neutral alone is mostly that of its usual company.
        relative_size = np.linalg.norm(effects, axis=1, keepdims=True) ** 2 / _TRUSTED_EFFECT**2
        shrinkage = np.where(stops, 1, np.maximum(np.cbrt(emotional), relative_size).clip(max=1))
        return cls(words, (effects * shrinkage).astype(np.float32))

    def make_frame(self, text: str) -> list[str]:
        """The text before, between and after its emotional words. An article goes with its word."""
        spans, typed = find_word_spans(text), find_words(text)
        words = [*map(fold_case, typed)]
        rows = np.array([self.rows.get(word, -1) for word in words])
        known = (rows >= 0) & ~np.array(mark_names(typed))
        sizes = np.linalg.norm(self.effects[rows], axis=1) * known
        marks = np.zeros(len(words), bool)
        marks[np.argsort(-sizes, kind="stable")[:_MAX_REMOVED]] = True
        marks &= sizes > _EMOTIONAL_EFFECT
        marks |= np.append(marks[1:], False) & known & np.isin(words, ["a", "an"])
        cuts = [0]
        for marked, run in groupby(zip(marks, spans, strict=True), lambda x: x[0]):
            if marked:
                span = [x for _, x in run]
                cuts += [span[0][0], span[-1][1]]
        return [text[a:b] for a, b in zip(cuts[::2], [*cuts[1::2], None], strict=True)]
