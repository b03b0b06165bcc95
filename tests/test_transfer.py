"""EmotionModel: its head on known features, and the whole of it on a tiny and the real encoder."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.special import softmax
from sklearn.base import clone
from sklearn.model_selection import cross_val_score

from emodist import EmotionModel, InputError
from emodist.baselines.mean import Mean
from emodist.corpus.emotions import BASIC_EMOTIONS, canonical_emotion
from emodist.evaluation.metrics import row_metrics
from emodist.text.torch_encoder import SentenceEncoder
from emodist.text.vectors import WordTable
from emodist.transfer import settings
from emodist.transfer.active_learning import (
    pick_informative_rows,
    predict_variances,
    update_covariance,
)
from emodist.transfer.prior import read_preset
from emodist.transfer.regression import fit_softmax_regression

NAMES = np.array([f"text {row}" for row in range(1500)], object)
TEST = slice(1000, None)


def on(features, encoder="no/prior"):
    return EmotionModel(encoder, features=WordTable.from_words(NAMES, features).lookup, floor=0)


def ratings(kind, logits, rng):
    shares = softmax(logits, axis=1)
    if kind == "likert":
        return (2 + logits / 3 + rng.normal(0, 0.3, logits.shape)).round().clip(0.1, 4)
    return rng.multinomial({"single": 1, "counts": 50}[kind], shares)


@pytest.mark.parametrize(
    ("kind", "labels"), [*product(["single", "counts", "likert"], [2, 6]), ("single", 100)]
)
def test_it_learns_any_labels_and_says_so(kind, labels):
    rng = np.random.default_rng(0)
    features = rng.normal(size=(1500, 5))
    scores = ratings(kind, features @ rng.normal(size=(5, labels)), rng)
    model, mean = on(features).fit(NAMES[:300], scores[:300]), Mean().fit(NAMES, scores)
    kl = -model.score(NAMES[TEST], scores[TEST])
    assert kl < -0.85 * mean.score(NAMES[TEST], scores[TEST])
    assert model.validation_["beats_mean"]
    assert model.validation_["model"]["kl"] == pytest.approx(kl, rel=0.3)


@pytest.mark.parametrize("count", [12, 40, 200])
@pytest.mark.parametrize("kind", ["single", "counts", "likert"])
def test_on_noise_it_is_no_worse_than_the_mean_even_when_the_prior_misleads(kind, count):
    ours, theirs, claims = [], [], 0
    for seed in range(6):
        rng = np.random.default_rng(seed)
        features = rng.normal(size=(1500, read_preset("small").arrays["weights"].shape[1])) / 100
        logits = rng.normal(size=(1500, 6)) + rng.normal(size=6) / 2
        scores = pd.DataFrame(ratings(kind, logits, rng), columns=BASIC_EMOTIONS)
        model = on(features, "small").fit(NAMES[:count], scores[:count])
        ours.append(-model.score(NAMES[TEST], scores[TEST]))
        theirs.append(-Mean().fit(NAMES[:count], scores[:count]).score(NAMES[TEST], scores[TEST]))
        claims += model.validation_["beats_mean"]
    assert np.mean(ours) < 1.05 * np.mean(theirs)
    assert claims <= 1


def test_a_preset_refuses_another_encoders_features():
    with pytest.raises(InputError, match="features gave 5 numbers"):
        on(np.ones((1500, 5)), "small").fit(NAMES[:9], np.eye(9, 3))


def test_the_solver_finds_the_optimum_that_autograd_does():
    rng = np.random.default_rng(0)
    features, prior_logits = rng.normal(size=(30, 4)), rng.normal(size=(30, 3, 2))
    mixes = rng.dirichlet(np.ones(3), 30)
    counts, dispersion = rng.uniform(0.5, 2, 30), settings.REFERENCE_DISPERSION
    found = fit_softmax_regression(features, prior_logits, mixes, counts, 2, dispersion)
    offsets, trust, weights = (torch.tensor(x, requires_grad=True) for x in found)
    logits = offsets + torch.tensor(prior_logits) @ trust + torch.tensor(features) @ weights
    spreads = [
        offsets / settings.INTERCEPT_SCALE,
        (trust - torch.tensor(settings.TRUST_MEANS)) / settings.TRUST_SCALE,
        weights / (2 * 1.5**0.5),
    ]
    loss = -(torch.tensor(mixes * counts[:, None]) * logits.log_softmax(1)).sum()
    (loss + sum(x.square().sum() for x in spreads) / 2).backward()
    assert max(x.grad.abs().max() for x in (offsets, trust, weights)) < 0.02


def test_all_zero_rows_teach_intensity_and_leave_the_mix_alone():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(1500, 3))
    has_emotion = features[:, 0] > 0
    model = on(features).fit_unchecked(NAMES[:200], np.outer(has_emotion, [9, 1])[:200])
    found = model.predict_details(NAMES[TEST])
    assert found.mix[:, 0] == pytest.approx(0.9, abs=0.01)
    assert (
        found.intensity[has_emotion[TEST]].mean()
        > 0.7
        > 0.3
        > found.intensity[~has_emotion[TEST]].mean()
    )
    assert 0 <= found.intensity.min() <= found.intensity.max() <= 1


@pytest.mark.parametrize("weighted", [False, True])
def test_as_many_texts_are_none_as_were_rated_all_zero(weighted):
    rng = np.random.default_rng(0)
    features = rng.normal(size=(1500, 3))
    is_neutral = features[:, 0] + rng.normal(0, 0.3, 1500) < -0.5
    scores = rng.integers(1, 4, (1500, 2)) * ~is_neutral[:, None]
    weights = rng.uniform(0.2, 2, 300) if weighted else None
    frame = on(features).fit(NAMES[:300], scores[:300], sample_weight=weights).predict_frame(NAMES)
    says_none = (frame["dominant"] == "none")[TEST]
    assert says_none.mean() == pytest.approx(is_neutral.mean(), abs=0.07)
    assert (says_none == is_neutral[TEST]).mean() > 0.85
    assert frame.filter(like="p_").sum(axis=1).to_numpy() == pytest.approx(1)
    model = on(features).fit(NAMES[:300], scores[:300] + 0.5)
    assert set(model.predict_frame(NAMES)["dominant"]) <= {"0", "1"}


def test_the_scale_of_the_scores_does_not_matter():
    rng = np.random.default_rng(0)
    model, scores = on(rng.normal(size=(1500, 3))), rng.random((30, 4))
    first, second = (
        model.fit(NAMES[:30], x * scores).predict_details(NAMES[TEST]) for x in (1, 64)
    )
    for one, other in zip(first, second, strict=True):
        np.testing.assert_allclose(one, other, atol=1e-6)


def test_uncertainty_follows_the_error():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(1500, 8))
    truth = ratings("single", features @ rng.normal(size=(8, 4)), rng)
    found = on(features).fit(NAMES[:200], truth[:200]).predict_details(NAMES[TEST])
    errors = row_metrics(truth[TEST], found.mix)["kl"][np.argsort(found.uncertainty)]
    assert errors[:100].mean() < 0.5 * errors[-100:].mean()
    assert found.uncertainty.mean() == pytest.approx(errors.mean(), rel=0.25)


def test_repeated_texts_do_not_flatter_the_validation():
    rng = np.random.default_rng(0)
    model, rows = on(rng.normal(size=(1500, 60))), np.tile(np.arange(30), 4)
    assert not model.fit(NAMES[rows], rng.dirichlet([1, 1, 1], 30)[rows]).validation_["beats_mean"]


def test_many_rows_are_validated_on_a_sample(monkeypatch):
    monkeypatch.setattr("emodist.evaluation.splits.MAX_VALIDATED_ROWS", 100)
    features = np.random.default_rng(0).normal(size=(1500, 3))
    model = on(features).fit(NAMES[:1000], softmax(features[:1000], axis=1))
    assert model.validation_["rows"] == 100
    assert -model.score(NAMES[TEST], softmax(features[TEST], axis=1)) < 1e-3


def test_each_suggestion_lowers_the_variance_most():
    features = np.random.default_rng(0).normal(size=(25, 4))

    def total(rows):
        return predict_variances(features, update_covariance(features[rows])).sum()

    expected = [0, 1]
    for _ in range(6):
        left = [row for row in range(25) if row not in expected[2:]]
        expected.append(min(left, key=lambda row: total([*expected, row])))
    assert pick_informative_rows(features, update_covariance(features[:2]), 6) == expected[2:]


def test_suggest_skips_the_labelled_the_repeated_and_the_blank(tiny_encoder, texts, scores):
    pool = [*texts[:12], texts[11].upper() + " ", "", " "]
    model = EmotionModel(tiny_encoder)
    assert sorted(model.suggest(pool, 50, labelled=texts[:3])) == list(range(3, 12))
    assert sorted(model.fit(texts[:6], scores[:6]).suggest(pool, 50)) == list(range(6, 12))
    assert model.suggest(texts[:6]) == []


def test_scikit_learn_can_use_it(tiny_encoder, texts, scores):
    model = EmotionModel(tiny_encoder).fit(texts[:30], scores[:30])
    assert clone(model).get_params() == model.get_params()
    assert (cross_val_score(model, texts[:45], scores[:45], cv=3, error_score="raise") < 0).all()


def test_a_long_text_is_read_whole(tiny_encoder):
    encoder = SentenceEncoder(tiny_encoder)  # 28 words fit in a piece
    first, second = " ".join(["storm"] * 25), " ".join(["police"] * 25)
    alone = np.array([encoder.model.encode(text) for text in (first, "fire", second)])
    found = encoder.encode([first, "fire", f"{first} {second}"])
    np.testing.assert_allclose(found, [alone[0], alone[1], alone[::2].mean(axis=0)], atol=1e-5)


@pytest.mark.parametrize(
    ("label", "expected"),
    [("num_sads", "sadness"), (" Alegría ", "joy"), ("Fear score", "fear"), ("not_sad", "not_sad")],
)
def test_a_labels_meaning(label, expected):
    assert canonical_emotion(label) == expected


@pytest.mark.parametrize(
    ("scores", "message"),
    [(np.eye(5)[:, :2], "At least 3 different texts"), (np.eye(5, 101), "the limits are 100")],
)
def test_limits_are_refused_before_any_encoder_is_loaded(scores, message):
    with pytest.raises(InputError, match=message):
        EmotionModel("no/such-encoder").fit(list("abcde"), scores)


@pytest.mark.network
def test_with_few_labels_it_leans_on_the_prior(texts, scores):
    def kl(model):
        return -model.fit(texts[:12], scores[:12]).score(texts[200:], scores[200:])

    assert kl(EmotionModel()) < 0.8 * min(kl(Mean()), kl(EmotionModel("intfloat/e5-small-v2")))


@pytest.mark.network
def test_the_english_encoder_does_not_answer_for_other_languages(texts):
    model, spanish = EmotionModel.pretrained(), "Estoy muy triste por la noticia"
    with pytest.raises(InputError, match="multilingual"):
        model.predict([spanish])
    with pytest.warns(UserWarning, match="1 of 4 texts are in a language"):
        assert model.predict([*texts[:3], spanish]).sum(axis=1) == pytest.approx([1, 1, 1, 0])
