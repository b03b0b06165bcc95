"""Symmetric CP decomposition of the co-occurrence tensor: X ~ sum over r of w_r o w_r o s_r."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy import sparse

from emodist.errors import InputError
from emodist.meta.tensor import Cooccurrences, cooccurrences
from emodist.text.tokens import Tokens
from emodist.text.vectors import WordTable

if TYPE_CHECKING:
    from tensorly.cp_tensor import CPTensor

# The word factor stands in two modes, so each takes half of its least-squares move: a whole move
# makes the two swap roles for ever. The shorter steps are for when even half lowers the fit.
_STEPS = 0.5 ** np.arange(1, 12)


@dataclass(frozen=True)
class Decomposition:
    word_factors: np.ndarray  # (words, rank), with unit columns
    sentence_factors: np.ndarray  # (sentences, rank): the embeddings, which carry the scale
    fits: np.ndarray  # 1 - |X - model| / |X| at the start and after each sweep; it never falls
    converged: bool

    @property
    def cp_tensor(self) -> "CPTensor":
        """As TensorLy's type, with unit columns in all three factors."""
        from tensorly.cp_tensor import cp_normalize

        factors = [self.word_factors, self.word_factors, self.sentence_factors]
        return cp_normalize((np.ones(self.word_factors.shape[1]), factors))


class _Solution(NamedTuple):
    words: np.ndarray
    sentences: np.ndarray
    explained: float  # |X|^2 - |X - model|^2


class _Solver:
    """The two least-squares problems, on sparse matrices of the tensor's distinct word pairs."""

    def __init__(self, tensor: Cooccurrences) -> None:
        n = tensor.n_words
        pairs, pair = np.unique(tensor.first * n + tensor.second, return_inverse=True)
        self.first, self.second = np.divmod(pairs, n)
        self.unfolded = sparse.csr_array(
            (tensor.copies, (tensor.sentence, pair)), shape=(tensor.n_sentences, len(pairs))
        )
        halves, starts = np.full(len(pairs), 0.5), np.arange(len(pairs) + 1)
        self.to_first, self.to_second = (
            sparse.csc_array((halves, word, starts), shape=(n, len(pairs)))
            for word in (self.first, self.second)
        )

    def best_sentences(self, words: np.ndarray, all_words: np.ndarray) -> _Solution:
        """`words` are the rows of the factor `all_words` that this tensor's vocabulary names."""
        products = words.take(self.first, axis=0) * words.take(self.second, axis=0)
        projected = self.unfolded @ products
        inverse = np.linalg.pinv((all_words.T @ all_words) ** 2, hermitian=True)
        # Unlike BLAS, einsum rounds a row the same whatever the other rows: ties stay ties.
        sentences = np.einsum("sr,rq->sq", projected, inverse)
        return _Solution(words, sentences, float(np.einsum("sr,sr->", sentences, projected)))

    def best_words(self, words: np.ndarray, sentences: np.ndarray) -> np.ndarray:
        """The best factor for one word mode, with `words` in the other."""
        weights = self.unfolded.T @ sentences
        projected = self.to_first @ (weights * words.take(self.second, axis=0))
        projected += self.to_second @ (weights * words.take(self.first, axis=0))
        gram = (words.T @ words) * (sentences.T @ sentences)
        return projected @ np.linalg.pinv(gram, hermitian=True)

    def solution_at(self, words: np.ndarray) -> _Solution:
        unit = words / np.linalg.norm(words, axis=0)
        return self.best_sentences(unit, unit)

    def sweep(self, current: _Solution) -> _Solution:
        move = self.best_words(current.words, current.sentences) - current.words
        for step in _STEPS:
            trial = self.solution_at(current.words + step * move)
            if trial.explained >= current.explained:
                return trial
        return current


def cp_als(
    tensor: Cooccurrences,
    *,
    rank: int,
    max_sweeps: int,
    tolerance: float,
    seed: int = 0,
    progress: Callable[[int], object] = lambda sweeps: None,
) -> Decomposition:
    """Alternate between words and sentences until a sweep raises the fit by a share under
    `tolerance`. The test is relative because the fit itself is tiny on text."""
    if not len(tensor.sentence):
        raise InputError("No text has two words, so there are no co-occurrences to decompose.")
    solver, total = _Solver(tensor), tensor.copies.sum()

    def fit(solution: _Solution) -> float:
        return 1 - np.sqrt(max(0.0, 1 - solution.explained / total))

    solution = solver.solution_at(np.random.default_rng(seed).random((tensor.n_words, rank)))
    fits, converged = [fit(solution)], False
    while len(fits) <= max_sweeps and not converged:
        solution = solver.sweep(solution)
        fits.append(fit(solution))
        converged = bool(fits[-1] - fits[-2] < tolerance * fits[-1])
        progress(1)
    return Decomposition(solution.words, solution.sentences, np.array(fits), converged)


def fold_in(tokens: Tokens, word_factors: WordTable, window: int) -> np.ndarray:
    """Least-squares embeddings of any sentences. Pairs with an unknown word add nothing."""
    solver = _Solver(cooccurrences(tokens, window))
    return solver.best_sentences(word_factors.lookup(tokens.words), word_factors.matrix).sentences
