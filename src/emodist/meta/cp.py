"""Sentence embeddings by symmetric CP decomposition of the co-occurrence tensor (equation 1).

X ~ sum over r of w_r o w_r o s_r, by alternating least squares (CP-ALS).
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from emodist.errors import InputError
from emodist.meta.tensor import Cooccurrences, count_cooccurrences
from emodist.text.tokens import Tokens, tokenize
from emodist.text.vectors import WordTable

if TYPE_CHECKING:
    from tensorly.cp_tensor import CPTensor

_HALVINGS = 12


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
    word_gram: np.ndarray
    contexts: np.ndarray
    sentences: np.ndarray
    explained: float  # |X|^2 - |X - model|^2


class _Solver:
    """The two least-squares problems, which share their one pass over the tensor.

    That pass gives the *contexts*: for each distinct word of each sentence, the sum of its
    partners' factors. A sentence's equations weigh its contexts by their words' factors, and a
    word's equations weigh its contexts by their sentences' factors.
    """

    def __init__(self, tensor: Cooccurrences, rank: int) -> None:
        sentence, word = tensor.sentence, tensor.word
        opens = np.ones(len(word) + 1, dtype=bool)  # a new context, or the end
        opens[1:-1] = (sentence[1:] != sentence[:-1]) | (word[1:] != word[:-1])
        bounds = np.flatnonzero(opens)
        self._partners = sparse.csr_array(
            (np.ones(len(word)), tensor.partner, bounds), shape=(len(bounds) - 1, tensor.n_words)
        ).tocsc()
        # With the contexts as its values, this maps a flattened factor to the other's equations.
        places = [(x[bounds[:-1], None] * rank + np.arange(rank)).ravel() for x in (sentence, word)]
        shape = (tensor.n_sentences * rank, tensor.n_words * rank)
        self._to_sentences = sparse.coo_array((np.zeros(len(places[0])), places), shape=shape)
        self._to_words = self._to_sentences.T

    def _project(self, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        self._to_sentences.data = contexts = (self._partners @ words).ravel()
        return contexts, (self._to_sentences @ words.ravel()).reshape(-1, words.shape[1])

    def embed(self, words: np.ndarray, all_words: np.ndarray) -> np.ndarray:
        """`words` are the rows of the factor `all_words` that this tensor's vocabulary names."""
        inverse = _invert((all_words.T @ all_words) ** 2)
        # Unlike BLAS, einsum rounds a row the same whatever the other rows: ties stay ties.
        return np.einsum("sr,rq->sq", self._project(words)[1], inverse)

    def solve_sentences(self, words: np.ndarray) -> _Solution:
        gram, (contexts, projected) = words.T @ words, self._project(words)
        sentences = projected @ _invert(gram**2)
        return _Solution(words, gram, contexts, sentences, float(np.vdot(sentences, projected)))

    def sweep(self, current: _Solution) -> _Solution:
        self._to_words.data = current.contexts
        projected = (self._to_words @ current.sentences.ravel()).reshape(current.words.shape)
        words = projected @ _invert(current.word_gram * (current.sentences.T @ current.sentences))
        # The factor stands in two modes, so each goes half way: all the way, the two would swap
        # roles for ever. If that lowers the fit, the step is halved again.
        for _ in range(_HALVINGS):
            words += current.words
            words *= 0.5
            trial = self.solve_sentences(words)
            if trial.explained >= current.explained:
                return trial
        return current


def _invert(gram: np.ndarray) -> np.ndarray:
    """With a trace of ridge, for a rank that is higher than the tensor can use."""
    identity = np.eye(len(gram))
    return lapack.dgesv(gram + 1e-13 * gram.trace() * identity, identity)[2]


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
    solver, total = _Solver(tensor, rank), len(tensor.word)

    def measure_fit(solution: _Solution) -> float:
        return 1 - max(0.0, 1 - solution.explained / total) ** 0.5

    solution = solver.solve_sentences(np.random.default_rng(seed).random((tensor.n_words, rank)))
    fits, converged = [measure_fit(solution)], False
    while len(fits) <= max_sweeps and not converged:
        solution = solver.sweep(solution)
        fits.append(measure_fit(solution))
        converged = fits[-1] - fits[-2] < tolerance * fits[-1]
        progress(1)
    words = solution.words / np.linalg.norm(solution.words, axis=0)
    return Decomposition(words, solver.embed(words, words), np.array(fits), converged)


def fold_in(tokens: Tokens, word_factors: WordTable, window: int) -> np.ndarray:
    """Least-squares embeddings of any sentences. Pairs with an unknown word add nothing."""
    solver = _Solver(count_cooccurrences(tokens, window), word_factors.matrix.shape[1])
    return solver.embed(word_factors.lookup(tokens.words), word_factors.matrix)


class TensorEmbeddings:
    """The paper's sentence embeddings: a corpus's decomposition, with any texts fold_case in."""

    def __init__(self, decomposition: Decomposition, words: list[str], window: int) -> None:
        self.decomposition, self.window = decomposition, window
        self.words = WordTable.from_words(words, decomposition.word_factors)

    @classmethod
    def from_corpus(
        cls, corpus: list[str], window: int, rank: int, max_sweeps: int, tolerance: float
    ) -> Self:
        tokens = tokenize(corpus)
        tensor = count_cooccurrences(tokens, window)
        decomposition = cp_als(tensor, rank=rank, max_sweeps=max_sweeps, tolerance=tolerance)
        return cls(decomposition, tokens.words, window)

    def __call__(self, texts: list[str]) -> np.ndarray:
        return fold_in(tokenize(texts), self.words, self.window)
