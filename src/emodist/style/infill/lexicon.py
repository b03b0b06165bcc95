"""The words that may be taken out or put in, and what each does to a sentence's style."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Self

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import Ridge

from emodist.style.infill.settings import LEXICON_PENALTY, MIN_WORD_COUNT, TRUSTED_EFFECT
from emodist.style.words import find_words, fold_case, is_plain, is_stop_word

_MAX_WORDS = 10_000  # of a corpus's own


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
            fold_case(x) for x, count in counts.most_common(_MAX_WORDS) if count >= MIN_WORD_COUNT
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
        effects = (
            start + Ridge(LEXICON_PENALTY).fit(present, styles / unit - present @ start).coef_.T
        )
        # A weak effect of a word that is neutral alone is mostly that of its usual company.
        relative_size = np.linalg.norm(effects, axis=1, keepdims=True) ** 2 / TRUSTED_EFFECT**2
        shrinkage = np.where(stops, 1, np.maximum(np.cbrt(emotional), relative_size).clip(max=1))
        return cls(words, (effects * shrinkage).astype(np.float32))
