"""The estimators with pandas, scikit-learn and joblib, as people use them."""

import io

import joblib
import numpy as np
import pandas as pd
import pytest
import sklearn
from project import UNAVAILABLE
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline

from emodist import EDLMeta, EmotionModel, InputError, StyleModel, StyleVAE, baselines, load
from emodist.baselines.edl_cnn import EDLCNN
from emodist.baselines.mean import Mean
from emodist.cli.main import main
from emodist.corpus.arguments import Scale, read_rated_texts
from emodist.text.vectors import WordTable


@pytest.fixture(scope="module")
def features(texts):
    return WordTable.from_words(texts, np.random.default_rng(0).normal(size=(300, 8))).lookup


@pytest.fixture
def transfer(features):
    return EmotionModel("no/prior", features=features)


@pytest.fixture(params=["transfer", "edl_meta"])
def model(request, tiny_encoder, vectors):
    meta = EDLMeta(vectors, filters=4, iterations=3)
    return EmotionModel(tiny_encoder) if request.param == "transfer" else meta


def assert_same(first, second, texts, **tolerance):
    assert first.labels_ == second.labels_
    np.testing.assert_allclose(first.predict(texts), second.predict(texts), **tolerance)


def test_predict_frame_is_the_commands_output(model, texts, scores, tmp_path, capsys):
    model.fit(texts[:20], scores[:20]).save(tmp_path / "model")
    cells = [texts[30], None, " ", np.nan, pd.NA, texts[31]]
    posts = pd.DataFrame({"text": cells}, index=[9, 9, 3, 2, 1, 0])
    posts.to_csv(tmp_path / "posts.csv", index_label="id")
    main(["predict", str(tmp_path / "posts.csv"), "--model", str(tmp_path / "model")])
    expected = pd.read_csv(io.StringIO(capsys.readouterr().out), index_col="id").iloc[:, 1:]
    for given in posts, posts["text"], posts["text"].astype("string"):
        found = model.predict_frame(given)
        pd.testing.assert_frame_equal(found, expected.rename_axis(None), atol=1e-6)
    assert found.isna().all(axis=1).tolist() == [False, True, True, True, True, False]
    assert model.predict_frame(cells).index.tolist() == list(range(6))
    assert list(model.predict_frame([])) == list(found)


@pytest.mark.parametrize(
    "names",
    [
        ["Joy", "fear; joy", None, "fear", "[]", "joy"],
        pd.Series(["joy", "joy,fear", np.nan, "fear", "[]", "joy"], dtype="category"),
        pd.DataFrame({"label": ["joy", "joy|fear", pd.NA, "fear", "[]", "joy"]}),
        pd.Series([["joy"], ("joy", "fear"), "", np.array(["fear"]), [], {"joy"}]),
    ],
)
def test_label_names_are_ticks(transfer, texts, names):
    ticks = pd.DataFrame({"fear": [0, 1, 1, 0, 0], "joy": [1, 1, 0, 0, 1]})
    rated = [*texts[:2], *texts[3:6]]
    assert_same(sklearn.clone(transfer).fit(texts[:6], names), transfer.fit(rated, ticks), texts)
    assert transfer.score(texts[:6], names) == transfer.score(rated, ticks)
    assert transfer.score(texts[:1], ["joy"]) == transfer.score(texts[:1], [[0, 1]])
    with pytest.raises(InputError, match="but the model has"):
        transfer.score(texts[:1], ["glee"])


@pytest.mark.parametrize("kind", [float, "Int64", object])
def test_an_unrated_row_is_unlabelled_and_nan_is_none_where_no_0_is(vectors, texts, scores, kind):
    gaps = scores[:15].astype("Int64").mask(scores[:15] == 0)
    gaps.iloc[10:] = pd.NA
    first, second = (EDLMeta(vectors, filters=4, iterations=3) for _ in range(2))
    first.fit([*texts[:14], None], gaps.astype(kind))
    assert_same(first, second.fit(texts[:10], scores[:10], texts[10:14]), texts[:20])


def test_floor_and_ceiling_are_applied_saved_and_scored(model, texts, scores, tmp_path):
    from_0 = scores[:20] // 25
    expected = sklearn.clone(model).fit(texts[:20], from_0)
    model.set_params(floor=1, ceiling=5).fit(texts[:20], from_0 + 1).save(tmp_path)
    back = load(tmp_path)
    assert (back.floor, back.ceiling) == (1, 5)
    assert_same(back, expected, texts[20:30], atol=1e-6)
    assert back.score(texts[:20], from_0 + 1) == pytest.approx(expected.score(texts[:20], from_0))
    with pytest.raises(InputError, match="from 1 to 5"):
        back.score(texts[:20], from_0)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda x: x + 1, "floor=1"),
        (lambda x: x - 2, "floor=-2"),
        (lambda x: x.assign(joy=[*x["joy"][:-1], 99]), "row 19, column 'joy'.*99 with NaN"),
        (lambda x: x * 0 + [1, 2, 0, 0, 0, 0], "the same mix"),
        (lambda x: x * np.nan, "No row has"),
        (lambda x: x["joy"] * 0 + 0.5, "same score|two labels"),
        (lambda x: ["joy"] * 20, "two labels or more"),
    ],
)
def test_the_scale_is_checked_as_in_a_file(model, texts, scores, change, message):
    with pytest.raises(InputError, match=message):
        model.fit(texts[:20], change(scores[:20] // 25))


def test_a_part_of_the_rows_is_not_asked_about(transfer, texts, scores):
    high = scores[:20] // 25 + 1
    expected = sklearn.clone(transfer).set_params(floor=0).fit(texts[:20], high)
    assert_same(transfer.fit_unchecked(texts[:20], high), expected, texts)
    assert transfer.score(texts[:20], high) == expected.score(texts[:20], high)


@pytest.mark.parametrize("method", ["transfer", "mean"])
def test_a_weight_acts_as_copies_of_a_row(method, transfer, texts, scores):
    weighted = transfer if method == "transfer" else Mean()
    counts = np.random.default_rng(0).integers(1, 4, size=40)
    rows = np.arange(40).repeat(counts)
    copies = np.array(texts)[rows], scores.iloc[rows]
    repeated = sklearn.clone(weighted).fit(*copies)
    # `fit` would scale the counts to a mean of 1.
    weighted.labels_ = list(scores)
    weighted._fit_weighted(texts[:40], list(scores), scores[:40].to_numpy(float), counts)
    assert_same(weighted, repeated, texts, atol=1e-3)
    assert weighted.score(texts[:40], scores[:40], counts) == pytest.approx(weighted.score(*copies))
    if method == "transfer":
        expected = pytest.approx(repeated.validation_["interval"], abs=1e-3)
        assert weighted.validation_["interval"] == expected


def test_weights_pull_the_model_by_their_ratios_and_0_leaves_a_text_out(transfer, texts, scores):
    def fit(weights, count=40):
        return sklearn.clone(transfer).fit(texts[:count], scores[:count], sample_weight=weights)

    joyful = np.where(scores["joy"][:40] > 30, 9, 1)
    plain, weighted = (fit(x).predict_frame(texts)["p_joy"].mean() for x in (None, joyful))
    assert weighted > plain + 0.1
    assert_same(fit(joyful * 1e6), fit(joyful), texts)
    assert_same(fit([0.1] * 30 + [0] * 10), fit(None, 30), texts, rtol=0)


@pytest.mark.parametrize("weights", [[1, 2], [1, -1, 1], [1, np.nan, 1], "abc", [[1, 1, 1]] * 3])
def test_bad_weights_are_refused(weights):
    with pytest.raises(InputError, match="sample_weight must be 3"):
        Mean().fit(list("abc"), np.eye(3), sample_weight=weights)


def test_a_method_that_cannot_weigh_says_so(vectors, texts, scores):
    with pytest.raises(InputError, match="EDLMeta cannot weigh"):
        EDLMeta(vectors).fit(texts[:4], scores[:4], sample_weight=[1, 2, 1, 1])


def test_either_name_of_an_argument(transfer, texts, scores):
    ours = sklearn.clone(transfer).fit(texts=texts[:20], scores=scores[:20])
    transfer.fit(X=texts[:20], y=scores[:20])
    np.testing.assert_array_equal(transfer.predict(X=texts), ours.predict(texts=texts))
    assert transfer.score(X=texts, y=scores) == ours.score(texts=texts, scores=scores)
    with pytest.raises(TypeError):
        transfer.predict(X=texts, texts=texts)


@pytest.mark.parametrize("kind", [EmotionModel, EDLMeta, StyleModel, StyleVAE])
def test_texts_and_scores_are_no_metadata(kind):
    routing = kind().get_metadata_routing()
    found = [set(getattr(routing, x).requests) for x in ("fit", "score", "predict", "transform")]
    assert found == [{"sample_weight", "unlabelled"}, {"sample_weight"}, set(), set()]


def test_weights_are_routed_to_fit_and_score(transfer, texts, scores):
    x, y, weights = np.array(texts[:30]), scores[:30].to_numpy(), np.linspace(0.1, 3, 30)
    expected = [
        transfer.fit(x[a], y[a], sample_weight=weights[a]).score(x[b], y[b], weights[b])
        for a, b in KFold(3).split(x)
    ]
    with sklearn.config_context(enable_metadata_routing=True):
        transfer.set_fit_request(sample_weight=True).set_score_request(sample_weight=True)
        found = cross_val_score(transfer, x, y, cv=3, params={"sample_weight": weights})
        search = GridSearchCV(transfer, {"random_state": [0]}, cv=3)
        assert search.fit(x, y, sample_weight=weights).best_score_ == pytest.approx(found.mean())
    np.testing.assert_allclose(found, expected)


def test_it_is_a_step_of_a_pipeline(transfer, texts, scores):
    posts = pd.DataFrame({"text": texts[:40], "likes": range(40)}, index=range(100, 140))
    names = scores[:40].idxmax(axis=1)
    steps = make_column_transformer((transfer, ["text"]), remainder="passthrough")
    pipeline = make_pipeline(steps, LogisticRegression(solver="newton-cholesky"))
    found = pipeline.set_output(transform="pandas").fit(posts, names)[:-1].transform(posts)
    assert list(found) == [*(f"emotionmodel__p_{x}" for x in scores), "remainder__likes"]
    assert found.index.equals(posts.index)
    np.testing.assert_array_equal(
        found.iloc[:, :6], transfer.fit(texts[:40], names).predict(posts["text"])
    )
    assert set(pipeline.predict(posts)) <= set(names)


def test_every_fitted_method_goes_to_another_process_and_back(features, vectors, texts, scores):
    cnn = EDLCNN(vectors, filters=4, epochs=2)
    offers = {"vectors": vectors, "features": features, "encoder": "no/prior", "cnn": cnn}
    offers |= {"filters": 4, "iterations": 3}
    offers = {name: lambda x=x: x for name, x in offers.items()}
    models = [
        baselines.make_estimator(baselines.import_method(name), offers).fit(texts[:10], scores[:10])
        for name in baselines.list_methods()
        if name not in UNAVAILABLE
    ]
    joblib.dump(models, file := io.BytesIO())
    jobs = (
        joblib.delayed(x.predict)(texts[10:15]) for x in joblib.load(io.BytesIO(file.getvalue()))
    )
    for model, found in zip(models, joblib.Parallel(2)(jobs), strict=True):
        np.testing.assert_allclose(found, model.predict(texts[10:15]), atol=1e-6)


def test_a_rater_who_did_not_answer_is_missing_and_not_zero():
    texts, scores = ["a", "A", "b", "c"], [[4, 0], [np.nan, 2], [0, 1], [np.nan, 3]]
    with pytest.warns(UserWarning, match="1 rows lack a score"):
        rated = read_rated_texts(texts, scores, None, Scale(None, None))
    assert (rated.texts, rated.scores.tolist()) == (texts[:3], [[4, 0], [4, 2], [0, 1]])
    sparse = read_rated_texts(texts[2:], [[4, np.nan], [np.nan, 1]], None, Scale(0, None))
    assert sparse.scores.tolist() == [[4, 0], [0, 1]]
