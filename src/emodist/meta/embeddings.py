"""Spaces to find neighbours in, by Euclidean distance."""

from typing import Self

import numpy as np
from sklearn.preprocessing import normalize

from emodist.meta.cp import Decomposition, cp_als, fold_in
from emodist.meta.seeds import Stream
from emodist.meta.tensor import cooccurrences
from emodist.text.tokens import tokenize
from emodist.text.vectors import WordTable


class TensorEmbeddings:
    """The paper's: decompose the co-occurrences of `corpus`, and fold any texts in."""

    def __init__(self, decomposition: Decomposition, words: list[str], window: int) -> None:
        self.decomposition, self.window = decomposition, window
        self.words = WordTable.of(words, decomposition.word_factors)

    @classmethod
    def of(
        cls, corpus: list[str], window: int, rank: int, max_sweeps: int, tolerance: float
    ) -> Self:
        tokens = tokenize(corpus)
        tensor = cooccurrences(tokens, window)
        found = cp_als(tensor, rank=rank, max_sweeps=max_sweeps, tolerance=tolerance)
        return cls(found, tokens.words, window)

    def __call__(self, texts: list[str]) -> np.ndarray:
        return fold_in(tokenize(texts), self.words, self.window)


def by_cosine(vectors: np.ndarray) -> np.ndarray:
    """At unit length, the nearest vectors are those with the highest cosine."""
    return normalize(vectors)


def random_directions(count: int, seed: int) -> np.ndarray:
    """Any points are as likely as any others to be a point's neighbours."""
    return by_cosine(Stream.DIRECTIONS.generator(seed).normal(size=(count, 64)))
