"""The methods as users call them from Python."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score

from emodist import EDLMeta, EmotionModel, InputError
from emodist.baselines.edl_cnn import EDLCNN
from emodist.baselines.mean import Mean
from emodist.baselines.uniform import Uniform
from emodist.text.vectors import WordTable


@pytest.fixture
def edl_meta(vectors):
    return EDLMeta(vectors, filters=8, iterations=20, inner_rate=0.1)


@pytest.fixture(params=["edl_meta", "edl_cnn", "mean", "uniform", "transfer"])
def model(request, edl_meta, vectors, tiny_encoder):
    others = {"edl_cnn": EDLCNN(vectors, filters=8), "mean": Mean(), "uniform": Uniform()}
    others["transfer"] = EmotionModel(tiny_encoder)
    return others.get(request.param, edl_meta)


def test_any_text_gets_a_distribution(model, texts, scores):
    assert model.fit(pd.Series(texts[:30]), scores[:30], unlabelled=texts[30:60]) is model
    found = model.predict([*texts[50:70], "zzz qqq", "😀", "fire " * 512])
    assert model.labels_ == list(scores)
    assert found.shape == (23, 6)
    assert (found > 0).all()
    np.testing.assert_allclose(found.sum(axis=1), 1, atol=1e-12)
    assert model.predict([]).shape == (0, 6)


def test_a_blank_text_is_neither_learned_from_nor_guessed_at(model, texts, scores):
    expected = model.fit(texts[:20], scores[:20]).predict(["fire"])
    found = model.fit([*texts[:20], " "], scores[:21]).predict(["", "fire", " \n"])
    assert found.tolist() == [[0] * 6, *expected.tolist(), [0] * 6]


def test_a_prediction_does_not_depend_on_the_rest_of_the_batch(model, texts, scores):
    new = [*texts[40:], " ".join(texts[:20]), texts[40]]  # a long text forces padding
    together = model.fit(texts[:40], scores[:40]).predict(new)
    alone = [model.predict([text])[0] for text in new[::13]]
    np.testing.assert_allclose(alone, together[::13], atol=1e-6)
    np.testing.assert_allclose(model.predict(new[::-1]), together[::-1], atol=1e-6)


def test_scikit_learn_can_clone_and_cross_validate(model, texts, scores):
    assert (cross_val_score(model, texts[:45], scores[:45], cv=3, error_score="raise") < 0).all()
    with pytest.raises(NotFittedError):
        clone(model.fit(texts[:9], scores[:9])).predict(["fire"])


def test_the_seed_decides_the_numbers(edl_meta, texts, scores):
    first, again, other = (
        edl_meta.set_params(random_state=seed).fit(texts[:30], scores[:30]).predict(texts[30:60])
        for seed in (1, 1, 2)
    )
    np.testing.assert_array_equal(first, again)
    assert np.abs(first - other).max() > 0.01


@pytest.mark.parametrize("method", [EDLMeta, EDLCNN])
def test_it_learns_a_rule(method):
    rng, words = np.random.default_rng(0), ["good", "bad", *"abcdefghijkl"]
    labels = rng.integers(2, size=160)
    texts = [" ".join(rng.permutation([words[y], *rng.choice(words[2:], 5)])) for y in labels]
    scores = np.array([[90, 10], [10, 90]])[labels]
    vectors = WordTable.from_words(words, rng.normal(size=(14, 16)))
    model = method(vectors, filters=16).fit(texts[:100], scores[:100])
    assert (model.predict(texts[100:]).argmax(axis=1) == labels[100:]).mean() > 0.9


def test_the_tensor_covers_the_unlabelled_texts(edl_meta, texts, scores):
    edl_meta.fit(texts[:10], scores[:10], unlabelled=texts[10:50])
    assert edl_meta.decomposition_.cp_tensor.shape[2] == 50


def test_three_labelled_rows_are_enough(edl_meta, texts, scores):
    assert edl_meta.fit(texts[:3], scores[:3]).predict(texts[:2]).shape == (2, 6)


def test_mean_and_uniform_at_known_values():
    texts, scores = ["a", "b"], [[3, 1], [50, 50]]
    assert Mean().fit(texts, scores).predict(["c"]).tolist() == [[0.625, 0.375]]
    assert Uniform().fit(texts, scores).predict(["c"]).tolist() == [[0.5, 0.5]]


def test_score_matches_columns_by_name(texts, scores):
    model = Mean().fit(texts, scores)
    assert model.score(texts, scores.iloc[:, ::-1]) == model.score(texts, scores.to_numpy())
    with pytest.raises(InputError, match="but the model has"):
        model.score(texts, scores.rename(columns={"joy": "glee"}))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("abc", "list or one column"),
        (pd.DataFrame({"a": [1], "b": [2], "c": [3]}), "list or one column"),
        ({"a b", "b c", "c d"}, "list or one column"),
        (["a b", 7, "c"], r"texts\[1\] is 7"),
        (["a b", "c"], "2 texts but 3 rows"),
        (["甲 乙", "丙 丁", "戊 己"], "Only 0% of the tokens"),
        (["今天我非常高兴。", "这个消息让人难过", "真是太可怕了"], "do not separate their words"),
    ],
)
def test_bad_texts_are_refused_and_the_last_fit_forgotten(edl_meta, texts, scores, given, message):
    edl_meta.fit(texts[:3], scores[:3])
    with pytest.raises(InputError, match=message):
        edl_meta.fit(given, scores[:3])
    with pytest.raises(NotFittedError):
        edl_meta.predict(["fire"])


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("neighbours", 1),
        ("order", 3),
        ("dropout", 1),
        ("rank", 2.5),
        ("widths", 3),
        ("device", "x"),
    ],
)
def test_a_bad_setting_is_refused_by_name(edl_meta, texts, scores, name, value):
    with pytest.raises(InputError, match=f"^{name} must be"):
        edl_meta.set_params(**{name: value}).fit(texts, scores)


def test_divergence_is_an_error_not_a_result(edl_meta, texts, scores):
    with pytest.raises(InputError, match="diverged"):
        edl_meta.set_params(outer_rate=1e9).fit(texts[:30], scores[:30])


def test_the_core_runs_without_the_heavy_libraries():
    program = """
import sys
absent = "dvc gensim pandas pooch pyarrow safetensors sentence_transformers tensorly tqdm"
sys.modules.update(dict.fromkeys(absent.split()))
import numpy as np
from emodist import EDLMeta
from emodist.text.vectors import WordTable
model = EDLMeta(WordTable.from_words("abc", np.eye(3)), iterations=2)
model.fit(["a b", "b c", "c a"], np.eye(3))
print(model.predict(["a c"]).shape)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "(1, 3)\n"
