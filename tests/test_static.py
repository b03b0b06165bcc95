"""The shortcuts that scoring takes, each beside the plain way."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special
from tiny import static_prior

from emodist.text.encoding import load_tokenizer
from emodist.text.static import StaticEncoder, count_tokens
from emodist.transfer import activations

PIECES = ["the", "Fire", "fïre", "[SEP]", "x" * 120, *" \t\n,'字\u0301\x00\ud83d", " ", " "]


@pytest.fixture(scope="module")
def parts(tiny_encoder):
    arrays = static_prior(tiny_encoder).arrays
    return StaticEncoder(tiny_encoder, None, arrays), load_tokenizer(tiny_encoder, None), arrays


@given(st.lists(st.lists(st.sampled_from(PIECES)).map("".join), min_size=1))
def test_a_text_read_by_words_is_the_weighted_mean_of_its_tokens(parts, texts):
    encoder, tokenizer, arrays = parts
    weights = count_tokens(tokenizer, texts).toarray() * arrays["tokens/weights"]
    vectors = arrays["tokens/vectors"] * arrays["tokens/scales"][:, None].astype(float)
    expected = weights @ vectors / weights.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(encoder.encode(texts), expected, atol=1e-5)


@pytest.mark.parametrize("name", ["softmax", "expit", "entr"])
def test_the_activations_are_scipys(name):
    values = np.array([0, 1e-300, 0.3, 1] if name == "entr" else [-1e4, -3, 0, 0.5, 800, 801])
    np.testing.assert_allclose(getattr(activations, name)(values), getattr(special, name)(values))
