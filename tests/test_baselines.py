"""The paper's baselines, against python-ldl and plain autograd."""

import os

import numpy as np
import pytest
import torch
from scipy.special import softmax

from emodist import baselines
from emodist.baselines import edl_cnn_tuned, sa_iis
from emodist.baselines.edl_cnn import EDLCNN, CNNTrainer
from emodist.corpus.scores import as_distributions
from emodist.evaluation.metrics import mean_metrics
from emodist.text.features import embed_corpus
from emodist.text.vectors import WordTable

os.environ["KERAS_BACKEND"] = "torch"
from pyldl import algorithms as ldl

LDL = ["pt_bayes", "pt_svm", "aa_knn", "aa_bp", "sa_ldsvr", "sa_iis", "sa_bfgs", "sa_cpnn"]
RNG = np.random.default_rng(0)
X = RNG.normal(size=(400, 4))
Y = 0.9 * softmax(X @ RNG.normal(size=(4, 3)), axis=1) + 0.1 / 3
NAMES = [str(row) for row in range(len(X))]
TRAIN, TEST = slice(300), slice(300, None)


def fitted(method, features=X, scores=Y, rows=TRAIN):
    estimator = baselines.import_method(method)(WordTable.from_words(NAMES, features).lookup)
    return estimator.fit(NAMES[rows], scores[rows])


def ours(method):
    return fitted(method).predict(NAMES[TEST])


def kl(predicted):
    return mean_metrics(Y[TEST], predicted)["kl"]


@pytest.mark.parametrize("method", LDL)
def test_it_learns_from_its_features(method):
    assert kl(ours(method)) < 0.5 * kl(np.tile(Y[TRAIN].mean(axis=0), (100, 1)))


@pytest.mark.parametrize("method", [*LDL, "bert"])
@pytest.mark.parametrize("features", [np.maximum(X, 0) * [1, 1, 0, 50], np.zeros_like(X)])
def test_three_rows_dead_features_and_an_unseen_label_give_distributions(method, features):
    found = fitted(method, features, Y * [1, 0, 1], slice(3)).predict(NAMES[TEST])
    assert found.shape == (100, 3)
    assert (found >= 0).all()
    np.testing.assert_allclose(found.sum(axis=1), 1)


@pytest.mark.parametrize(
    ("method", "theirs", "tolerance"),
    [
        ("aa_knn", lambda: ldl.AA_KNN(k=4), 1e-12),
        ("sa_ldsvr", ldl.LDSVR, 1e-3),
        ("sa_bfgs", lambda: ldl.SA_BFGS(random_state=0), 1e-3),
    ],
)
def test_it_predicts_what_python_ldl_does(method, theirs, tolerance):
    expected = theirs().fit(X[TRAIN], Y[TRAIN]).predict(X[TEST])
    np.testing.assert_allclose(ours(method), expected, atol=tolerance)


@pytest.mark.parametrize(("method", "theirs"), [("pt_bayes", "PT_Bayes"), ("pt_svm", "PT_SVM")])
def test_weights_are_python_ldls_resampling_on_average(method, theirs):
    draws = (getattr(ldl, theirs)(random_state=seed).fit(X[TRAIN], Y[TRAIN]) for seed in range(30))
    expected = np.mean([model.predict(X[TEST]) for model in draws], axis=0)
    np.testing.assert_allclose(ours(method), expected, atol=0.03)


def test_iterative_scaling_takes_python_ldls_steps():
    class FromZero(ldl.SA_IIS):
        def _before_train(self):
            self._W *= 0
            super()._before_train()

    expected = FromZero().fit(X[TRAIN], Y[TRAIN], max_iterations=sa_iis.ROUNDS).W
    np.testing.assert_allclose(fitted("sa_iis").weights_, expected, atol=1e-6)


@pytest.mark.parametrize(("method", "theirs"), [("aa_bp", "AA_BP"), ("sa_cpnn", "CPNN")])
def test_a_network_has_python_ldls_layers_and_loss(method, theirs):
    model, rows, wanted = fitted(method), torch.tensor(X), torch.tensor(Y)
    other = getattr(ldl, theirs)(n_hidden=len(model.weights_[1])).fit(X, Y, epochs=1)
    other.set_weights([part.detach().numpy() for part in model.weights_])
    # Theirs is float32, whose rounding passes 1e-5 on some CPUs.
    np.testing.assert_allclose(model.predict(NAMES), other.predict(rows.float()), atol=1e-4)

    loss = other.loss_function(wanted.float(), other._call(rows.float()))
    expected = torch.autograd.grad(loss, [v.value for v in other.trainable_variables])
    found = torch.autograd.grad(model._loss(model._logits(rows), wanted), model.weights_)
    for mine, reference in zip(found, expected, strict=True):
        np.testing.assert_allclose(mine, reference.cpu(), atol=1e-5)


def test_the_linear_head_is_sgd_on_kl():
    weights, bias = (torch.zeros(n, dtype=float, requires_grad=True) for n in ((4, 3), 3))
    optimiser, rows, wanted = torch.optim.SGD([weights, bias], 0.01), *map(torch.tensor, (X, Y))
    for _ in range(25):  # 50 rows are one batch
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(rows[:50] @ weights + bias, wanted[:50]).backward()
        optimiser.step()
    expected = (rows @ weights + bias).softmax(1).detach()
    np.testing.assert_allclose(fitted("bert", rows=slice(50)).predict(NAMES), expected)


def test_doc2vec_repeats_itself_and_puts_like_texts_together():
    pytest.importorskip("gensim")
    rng = np.random.default_rng(0)
    topics = [[f"{letter}{i}" for i in range(12)] for letter in "ab"]
    corpus = [" ".join(rng.choice(topics[row % 2], 20)) for row in range(200)]
    found = embed_corpus("doc2vec", corpus)
    np.testing.assert_array_equal(embed_corpus("doc2vec", corpus[::-1])[::-1], found)
    cosines = np.corrcoef(found)
    assert cosines[::2, ::2].min() > cosines[::2, 1::2].max()
    model = baselines.import_method("doc2vec")().fit(
        corpus[:50], np.tile(np.eye(2), (25, 1)), corpus[50:]
    )
    assert model.predict([corpus[100], corpus[101]]).argmax(axis=1).tolist() == [0, 1]
    assert model.predict(["a1 unseen"]).shape == (1, 2)


@torch.inference_mode()
def test_folds_trained_side_by_side_end_as_they_would_alone(vectors, texts, scores):
    cnn, truth = EDLCNN(vectors, filters=8, epochs=6, batch_size=7), as_distributions(scores)[1]
    orders = np.stack([np.roll(np.arange(20), shift) for shift in (0, 4)])
    trainer = CNNTrainer(cnn, texts[:20], truth[:20], orders, 16)
    trainer.advance(2)
    trainer.advance(4)
    for order, found in zip(orders, trainer.predict_held_out(), strict=True):
        ordered = [texts[row] for row in order]
        expected = cnn.fit(ordered[:16], truth[order[:16]]).predict(ordered[16:])
        np.testing.assert_allclose(found, expected, atol=1e-5)


def test_tuning_trains_long_on_a_rule_and_briefly_on_noise(monkeypatch):
    monkeypatch.setattr(edl_cnn_tuned, "MAX_EPOCHS", 200)
    rng, words = np.random.default_rng(0), ["good", "bad", *map(str, range(40))]
    labels = rng.integers(2, size=60)
    texts = [" ".join([words[y], *rng.choice(words[2:], 3)]) for y in labels]
    cnn = EDLCNN(WordTable.from_words(words, rng.normal(size=(42, 16))), filters=16)
    rule, noise = (
        edl_cnn_tuned.TunedCNN(cnn).fit(texts, np.eye(2)[y]) for y in (labels, labels[::-1])
    )
    assert rule.cnn_.epochs == min(rule.losses_, key=rule.losses_.get) >= 100
    assert noise.cnn_.epochs <= 20
    assert cnn.epochs == 25
