"""The binary word x word x sentence co-occurrence tensor, as a list of its ones."""

from dataclasses import dataclass

import numpy as np

from emodist.text.tokens import Tokens


@dataclass(frozen=True)
class Cooccurrences:
    """The tensor is symmetric in its word modes, so only `first <= second` is kept.

    Entries are sorted by sentence, then by their two words.
    """

    first: np.ndarray
    second: np.ndarray
    sentence: np.ndarray
    n_words: int
    n_sentences: int

    @property
    def copies(self) -> np.ndarray:
        """How many of the tensor's ones each entry stands for."""
        return np.where(self.first == self.second, 1.0, 2.0)


def cooccurrences(tokens: Tokens, window: int) -> Cooccurrences:
    """Mark the pairs of words that fit in one run of `window` tokens of a sentence."""
    n_words, n_sentences = len(tokens.words), len(tokens.lengths)
    shape = (n_sentences, n_words, n_words)
    sentence, remaining = np.repeat(np.arange(n_sentences), tokens.lengths), tokens.remaining
    found = []
    for gap in range(1, window):
        at = np.flatnonzero(remaining >= gap)
        left, right = tokens.ids[at], tokens.ids[at + gap]
        entry = (sentence[at], np.minimum(left, right), np.maximum(left, right))
        found.append(np.ravel_multi_index(entry, shape))
    keys = np.sort(np.concatenate(found))  # np.unique hashes first, which is slower
    in_sentence, first, second = np.unravel_index(keys[np.diff(keys, prepend=-1) > 0], shape)
    return Cooccurrences(first.copy(), second.copy(), in_sentence.copy(), n_words, n_sentences)
