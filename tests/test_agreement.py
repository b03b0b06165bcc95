"""The raters' agreement, against published values, NLTK and plain loops."""

import numpy as np
import pandas as pd
import pytest
from nltk.metrics import AnnotationTask, interval_distance

from emodist.evaluation.agreement import (
    describe_faults,
    describe_model,
    estimate_alpha,
    find_disputed,
    format_agreement,
    measure_agreement,
)

LABELS = ["anger", "fear", "joy"]


def stack(by_name):
    tables = {name: pd.DataFrame(scores, dtype=float) for name, scores in by_name.items()}
    return pd.concat(tables, names=["rater", "text"]).swaplevel()


def simulate(names, texts=40, noise=0.7, seed=0):
    """The truth, and each rater's scores from 0 to 4."""
    rng = np.random.default_rng(seed)
    truth = pd.DataFrame(rng.exponential(1.2, (texts, len(LABELS))), columns=LABELS)
    return truth, {x: (truth + rng.normal(0, noise, truth.shape)).round().clip(0, 4) for x in names}


def test_alpha_is_that_of_krippendorffs_worked_example():
    rows = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    scores = {str(i): [np.nan if x == "." else int(x) for x in row] for i, row in enumerate(rows)}
    assert estimate_alpha(stack(scores))["alpha"][0] == pytest.approx(0.849, abs=5e-4)


@pytest.mark.parametrize("seed", range(3))
def test_alpha_is_nltks_with_answers_missing(seed):
    by_rater = stack(simulate("abcd", seed=seed)[1])
    by_rater = by_rater.mask(np.random.default_rng(seed).random(by_rater.shape) < 0.4) - 2
    for label, alpha in estimate_alpha(by_rater)["alpha"].items():
        data = [(rater, text, x) for (text, rater), x in by_rater[label].dropna().items()]
        assert alpha == pytest.approx(AnnotationTask(data, interval_distance).alpha())


def test_the_interval_holds_the_true_alpha():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=(30, 400))  # each label is another study, whose alpha is 0.5
    found = estimate_alpha(stack({x: truth + rng.normal(size=truth.shape) for x in "ab"}))
    assert 0.93 < ((found["low"] < 0.5) & (found["high"] > 0.5)).mean() < 0.99


def test_perfect_agreement_and_a_label_that_nobody_used():
    scores = simulate("a")[1]["a"].assign(joy=0)
    agreement = measure_agreement(stack({"a": scores, "b": scores}), scores)
    assert agreement.labels.loc["anger", ["alpha", "high"]].tolist() == [1, 1]
    assert agreement.labels.loc["joy"].isna().all()
    assert "nan" not in format_agreement(agreement).lower()


def test_the_model_and_a_rater_face_the_same_target():
    truth, scores = simulate("abc")
    agreement = measure_agreement(stack(scores), truth[:30])
    others = {x: sum(y for name, y in scores.items() if name != x) / 2 for x in scores}
    own = [scores[x][:30].corrwith(others[x][:30]) for x in scores]
    model = [truth[:30].corrwith(others[x][:30]) for x in scores]
    np.testing.assert_allclose(agreement.labels["rater_r"], np.mean(own, axis=0))
    np.testing.assert_allclose(agreement.labels["model_r"], np.mean(model, axis=0))
    assert agreement.gap[0] == pytest.approx(np.mean(model) - np.mean(own))
    assert agreement.raters["r"]["b"] == pytest.approx(scores["b"].corrwith(others["b"]).mean())
    assert not describe_faults(agreement)


def test_the_verdict_follows_the_interval():
    truth, scores = simulate("abcd", texts=100)
    fifth, by_rater = scores.pop("d"), stack(scores)
    verdicts = {"better than": truth, "no clear": fifth, "less well": simulate("", 100, seed=1)[0]}
    for words, predicted in verdicts.items():
        assert words in describe_model(measure_agreement(by_rater, predicted))


def test_faulty_raters_are_named_and_do_not_count_against_the_rest():
    truth, scores = simulate(["Ann", "Ben", "Cy D", "Eve"])
    sound = measure_agreement(stack({x: scores[x] for x in ("Ann", "Ben")}), truth)
    scores["Cy D"], scores["Eve"] = 4 - scores["Cy D"], 0 * scores["Eve"] + 2
    agreement = measure_agreement(stack(scores), truth)
    backwards, constant = describe_faults(agreement, "coder")
    assert backwards.startswith("Cy D rates against")
    assert backwards.endswith("--where 'coder!=Cy D'.")
    assert constant.startswith("Eve gave the same answers")
    assert agreement.raters["r"]["Ann"] == pytest.approx(sound.raters["r"]["Ann"])
    assert agreement.gap == pytest.approx(sound.gap)


def test_of_two_opposed_raters_neither_is_the_models_yardstick():
    truth, scores = simulate(["Ann", "Ben"])
    agreement = measure_agreement(stack(scores | {"Ann": 4 - scores["Ann"]}), truth)
    (warning,) = describe_faults(agreement)
    assert warning.endswith("backwards. Ann gives the higher ratings.")
    assert describe_model(agreement) is None


def test_one_rater_and_a_few_repeats_are_no_agreement():
    scores = simulate("ab")[1]
    assert measure_agreement(stack({"a": scores["a"]})) is None
    assert measure_agreement(stack({"a": scores["a"], "b": scores["b"][:9]})) is None
    nameless = {"a": "", "b": ""}
    assert measure_agreement(stack(scores | {"b": scores["a"][:12]}).rename(nameless)) is None
    agreement = measure_agreement(stack(scores).rename(nameless), scores["a"])
    assert agreement.raters.empty
    assert agreement.labels["alpha"].equals(estimate_alpha(stack(scores))["alpha"])


def test_the_disputed_texts_come_worst_first():
    by_rater = stack({"a": [0, 0, 4, 2, 3], "b": [0, 1, 0, 4]})
    assert find_disputed(by_rater, 9).tolist() == [2, 3, 1]
