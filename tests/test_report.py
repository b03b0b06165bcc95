"""The comparisons, and the page that shows them."""

import numpy as np
import pandas as pd
import pytest
from pages import HOSTILE, Page, assert_self_contained
from scipy import stats

from emodist.evaluation.agreement import measure_agreement
from emodist.evaluation.comparisons import (
    compare_curve,
    compare_splits,
    summarise_curve,
    summarise_labels,
)
from emodist.evaluation.metrics import METRICS, pearson
from emodist.evaluation.splits import Split
from emodist.evaluation.study import Study
from emodist.meta.cp import Decomposition
from emodist.report.evaluation import grade_label, render_evaluation
from emodist.report.page import describe_components, pick_extreme_examples, render_report
from emodist.report.tables import Cell, Results, format_markdown


def scores(**values):
    rows = [
        {"name": name, "split": split, "labelled": 10, "row": row, "group": row}
        | dict.fromkeys(METRICS, x + row - 0.5)
        for name, each in values.items()
        for split, x in enumerate(each)
        for row in (0, 1)
    ]
    return pd.DataFrame(rows)


SCORES = scores(edl_meta=[0.5, 0.7, 0.6], edl_cnn=[0.6, 0.801, 0.699], nli_encoder=[0.4, 0.9, 0.8])


def results(folder, labels):
    truth = pd.DataFrame([[1, 0], [0.5, 0.5], [0, 1]], columns=labels)
    split, predicted = Split(0, [], [0, 1, 2]), np.array([[0.8, 0.2], [0.5, 0.5], [0.2, 0.8]])
    curve = pd.concat([SCORES.assign(label_percent=percent) for percent in (10, 90)])
    methods = ["edl_meta", "edl_cnn", "nli_encoder"]
    for name, table in {
        "comparisons": pd.concat([compare_splits(SCORES, []), compare_curve(curve, methods)]),
        "label_curve": summarise_curve(curve, methods),
        "emotions": summarise_labels(
            truth, truth.mul([9, 0, 1], axis=0), [split], {"edl_meta": [predicted]}
        ),
    }.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    return Results.read(folder, published=True)


def test_pearson_is_scipys_and_undefined_for_a_constant():
    x, y = np.random.default_rng(0).random((2, 30, 3))
    np.testing.assert_allclose(pearson(x, y), stats.pearsonr(x, y).statistic)
    assert np.isnan(pearson(np.full_like(x, 0.1), y)).all()


def test_differences_are_paired_by_split_and_text_and_know_which_way_is_better():
    found = compare_splits(SCORES[::-1].sort_values("kl"), []).set_index(["name", "metric"])
    assert found.loc["edl_cnn", "kl"]["low"] == pytest.approx(0.1 - 4.3027e-3 / 3**0.5)
    assert found.loc["nli_encoder"]["splits_better"][["kl", "fidelity"]].tolist() == [1, 2]


def test_a_table_has_the_published_figure_and_marks_only_real_differences(tmp_path):
    table = results(tmp_path, ["a", "b"]).comparison("methods", ["kl"])
    meta, cnn, nli = table.rows
    assert meta[1:3] == [Cell("0.6000", "0.5148"), Cell("reference")]
    assert (nli[0].text, nli[2].strong) == ("nli_encoder (stand-in)", False)
    assert cnn[2].strong
    row = "| edl_cnn | 0.7000 (0.6105) | **+0.1000** (+0.098 to +0.102) | 0 of 3 |"
    assert row in format_markdown(table).splitlines()


@pytest.mark.parametrize("labels", [["None", "NA"], ["01", "2"]])
def test_errors_by_label_at_known_values(tmp_path, labels):
    emotions = results(tmp_path, labels).emotions
    assert emotions["label"].tolist() == labels
    assert emotions["absolute_error"].tolist() == pytest.approx([0.4 / 3] * 2)
    assert emotions["pearson"].tolist() == pytest.approx([1, 1])
    assert emotions["pearson_with_rating"].tolist() == pytest.approx([0.75**0.5] * 2)


def test_the_curve_has_means_and_spreads(tmp_path):
    first = results(tmp_path, ["a", "b"]).label_curve.iloc[0]
    assert (first["method"], first["label_percent"]) == ("edl_meta", 10)
    assert (first["kl"], first["kl_std"]) == pytest.approx((0.6, 0.1))


def test_examples_and_components_are_the_extreme_ones():
    truth = pd.DataFrame([[0.5, 0.5], [1, 0], [0.9, 0.1]])
    found = pick_extreme_examples(pd.Series(list("abc")), truth, truth * 0 + 0.5, shown=1)
    assert [found[end][0].text for end in ("Best", "Worst")] == ["a", "b"]
    factors = np.array([[0.6, 0], [-0.8, 1]]), np.array([[1, 0], [0, -5]])
    large, small = describe_components(
        Decomposition(*factors, [], True), "xy", ["first", "second"], shown=1
    )
    assert (large, small) == (([("y", 1)], "second"), ([("y", pytest.approx(0.64))], "first"))


def page(folder, text):
    mixes = pd.DataFrame([[0.5, 0.5]])
    decomposition = Decomposition(np.ones((1, 1)), np.ones((1, 1)), [], True)
    return render_report(
        title=text,
        about=text,
        results=results(folder, [text, "plain"]),
        reference="edl_meta",
        fit=0.1,
        components=describe_components(decomposition, [text], [text]),
        examples=pick_extreme_examples(pd.Series([text]), mixes, mixes),
    )


def test_corpus_text_stays_text(tmp_path):
    found, harmless = (Page(page(tmp_path, text)) for text in (HOSTILE, "harmless"))
    assert found.shape == harmless.shape
    assert found.text.count(HOSTILE) == harmless.text.count("harmless") >= 9


def test_the_page_loads_nothing_and_is_always_the_same(tmp_path):
    html = page(tmp_path, "text")
    assert html == page(tmp_path, "text")
    assert html.count("<svg") == len(METRICS)
    assert_self_contained(html)


@pytest.mark.parametrize(
    ("pearson", "low", "beats_mean", "grade"),
    [
        (0.7, 0.4, True, "good"),
        (0.8, 0.3, True, "fair"),
        (0.39, 0.3, True, "weak"),
        (0.9, 0.8, False, "unproven"),
    ],
)
def test_a_grade_needs_more_than_a_high_r(pearson, low, beats_mean, grade):
    assert grade_label({"pearson": pearson, "low": low, "beats_mean": beats_mean}) == grade


def test_an_evaluation_leads_with_its_verdict_and_keeps_text_as_text():
    ratings = np.arange(20) % 9 + 1.0
    labels = pd.DataFrame(
        [[HOSTILE, 0.8, 0.6, 0.9, 0.5, 2, True], ["flat", *[np.nan] * 3, 0, 0, False]],
        columns=["label", "pearson", "low", "high", "mae", "mae_of_mean", "beats_mean"],
    )
    rated = pd.DataFrame({HOSTILE: ratings, "flat": 1.0})
    predicted = rated.assign(**{HOSTILE: np.where(np.arange(20) == 8, 2.5, ratings)})
    by_rater = pd.concat({"a": rated, "b": rated}, names=["rater", "text"])
    curve = pd.DataFrame({"labelled": [4, 16], "pearson": [0.5, 0.8], "mae": [1, 0.5]})
    texts, agreement = [f"{n} {HOSTILE}" for n in range(20)], measure_agreement(by_rater, predicted)
    study = Study("transfer", labels, texts, rated, predicted, curve, ["Rows."], None, agreement)
    html = render_evaluation(HOSTILE, study, [HOSTILE])
    assert_self_contained(html)
    parts = [
        f"Yes, for {HOSTILE}",
        "Unproven for flat",
        "0.80 0.60 to 0.90",
        "Krippendorff",
        f"8 {HOSTILE}{HOSTILE}: rated 9.00, predicted 2.50",
    ]
    places = [Page(html).text.index(part) for part in parts]
    assert places == sorted(places)
