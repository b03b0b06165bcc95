import os

import numpy as np
import pytest
from hypothesis import settings
from tiny import make_encoder

from emodist.corpus import sample
from emodist.text.tokens import tokenize
from emodist.text.vectors import WordTable

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")

os.environ.pop("EMODIST_DATA", None)  # no test may lean on a corpus


@pytest.fixture(scope="session")
def headlines():
    return sample.read()


@pytest.fixture(scope="session")
def texts(headlines):
    return headlines["text"].tolist()


@pytest.fixture(scope="session")
def scores(headlines):
    return headlines.drop(columns=["id", "text"])


@pytest.fixture(scope="session")
def vectors(texts):
    """Small random vectors for six in seven of the sample's words."""
    words = [word for i, word in enumerate(tokenize(texts).words) if i % 7]
    matrix = np.random.default_rng(0).normal(size=(len(words), 12)).astype(np.float32)
    return WordTable.of(words, matrix)


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory, texts):
    return make_encoder(tmp_path_factory.mktemp("encoder"), tokenize(texts).words)
