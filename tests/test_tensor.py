"""The co-occurrence tensor and its decomposition."""

from itertools import combinations

import numpy as np
import pytest
import tensorly
from hypothesis import given
from hypothesis import strategies as st
from tensorly.cp_tensor import CPTensor, cp_to_tensor, unfolding_dot_khatri_rao
from tensorly.decomposition import parafac
from tensorly.metrics import congruence_coefficient
from tensorly.tenalg import khatri_rao

from emodist.errors import InputError
from emodist.meta.cp import cp_als, fold_in
from emodist.meta.tensor import Cooccurrences, count_cooccurrences
from emodist.text.tokens import tokenize
from emodist.text.vectors import WordTable

corpora = st.lists(st.lists(st.sampled_from("abcdef"), min_size=1, max_size=9), min_size=1)


def dense(tensor):
    full = np.zeros((tensor.n_words, tensor.n_words, tensor.n_sentences))
    np.add.at(full, (tensor.word, tensor.partner, tensor.sentence), 1)
    return full


def sparse(full):
    return Cooccurrences(*np.nonzero(full.transpose(2, 0, 1)), full.shape[2], len(full))


def fit_of(full, cp):
    return 1 - np.linalg.norm(full - cp_to_tensor(cp)) / np.linalg.norm(full)


def planted(seed):
    """Three topics with words of their own; each sentence holds some of them."""
    words = np.repeat(np.eye(3), [4, 5, 6], axis=0)
    sentences = (np.random.default_rng(seed).random((30, 3)) < 0.5).astype(float)
    return np.einsum("ir,jr,sr->ijs", words, words, sentences), words, sentences


@given(corpora, st.integers(2, 6))
def test_the_tensor_marks_words_that_share_a_window(sentences, window):
    tokens = tokenize(map(" ".join, sentences))
    expected = np.zeros((len(tokens.words), len(tokens.words), len(sentences)))
    for s, sentence in enumerate(sentences):
        for start in range(len(sentence)):
            for pair in combinations(sentence[start : start + window], 2):
                i, j = map(tokens.words.index, pair)
                expected[i, j, s] = expected[j, i, s] = 1
    np.testing.assert_array_equal(dense(count_cooccurrences(tokens, window)), expected)


@pytest.mark.parametrize("seed", range(5))
def test_planted_factors_are_recovered(seed):
    full, words, sentences = planted(seed)
    result = cp_als(sparse(full), rank=3, max_sweeps=500, tolerance=1e-9, seed=seed)
    assert result.converged
    assert result.fits[-1] > 0.9999
    assert congruence_coefficient(words, result.word_factors)[0] > 0.9999
    assert congruence_coefficient(sentences, result.sentence_factors)[0] > 0.9999


@pytest.mark.parametrize("seed", range(3))
def test_it_agrees_with_tensorly_on_a_noisy_tensor(seed):
    full = planted(seed)[0]
    flips = np.random.default_rng(seed).random(full.shape) < 0.02
    full = np.abs(full - (flips | flips.transpose(1, 0, 2)))
    ours = cp_als(sparse(full), rank=3, max_sweeps=500, tolerance=1e-12)
    theirs = parafac(full, 3, n_iter_max=500, tol=1e-12)
    assert isinstance(ours.cp_tensor, CPTensor)
    assert ours.fits[-1] == pytest.approx(fit_of(full, ours.cp_tensor))
    np.testing.assert_allclose(cp_to_tensor(ours.cp_tensor), cp_to_tensor(theirs), atol=1e-4)


def test_on_text_it_ends_where_the_gradient_is_zero(texts):
    tensor = count_cooccurrences(tokenize(texts[:12]), 5)
    result = cp_als(tensor, rank=3, max_sweeps=3000, tolerance=1e-14)
    factors = [result.word_factors, result.word_factors, result.sentence_factors]
    residual = dense(tensor) - cp_to_tensor((None, factors))
    for mode in range(3):
        gradient = unfolding_dot_khatri_rao(residual, (None, factors), mode)
        np.testing.assert_allclose(gradient, 0, atol=1e-3)


@given(corpora, st.integers(1, 8))
def test_the_reported_fit_is_true_and_never_falls(sentences, rank):
    tensor = count_cooccurrences(tokenize(["a b", *map(" ".join, sentences)]), 3)
    result = cp_als(tensor, rank=rank, max_sweeps=15, tolerance=1e-4)
    assert (np.diff(result.fits) >= 0).all()
    assert result.fits[-1] == pytest.approx(fit_of(dense(tensor), result.cp_tensor), abs=1e-3)


def test_running_out_of_sweeps_is_reported(texts):
    result = cp_als(count_cooccurrences(tokenize(texts), 5), rank=5, max_sweeps=2, tolerance=1e-4)
    assert (result.converged, len(result.fits)) == (False, 3)


def test_a_corpus_without_pairs_is_refused():
    with pytest.raises(InputError, match="two words"):
        cp_als(count_cooccurrences(tokenize(["a", "b"]), 5), rank=2, max_sweeps=5, tolerance=0)


def test_folding_in_is_least_squares_and_ignores_unknown_words(texts):
    tokens = tokenize(texts[:10])
    tensor = count_cooccurrences(tokens, 5)
    result = cp_als(tensor, rank=3, max_sweeps=20, tolerance=0)
    design = khatri_rao([result.word_factors] * 2)
    expected = np.linalg.lstsq(design, tensorly.unfold(dense(tensor), 2).T)[0].T

    new = [texts[3], f"{texts[7]} zzz qqq", "zzz qqq", ""]
    found = fold_in(tokenize(new), WordTable.from_words(tokens.words, result.word_factors), 5)
    np.testing.assert_allclose(found, [expected[3], expected[7], [0] * 3, [0] * 3], atol=1e-10)
    np.testing.assert_array_equal(found[0], result.sentence_factors[3])


def test_a_tensor_that_could_never_be_dense_is_decomposed():
    words = np.random.default_rng(0).integers(50_000, size=(10_000, 6))
    tensor = count_cooccurrences(tokenize(" ".join(f"w{w}" for w in row) for row in words), 5)
    assert tensor.n_words**2 * tensor.n_sentences > 1e13
    result = cp_als(tensor, rank=2, max_sweeps=3, tolerance=0)
    assert result.fits[-1] > result.fits[0] > 0


@pytest.mark.parametrize("text", ["a a", "a b", "a b c a"])
def test_a_rank_beyond_the_tensors_stays_finite_however_long_it_runs(text):
    tensor = count_cooccurrences(tokenize([text, "z"]), 3)
    result = cp_als(tensor, rank=8, max_sweeps=1500, tolerance=0)
    assert fit_of(dense(tensor), result.cp_tensor) == pytest.approx(1, abs=1e-3)
