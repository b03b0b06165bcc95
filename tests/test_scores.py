"""Scores on the user's scale: how they are read, learned, judged, saved and written."""

import io
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from scipy.stats import pearsonr
from sklearn.model_selection import cross_val_score
from tiny import static_prior

from emodist import EDLMeta, EmotionModel, InputError, load
from emodist.cli.main import main
from emodist.corpus.layout import Layout
from emodist.corpus.ratings import read_ratings
from emodist.evaluation.scores import judge_scores
from emodist.evaluation.splits import Folds
from emodist.text.vectors import WordTable
from emodist.transfer import score_head
from emodist.transfer.backbone import Backbone

NAMES = np.array([f"text {row}" for row in range(600)], object)
FEATURES = np.random.default_rng(0).normal(size=(600, 5))
TRAIN, TEST = slice(120), slice(120, None)
RATED = ["joy", "fear", "nervousness", "optimism", "pride"]


def make_model(**scale):
    return EmotionModel("no/prior", features=WordTable.from_words(NAMES, FEATURES).lookup, **scale)


def rate(low, high, labels=1):
    """Whole numbers that follow the features."""
    latent = FEATURES[:, :labels] + np.random.default_rng(1).normal(0, 0.3, (600, labels))
    return ((low + high) / 2 + latent * (high - low) / 4).round().clip(low, high)


@pytest.fixture
def prior(monkeypatch, tiny_encoder):
    """A tiny one in the place of the presets, with graded heads."""
    plain = static_prior(tiny_encoder)
    heads = [*plain.metadata["heads"], "valence", *(f"rated:{x}" for x in RATED)]
    weights = np.random.default_rng(0).normal(size=(len(heads), 16)).astype(np.float32) * 2
    arrays = plain.arrays | {"weights": weights, "bias": np.zeros(len(heads), np.float32)}
    prior = replace(plain, arrays=arrays, metadata=plain.metadata | {"heads": heads})
    monkeypatch.setattr("emodist.transfer.backbone.read_preset", lambda _: prior)
    return prior


@pytest.fixture
def apply_head(prior, texts):
    outputs = prior.apply_heads(Backbone.from_name("small", "cpu").embed(texts))
    return lambda name: outputs[:, prior.metadata["heads"].index(name)]


@pytest.fixture
def run(prior, tmp_path, monkeypatch, capsys, headlines):
    monkeypatch.chdir(tmp_path)
    headlines[["id", "text"]][:80].to_csv("pile.csv", index=False)
    return lambda command: (main(command.split()), capsys.readouterr())[1]


@pytest.mark.parametrize(
    ("low", "high", "labels", "has_mix"),
    [(1, 9, 1, False), (-3, 3, 1, False), (-3, 3, 2, False), (1, 5, 3, True), (0, 100, 2, True)],
)
def test_scores_are_on_the_users_scale_and_the_validation_is_honest(low, high, labels, has_mix):
    rated = rate(low, high, labels)
    model = make_model(floor=low, ceiling=high).fit(NAMES[TRAIN], rated[TRAIN])
    found = model.predict_scores(NAMES[TEST])
    assert model.has_mix_ == has_mix
    assert low <= found.min() < found.max() <= high
    assert found.mean() == pytest.approx(rated[TEST].mean(), abs=0.03 * (high - low))
    for at, claimed in enumerate(model.validation_["labels"].values()):
        assert 0.85 < claimed["low"] < claimed["pearson"] < claimed["high"]
        assert claimed["pearson"] == pytest.approx(pearsonr(found[:, at], rated[TEST, at])[0], 0.04)
        assert claimed["mae"] == pytest.approx(np.abs(found - rated[TEST])[:, at].mean(), 0.25)
        assert claimed["beats_mean"]


@pytest.mark.parametrize("width", [4, 30])
def test_the_closed_form_is_the_gaussian_processs(width):
    rng = np.random.default_rng(0)
    x, g = rng.normal(size=(12, width)) / 3, rng.normal(size=(12, 2))
    y, counts = x[:, :2] + g / 2 + rng.normal(size=(12, 2)) / 3, rng.uniform(0.5, 2, 12)
    evidence, means = score_head._LOG_ODDS.copy(), np.zeros((7, 12, 2))
    for (at, ratio), label in product(enumerate(score_head._SIGNAL_TO_NOISE), range(2)):
        start = score_head._SLOPE_MEAN * g[:, label]
        kernel = ratio * x @ x.T + score_head._SLOPE_VARIANCE * np.outer(g[:, label], g[:, label])
        noisy, left = kernel + np.diag(1 / counts), y[:, label] - start
        means[at, :, label] = start + kernel @ np.linalg.solve(noisy, left)
        fit = (counts.sum() - 1) * np.log(left @ np.linalg.solve(noisy, left))
        evidence[at] -= (np.linalg.slogdet(noisy)[1] + fit) / 2
    slopes, weights = score_head.fit_linear_regressions(x, g, y, counts)
    np.testing.assert_allclose(g * slopes + x @ weights, np.tensordot(softmax(evidence), means, 1))


def test_a_label_that_nobody_rated_above_the_floor_stays_there():
    rated = np.column_stack([rate(1, 5, 2), np.ones(600)])
    model = make_model(floor=1).fit(NAMES[:30], rated[:30])
    assert model.predict_scores(NAMES)[:, 2] == pytest.approx(1)
    assert model.validation_["labels"]["2"]["pearson"] is None


def test_files_on_different_scales_are_put_on_the_first(tmp_path):
    own = '{"floor": 1, "ceiling": 5}'
    tables = [
        {"text": ["A", "B"], "joy": [100, 0], "fear": [20, 50]},
        {"text": ["C", "D"], "joy": [5, 2], "fear": [1, 3], "emodist_layout": own},
        {"text": ["E", "F"], "emotion": ["joy", "fear"]},
    ]
    for name, table in zip("abc", tables, strict=True):
        pd.DataFrame(table).to_csv(tmp_path / name, index=False)
    ratings = read_ratings([str(tmp_path / name) for name in "abc"], Layout(ceiling=100))
    assert ratings.scores["joy"].tolist() == [100, 0, 100, 25, 100, 0]


def test_without_a_scale_scores_stay_within_the_ratings():
    rated = pd.Series(rate(3, 7)[:, 0], name="worry")
    found = make_model().fit(NAMES[TRAIN], rated[TRAIN]).predict(NAMES)
    assert 3 <= found.min() < 3.5 < 6.5 < found.max() <= 7


def test_on_noise_it_claims_nothing_and_stays_near_the_mean():
    claims, ratios = 0, []
    for seed in range(20):
        noise = np.random.default_rng(seed).integers(1, 10, (600, 1))
        model = make_model(floor=1).fit(NAMES[:40], noise[:40])
        claims += model.validation_["beats_mean"]
        errors = noise[TEST] - model.predict(NAMES[TEST]), noise[TEST] - noise[:40].mean()
        ratios.append(np.divide(*(np.square(x).mean() for x in errors)))
    assert claims <= 1
    assert np.mean(ratios) < 1.08


def test_a_rows_own_rating_has_no_say_in_its_out_of_fold_score():
    rated = rate(1, 9)[:40]
    changed = np.vstack([10 - rated[:1] + 0.5, rated[1:]])
    first, second = (
        make_model(floor=1, ceiling=10).fit(NAMES[:40], x).out_of_fold_scores_
        for x in (rated, changed)
    )
    assert first[0] == pytest.approx(second[0], abs=1e-9)
    assert not np.allclose(first, second)


def test_out_of_fold_rows_are_those_that_were_given(prior, texts, scores):
    some = ["Estoy muy triste por la noticia de hoy", *texts[:30]]
    rated = scores[:31].to_numpy()
    with pytest.warns(UserWarning, match="1 of 31"):
        model = EmotionModel().fit_unchecked(some, rated)
    assert np.isnan(model.out_of_fold_scores_).any(axis=1).tolist() == [True] + [False] * 30
    untested = np.isnan(model.out_of_fold_mix_).any(axis=1)
    assert untested.tolist() == [True, *~rated[1:].any(axis=1)]
    assert np.array_equal(model.out_of_fold_mix_[~untested], model.out_of_fold_)
    assert model.was_fitted_on([texts[3].upper(), texts[40]]).tolist() == [True, False]


def test_the_labels_figures_are_scipys():
    rng = np.random.default_rng(0)
    rated = np.column_stack([rng.normal(size=50), np.ones(50)])
    predicted, folds = rated + rng.normal(size=(50, 2)), Folds(np.arange(50) % 5, np.arange(50))
    varied, constant = judge_scores(["a", "b"], rated, predicted, folds)["labels"].values()
    oracle = pearsonr(rated[:, 0], predicted[:, 0])
    means = [rated[folds.numbers != fold, 0].mean() for fold in folds.numbers]
    expected = [oracle.statistic, *oracle.confidence_interval()]
    expected += [np.abs(x - rated[:, 0]).mean() for x in (predicted[:, 0], means)]
    assert list(varied.values())[:5] == pytest.approx(expected)
    assert (constant["pearson"], constant["low"], constant["beats_mean"]) == (None, None, False)


@pytest.mark.parametrize(
    ("label", "head"), [("worry", "rated:nervousness"), ("valence", "valence")]
)
def test_a_few_ratings_start_from_the_priors_head(apply_head, texts, label, head):
    truth = 1 + 8 * apply_head(head)

    def correlate(name):
        model = EmotionModel(floor=1, ceiling=9).fit(texts[:6], pd.DataFrame({name: truth[:6]}))
        return pearsonr(model.predict(texts[6:])[:, 0], truth[6:])[0]

    assert correlate(label) > max(0.9, correlate("something else") + 0.1)


def test_a_model_without_a_mix_is_a_regressor(prior, texts, scores, tmp_path):
    valence = (scores["joy"] - scores["sadness"]).rename("valence")
    model = EmotionModel(floor=-100, ceiling=100).fit(texts[:40], valence[:40])
    model.save(tmp_path)
    found = load(tmp_path).predict([*texts[40:60], ""])
    np.testing.assert_array_equal(found, model.predict_scores([*texts[40:60], ""]))
    assert np.isnan(found[-1, 0])
    errors = np.abs(found[:-1, 0] - valence[40:60])
    assert model.score(texts[40:60], valence[40:60]) == pytest.approx(-errors.mean())
    assert list(model.predict_frame(texts[:2])) == ["score_valence", "language"]
    assert model.get_feature_names_out().tolist() == ["score_valence"]
    assert (cross_val_score(model, texts[:45], valence[:45], cv=3, error_score="raise") < 0).all()
    assert load(tmp_path).suggest(texts[:60], 5) == model.suggest(texts[:60], 5)
    assert min(model.suggest(texts[:60], 5)) >= 40
    with pytest.raises(InputError, match="no mix"):
        model.predict_details(texts[:2])


@pytest.mark.parametrize(
    ("column", "scale", "labels"),
    [
        ([1, 2, 3] * 4, {}, ["1", "2", "3"]),
        (pd.Series([1, 2, 3] * 4, name="label"), {}, ["1", "2", "3"]),
        (pd.Series([1, 2, None] * 4, name="target"), {}, ["1", "2"]),
        ([1, 2, 3] * 4, {"ceiling": 5}, ["rating"]),
        (np.array([0.5, 2, np.nan] * 4), {}, ["rating"]),
        (pd.Series([1, 2, pd.NA] * 4, name="worry"), {}, ["worry"]),
        (pd.DataFrame({"stress": [1, 2, 3] * 4}), {}, ["stress"]),
    ],
)
def test_one_column_of_numbers_in_python(column, scale, labels):
    assert make_model(**scale).fit(NAMES[:12], column).labels_ == labels


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("text,worry\nA,1\nB,4\nC,\nD,2", {}, {"worry": [1, 4, 2]}),
        ("text,worry\nA,1\nB,4\nC,NA\nD,2", {"floor": 1}, {"worry": [0, 3, 1]}),
        ("text,stress,n\nA,1,5\nB,3,6", {"labels": ["stress"]}, {"stress": [1, 3]}),
        ("text,joy_r1,joy_r2\nA,2,\nB,0,1", {"labels": ["joy"]}, {"joy": [2, 0.5]}),
        ("text,rater1,rater2\nA,2,2\nB,0,1", {"shape": "raters"}, {"rating": [2, 0.5]}),
        ("text,fear\nA,no\nB,very", {"scale": ["no", "some", "very"]}, {"fear": [0, 2]}),
        ("text,sentiment\nA,-0.5\nB,1", {"floor": -1}, {"sentiment": [0.5, 2]}),
        ("text,label\nA,1\nB,2", {}, {"1": [1, 0], "2": [0, 1]}),
        ("text,topic_id\nA,1\nB,2", {"labels": ["topic_id"]}, {"1": [1, 0], "2": [0, 1]}),
        ("text,worry\nA,1\nB,2", {"shape": "names"}, {"1": [1, 0], "2": [0, 1]}),
        # A blank is not the most negative answer, and 3 is half of the total by chance.
        ("text,a,b\nA,1,\nB,-3,2", {"labels": ["a", "b"], "floor": -3}, {"a": [0], "b": [5]}),
        (
            "text,v\nA,3\nB,1\nC,-1\nD,1\nE,2",
            {"labels": ["v"], "floor": -3},
            {"v": [6, 4, 2, 4, 5]},
        ),
        ("text,worry,emodist_probability\nA,1,0.5\nB,3,0.2", {}, {"worry": [1, 3]}),
    ],
)
def test_one_column_of_numbers_in_a_file(tmp_path, content, options, expected):
    (file := tmp_path / "a.csv").write_text(content)
    assert read_ratings([str(file)], Layout(**options)).scores.to_dict("list") == expected


def test_one_score_from_the_command_line(run, apply_head, texts):
    valence = (6 * apply_head("valence") - 3).round()
    pd.DataFrame({"text": texts, "valence": valence})[:40].to_csv("a.csv", index=False)
    options = "a.csv --labels valence --floor -3 --ceiling 3"
    fitted = run(f"fit {options} -o model").out.splitlines()
    claimed = load("model").validation_["labels"]["valence"]
    assert fitted[2].split()[:2] == ["valence", f"{claimed['pearson']:.2f}"]
    assert "KL" not in "".join(fitted)
    assert fitted[2] in run(f"evaluate {options}").out
    found = pd.read_csv(io.StringIO(run("predict pile.csv --model model").out))
    assert list(found) == ["id", "text", "score_valence", "language"]
    model = EmotionModel(floor=-3, ceiling=3).fit(
        texts[:40], pd.Series(valence[:40], name="valence")
    )
    np.testing.assert_allclose(found["score_valence"], model.predict(texts[:80])[:, 0], atol=1e-6)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("fit a.csv -o out --method edl_meta", "edl_meta predicts a mix"),
        ("evaluate a.csv --methods transfer,edl_cnn", "edl_cnn predicts a mix"),
        ("evaluate a.csv --where worry=1", "same score"),
        ("evaluate a.csv --where worry=1 --where worry=2", "at least 15"),
        ("init out --corpus a.csv", "one score has none"),
        ("style fit a.csv -o out", "two labels"),
        ("fit a.csv -o out --ceiling 4", "5 is not a score"),
        ("predict pile.csv --labels hope,glee", "does not know 'glee'. It knows anger, .*pride"),
        ("predict pile.csv --labels hope,None", "Leave none and neutral out"),
        ("predict pile.csv --labels worry,anxiety", "are one emotion"),
        ("predict pile.csv --labels ,", "needs a label"),
        ("predict pile.csv --labels hope --model model", "has its own labels"),
    ],
)
def test_what_cannot_be_done_is_one_message(run, texts, command, message):
    pd.DataFrame({"text": texts[:20], "worry": [1, 2, 3, 4, 5] * 4}).to_csv("a.csv", index=False)
    with pytest.raises(SystemExit, match=f"^error: .*{message}"):
        run(command)
    assert sorted(x.name for x in Path().iterdir()) == ["a.csv", "pile.csv"]


def test_a_method_of_mixes_has_no_scores(vectors, texts, scores):
    model = EDLMeta(vectors, filters=4, iterations=2)
    with pytest.raises(InputError, match="two labels"):
        model.fit(texts[:9], scores[["joy"]][:9])
    with pytest.raises(InputError, match="no scores"):
        model.fit(texts[:9], scores[:9]).predict_scores(texts[:2])


def test_chosen_labels_need_no_ratings(run, apply_head):
    found = pd.read_csv(io.StringIO(run("predict pile.csv --labels Worry,hope,worry").out))
    added = "p_worry p_hope dominant intensity uncertainty score_worry score_hope language"
    assert list(found)[2:] == added.split()
    np.testing.assert_allclose(found["score_hope"], apply_head("rated:optimism")[:80], atol=1e-6)
    assert found.eval("(p_worry > p_hope) == (score_worry > score_hope)").all()
    alone = pd.read_csv(io.StringIO(run("predict pile.csv --labels hope").out))
    assert alone.equals(found[["id", "text", "score_hope", "language"]])


def test_chosen_labels_hold_after_an_interruption(run, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr("emodist.text.language.ForeignTextCounter.warn", stop)
        run("predict pile.csv --labels worry,hope -o out.csv")
    assert "Going on" in run("predict pile.csv --labels pride,joy -o out.csv").err
    expected = run("predict pile.csv --labels pride,joy").out
    assert Path("out.csv").read_bytes().decode() == expected
