import gc
import os

import numpy as np
import pytest
from huggingface_hub import constants
from hypothesis import settings
from tiny import fit_with, make_encoder, static_prior

from emodist.corpus import sample
from emodist.text.tokens import tokenize
from emodist.text.vectors import WordTable

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")

os.environ.pop("EMODIST_DATA", None)  # no test may lean on a corpus


def pytest_collection_modifyitems(items):
    """The tests under DVC take longest, so they start first."""
    items.sort(key=lambda item: item.path.name not in ("test_pipeline.py", "test_installed.py"))


def pytest_collection_finish():
    gc.freeze()  # or every full collection would walk all that the libraries have imported


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """So that tiny graphs do not crowd the user's out. The hub's models stay where they are."""
    os.environ.setdefault("HF_HOME", constants.HF_HOME)
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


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
    return WordTable.from_words(words, matrix)


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory, texts):
    return make_encoder(tmp_path_factory.mktemp("encoder"), tokenize(texts).words)


@pytest.fixture(scope="session")
def static_model(tmp_path_factory, tiny_encoder, texts, scores):
    """The folder of a model that opens at once, without torch."""
    folder = tmp_path_factory.mktemp("static")
    fit_with(static_prior(tiny_encoder), texts[:40], scores[:40]).save(folder)
    return folder


@pytest.fixture(scope="session")
def cluster():
    from distributed import Client, LocalCluster

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **local) as workers,
        Client(workers, set_as_default=False) as client,
    ):
        yield client
