"""Words in, vectors out."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, Self, runtime_checkable

import numpy as np

from emodist.errors import InputError
from emodist.text.tokens import Tokens

MIN_COVERAGE = 0.2
# Too long for one word of Chinese or Japanese; or of Thai, Lao, Burmese or Khmer.
_UNSPACED = re.compile(r"[\u3040-\u9fff]{5}|[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{13}")


@runtime_checkable
class WordVectors(Protocol):
    def lookup(self, words: Sequence[str]) -> np.ndarray:
        """A row for each word, all zero for an unknown one."""


@dataclass(frozen=True, eq=False, repr=False)
class WordTable:
    """Vectors held in memory."""

    index: Mapping[str, int]
    matrix: np.ndarray

    @classmethod
    def from_words(cls, words: Sequence[str], matrix: np.ndarray) -> Self:
        return cls({word: row for row, word in enumerate(words)}, matrix)

    def lookup(self, words: Sequence[str]) -> np.ndarray:
        rows = np.fromiter((self.index.get(word, -1) for word in words), np.int64)
        vectors = self.matrix[rows]
        vectors[rows < 0] = 0
        return vectors


def measure_coverage(matrix: np.ndarray, tokens: Tokens) -> float:
    """The share of the tokens that have a vector in `matrix`, a row for each of `tokens.words`."""
    return float(np.take(matrix.any(axis=1), tokens.ids).mean())


def lookup_corpus_words(vectors: WordVectors, tokens: Tokens) -> np.ndarray:
    """Vectors for `tokens.words`, refused if a model trained on them could learn only noise."""
    unspaced = np.array([bool(_UNSPACED.search(word)) for word in tokens.words])
    if unspaced[tokens.ids].mean() > 0.25:
        raise InputError(
            "These texts do not separate their words with spaces, which this method needs. "
            "Segment them first, or use the default method with the multilingual encoder."
        )
    matrix = vectors.lookup(tokens.words)
    if (share := measure_coverage(matrix, tokens)) < MIN_COVERAGE:
        raise InputError(
            f"Only {share:.0%} of the tokens have a word vector; at least {MIN_COVERAGE:.0%} must. "
            "Use lower-case vectors in the language of the texts."
        )
    return matrix
