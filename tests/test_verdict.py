"""Near-duplicates, the paired interval, and the verdicts that rest on them."""

import re
import shutil
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from emodist import EDLMeta, EmotionModel
from emodist.baselines.mean import Mean
from emodist.cli.main import main
from emodist.corpus import repeats
from emodist.corpus.repeats import group_near_duplicates
from emodist.evaluation.cross_validation import CrossValidation, compare_methods
from emodist.evaluation.intervals import estimate_difference
from emodist.text.vectors import WordTable

TEXT = "The old bridge fell into the river and two people died"
COPIES = "{}", "RT @user: {}", "{} https://example.com/x1"


@pytest.mark.parametrize(
    "copy",
    [
        f"RT @some_one: {TEXT}",
        f"@a @b {TEXT} via @c",
        f"{TEXT} https://t.co/x1 bbc.in/2z www.example.com",
        f"“{TEXT.upper()}!!!”",
        f"BREAKING: {TEXT} - BBC News",
        f"{TEXT} #news 😢",
        f"RT @user: {TEXT[:35]}…",
        f"{TEXT}, {'and the police are asking for witnesses, ' * 3}",
        TEXT.replace("two", "three"),
        TEXT.replace("The", "Teh"),
        TEXT.replace(" old", ""),
    ],
)
def test_a_near_duplicate_is_found_among_other_texts(copy, texts):
    groups = group_near_duplicates([TEXT, *texts, copy])
    assert groups.tolist() == [*range(len(texts) + 1), 0]


def test_distinct_short_texts_stay_apart():
    short = ["I love it", "I love it not", "I am so glad today", "I am so sad today", "no", "so"]
    short += ["We won the cup at last", "We lost the cup at last", "text 1", "text 2", "😀", "😡"]
    short += ["great 😀", "great 😡", ":)", ":(", "http://a.com/1", "http://a.com/2", "दिल", "दल"]
    assert group_near_duplicates(short).tolist() == list(range(len(short)))


def test_a_language_without_spaces():
    text = "今天早上一座大桥突然倒塌造成两人死亡多人受伤目前救援仍在进行"
    found = group_near_duplicates([text, "今天我非常高兴", text.replace("两", "三") + "。"])
    assert found.tolist() == [0, 1, 0]


def test_a_chain_of_small_edits_does_not_join_its_ends(texts):
    words = " ".join(texts[:20]).split()
    groups = group_near_duplicates(" ".join(words[at : at + 12]) for at in range(60))
    assert 4 < groups.max() < 30  # each text is a word away from the next


def test_the_comparisons_grow_linearly_even_where_all_texts_start_alike(monkeypatch):
    calls, compare = [], repeats._are_alike
    monkeypatch.setattr(repeats, "_are_alike", lambda *x: calls.append(1) or compare(*x))
    rng = np.random.default_rng(0)
    texts = [f"Tell us how you feel: {rng.bytes(20).hex()}" for _ in range(2000)]
    assert group_near_duplicates(texts).max() == 1999
    assert len(calls) < 10 * len(texts)


def test_where_only_texts_or_only_splits_differ_it_is_their_t_test():
    gaps = np.random.default_rng(0).normal(0.5, size=10)
    plain, (varied, alike) = stats.ttest_1samp(gaps, 0), np.indices((10, 4)).reshape(2, -1)
    expected = pytest.approx((gaps.mean(), *plain.confidence_interval(), plain.pvalue))
    assert estimate_difference(gaps[varied], varied, alike) == expected
    assert estimate_difference(gaps[varied], alike, varied) == expected


def test_it_is_the_jackknife_done_by_hand():
    rng = np.random.default_rng(0)
    gaps, weights = rng.normal(size=60), rng.random(60)
    groups, splits = rng.permutation(60) % 17, rng.integers(4, size=60)
    variances = []
    for x in groups, splits:
        means = np.array([np.average(gaps[x != y], weights=weights[x != y]) for y in set(x)])
        variances.append(means.var() * (len(means) - 1))
    freedom = sum(variances) ** 2 / (variances[0] ** 2 / 16 + variances[1] ** 2 / 3)
    expected = stats.t.interval(0.95, freedom, np.average(gaps, 0, weights), sum(variances) ** 0.5)
    found = estimate_difference(gaps, groups, splits, weights)
    assert (found.low, found.high) == pytest.approx(expected, rel=0.01)


def test_copies_of_a_text_do_not_narrow_the_interval():
    rows = np.random.default_rng(0).normal(size=20), np.arange(20), np.arange(20) % 5
    copied = estimate_difference(*(np.tile(x, 9) for x in rows))
    assert copied == pytest.approx(estimate_difference(*rows))


def test_one_split_has_no_interval_and_equal_methods_no_difference():
    rows = np.arange(4)
    assert np.isnan(estimate_difference(rows / 9, rows, rows * 0)[1:]).all()
    assert estimate_difference(np.zeros(4), rows, rows % 2) == (0, 0, 0, 1)


def evaluate(texts, count, copies, seed, signal):
    """What `evaluate` says, where a text's copies have its features and its ratings."""
    rng, rows = np.random.default_rng(seed), np.arange(count).repeat(copies)
    features = rng.normal(size=(count, 40))
    scores = pd.DataFrame(np.exp(signal * features[:, :3] + rng.normal(size=(count, 3)) / 2)[rows])
    drawn = [copy.format(text) for text, copy in product(texts[:count], COPIES[:copies])]
    lookup = WordTable.from_words(drawn, features[rows]).lookup
    model = EmotionModel("no/prior", features=lookup, random_state=seed)
    known = {"transfer": model.fit_unchecked(drawn, scores).out_of_fold_}
    data = CrossValidation(drawn, scores, seed)
    assert data.compare_with_mean(known["transfer"]).items() <= model.validation_.items()
    return " ".join(compare_methods(data, {"transfer": model, "mean": Mean()}, known).findings)


def test_random_ratings_seldom_get_a_claim(texts):
    studies = [(15, 1)] * 7 + [(12, 3)] * 10 + [(200, 1)] * 3
    said = [evaluate(texts, *study, seed, signal=0) for seed, study in enumerate(studies)]
    assert sum("is better than" in x or "should help" in x for x in said) <= 1


def test_a_real_gain_is_found_and_more_labels_advised(texts):
    said = evaluate(texts, 150, 2, seed=0, signal=1)
    assert "300 texts with an emotion (150, with near-duplicates as one)" in said
    assert "transfer is better than" in said
    assert "More labels should help" in said


def test_many_rows_are_judged_on_one_sample_and_the_curve_has_them_all(texts, monkeypatch):
    monkeypatch.setattr("emodist.evaluation.splits.MAX_VALIDATED_ROWS", 50)
    said = evaluate(texts, 200, 1, seed=0, signal=1)
    assert "50 texts with an emotion, drawn at random from 200" in said
    assert "From 80 to 160 labels" in said


def test_variants_of_a_few_texts_are_learned_and_not_judged(texts):
    drawn = [f"{text} {number}" for number in range(10) for text in texts[:3]]
    ticks = np.tile(np.eye(3), (10, 1))
    model = EmotionModel("no/prior", features=WordTable.from_words(drawn, ticks).lookup)
    assert model.fit(drawn, ticks).predict(drawn[:3]).diagonal().min() > 0.8
    assert (model.validation_["interval"], model.validation_["beats_mean"]) == (None, False)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys, headlines, tiny_encoder):
    monkeypatch.chdir(tmp_path)
    rated = headlines[:20].drop(columns="id")  # one of them is all zero
    pd.concat([rated, rated[:5].assign(text="RT @a: " + rated["text"][:5])]).to_csv(
        "rated.csv", index=False
    )

    def run(command):
        main(command.replace("TINY", tiny_encoder).split())
        return capsys.readouterr()

    return run


@pytest.mark.parametrize("method", ["transfer", "edl_meta"])
def test_fit_and_evaluate_give_one_verdict(run, monkeypatch, method):
    monkeypatch.setitem(EDLMeta.__init__.__kwdefaults__, "iterations", 5)
    options = "rated.csv --encoder TINY --seed 3"
    fit = run(f"fit {options} --method {method} -o model").out
    out, err = run(f"evaluate {options} --methods {method}")
    verdict, *figures = re.search(r"The model (.* by (\S+) .* (\S+) to (\S+)\)\.)", fit).groups()
    assert f"{method} {verdict}" in out
    _, low, high = (f"{-float(x):+.3f}".replace("-", "\u2212") for x in figures)
    assert re.search(rf"^mean .*{re.escape(f'({high} to {low})')}", out, re.M)
    assert "24 texts (19, with near-duplicates as one)" in fit
    assert "as without emotion: 1 of 25" in err


def test_random_ratings_of_retweets_do_not_beat_the_mean(run):
    shutil.copy(Path(__file__).with_name("cases") / "near_duplicates.csv", "retweets.csv")
    out = run("fit retweets.csv -o model --encoder TINY").out
    assert "36 texts (12, with near-duplicates as one)" in out
    assert "is no better than" in out


@pytest.mark.parametrize(
    ("command", "option"),
    [
        ("evaluate rated.csv --methods transfer --vectors nosuchfile.txt", "--vectors"),
        ("evaluate rated.csv --methods edl_cnn --vectors TINY --encoder TINY", "--encoder"),
        ("evaluate rated.csv --methods uniform --device cpu", "--device"),
        ("fit rated.csv -o model --vectors TINY", "--vectors"),
    ],
)
def test_an_option_that_no_method_uses_is_refused(run, command, option):
    with pytest.raises(SystemExit, match=f"^error: {option} would have no effect"):
        run(command)
