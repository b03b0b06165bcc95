"""The binary word x word x sentence co-occurrence tensor, as a list of its ones."""

from dataclasses import dataclass

import numpy as np

from emodist.text.tokens import Tokens


@dataclass(frozen=True)
class Cooccurrences:
    """Sorted by sentence, word and partner. Each pair stands both ways round."""

    sentence: np.ndarray
    word: np.ndarray
    partner: np.ndarray
    n_sentences: int
    n_words: int


def count_cooccurrences(tokens: Tokens, window: int) -> Cooccurrences:
    """Mark the pairs of words that fit in one run of `window` tokens of a sentence."""
    n_sentences, n_words = len(tokens.lengths), len(tokens.words)
    shape = (n_sentences, n_words, n_words)
    sentence, remaining = np.repeat(np.arange(n_sentences), tokens.lengths), tokens.remaining
    pairs = []
    for gap in range(1, window):
        at = np.flatnonzero(remaining >= gap)
        left, right = tokens.ids[at], tokens.ids[at + gap]
        for pair in (left, right), (right, left):
            pairs.append(np.ravel_multi_index((sentence[at], *pair), shape))
    keys = np.sort(np.concatenate(pairs))  # np.unique hashes first, which is slower
    ones = np.unravel_index(keys[np.diff(keys, prepend=-1) > 0], shape)
    in_sentence, word, partner = (index.astype(np.int32) for index in ones)
    return Cooccurrences(in_sentence, word, partner, n_sentences, n_words)
