"""The fast path against the plain autograd oracle, in every form that it takes."""

import numpy as np
import pytest
import torch
from oracle import Oracle, parameters

from emodist.baselines.edl_cnn import EDLCNN
from emodist.corpus.scores import as_distributions
from emodist.meta import adaptation, filters, maml
from emodist.meta.adaptation import adapt_and_predict, draw_batches
from emodist.meta.cnn import CNN, draw_dropout_mask
from emodist.meta.maml import MAMLSettings, Problem, meta_train, meta_train_together
from emodist.meta.sentences import Sentences
from emodist.meta.tasks import make_tasks
from emodist.text.tokens import tokenize

# A large inner rate, so that an error in the inner step or the Hessian cannot hide.
SETTINGS = MAMLSettings(
    widths=(),
    filters=8,
    iterations=6,
    tasks_per_iteration=3,
    inner_rate=0.3,
    outer_rate=0.2,
    order=1,
    kl_weight=0.7,
    dropout=0.5,
)
AWKWARD = ["", "zzz", "fire", "fire fire fire fire fire fire fire fire", "qqq zzz fire qqq zzz"]
NO_CUDA = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")


class Case:
    def __init__(self, texts, scores, vectors, widths, device):
        self.texts, self.widths = AWKWARD + texts[:55], widths
        self.truth = as_distributions(scores[:60])[1]  # with an all-zero row, so with ties
        tokens = tokenize(self.texts)
        matrix = vectors.lookup(tokens.words)
        self.inputs, self.device = (tokens, matrix), device
        self.settings = SETTINGS._replace(widths=widths)
        self.sentences = Sentences.from_tokens(tokens, matrix, max(widths), torch.device(device))
        self.oracle = Oracle(tokens, matrix, pad_to=tokens.lengths.max() + max(widths))

    def problem(self, seed):
        rng = np.random.default_rng(seed)
        labelled = np.r_[:20, 20 + rng.permutation(20)[:4]]
        tasks = make_tasks(rng.random((24, 2)), 7, seed)
        return Problem(labelled, self.truth[labelled], tasks, seed)

    def cnn(self, seed):
        return CNN.initialise(self.sentences.vectors, 6, self.widths, 8, seed)


@pytest.fixture(
    params=[
        ((3, 4, 5), "cpu"),
        ((4, 1, 4), "cpu"),
        pytest.param(((3, 4, 5), "cuda"), marks=NO_CUDA),
    ],
    ids=str,
)
def case(request, texts, scores, vectors):
    return Case(texts, scores, vectors, *request.param)


@pytest.fixture(params=["gram", "weights"])
def form(request, monkeypatch):
    if request.param == "weights":
        for module in filters, adaptation:
            monkeypatch.setattr(module, "MAX_GRAM_WINDOWS", 0)


def same_weights(cnn, expected):
    pairs = zip(parameters(cnn), expected, strict=True)
    return all(torch.allclose(found, wanted, atol=2e-5, rtol=0) for found, wanted in pairs)


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("tasks", ["kept", "used once", "convolved"])
def test_meta_training_equals_the_oracle(case, form, order, tasks, monkeypatch):
    if tasks != "kept":
        monkeypatch.setattr(maml, "MAX_CACHED_PRODUCTS", 0)
    if tasks == "convolved":
        monkeypatch.setattr(maml, "MAX_SINGLE_USE_WINDOWS", 0)
    settings, problems = case.settings._replace(order=order), [case.problem(1), case.problem(2)]
    alone = meta_train(*case.inputs, problems, settings, case.device)
    together = meta_train_together(case.sentences, problems, settings, lambda iterations: None)
    for problem, one, other in zip(problems, alone, together, strict=True):
        expected = case.oracle.meta_train(problem, settings)
        assert same_weights(one, expected)
        assert same_weights(other, expected)


def test_the_comparison_can_tell_the_orders_apart(case):
    (first,) = meta_train(*case.inputs, [case.problem(1)], case.settings, case.device)
    assert not same_weights(
        first, case.oracle.meta_train(case.problem(1), case.settings._replace(order=2))
    )


def test_training_leaves_the_word_vectors_alone(case, form):
    vectors = case.sentences.vectors.clone()
    meta_train_together(case.sentences, [case.problem(1)], case.settings, lambda iterations: None)
    assert torch.equal(case.sentences.vectors, vectors)


@pytest.mark.parametrize("epochs", [0, 3])
@pytest.mark.parametrize("small_chunks", [True, False])
def test_adaptation_equals_the_oracle(case, form, epochs, small_chunks, monkeypatch):
    if small_chunks:
        monkeypatch.setattr(adaptation, "_BLOCK_TOKENS", 100)
        monkeypatch.setattr(adaptation, "_CHUNK_NUMBERS", {"cpu": 40_000, "cuda": 40_000})
    cnn, (labelled, truth, *_) = case.cnn(3), case.problem(3)
    rng, wanted = np.random.default_rng(0), np.r_[30:60, :5]
    neighbours = np.stack([rng.permutation(24)[:7] for _ in wanted])
    neighbours[5:24] = rng.permuted(neighbours[[5] * 19], axis=1)  # more than one group holds
    plan = {"epochs": epochs, "batch_size": 3, "dropout": 0.5, "seed": 4}

    inputs = (labelled, truth, wanted, neighbours)
    found = adapt_and_predict(cnn, *case.inputs, *inputs, **plan, inner_rate=0.1, kl_weight=0.7)
    schedule = list(draw_batches(7, 24, **plan))
    expected = case.oracle.adapt_and_predict(parameters(cnn), *inputs, schedule, 0.1)
    np.testing.assert_allclose(found, expected, atol=2e-5)


def test_edl_cnn_equals_the_oracle(case, form, vectors):
    plan, rows = {"epochs": 3, "batch_size": 9, "dropout": 0.5}, np.arange(60)
    device = case.sentences.device.type
    model = EDLCNN(vectors, widths=case.widths, filters=8, **plan, device=device, random_state=5)
    texts = [text or "zzz" for text in case.texts]  # an estimator skips a blank; both are unknown
    found = model.fit(texts[:25], case.truth[:25]).predict(texts)

    start = parameters(case.cnn(5))
    weights = case.oracle.sgd(start, rows, case.truth, draw_batches(25, 24, **plan, seed=5), 0.1)
    np.testing.assert_allclose(found, case.oracle.predict(weights, rows), atol=2e-5)


def test_a_cnn_survives_being_stored(case):
    cnn = case.cnn(1)
    assert same_weights(CNN.from_arrays(cnn.to_arrays(), case.sentences.device), parameters(cnn))


def test_an_epoch_visits_each_sentence_once():
    schedule = list(draw_batches(20, 6, epochs=5, batch_size=10, dropout=0.5, seed=0))
    assert [len(batch.positions) for batch in schedule] == [10] * 10
    assert sorted(np.r_[schedule[2].positions, schedule[3].positions]) == list(range(20))


@pytest.mark.parametrize("dropout", [0, 0.2, 0.5])
def test_dropout_drops_its_share_and_keeps_the_mean(dropout):
    mask = draw_dropout_mask(np.random.default_rng(0), (200, 500), dropout)
    assert (mask == 0).mean() == pytest.approx(dropout, abs=0.01)
    assert mask.mean() == pytest.approx(1, abs=0.02)
