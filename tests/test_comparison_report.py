"""The page and the figures of `compare`, from tables whose findings are known."""

from dataclasses import replace
from datetime import date
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from pages import HOSTILE, Counting, Page, assert_self_contained

from emodist.analysis.comparison import Comparison
from emodist.analysis.gaps import find_evidence, pick_gaps
from emodist.cli.main import main
from emodist.evaluation.agreement import measure_agreement
from emodist.report.comparison import render_comparison, write_comparison
from emodist.report.comparison_charts import make_charts
from emodist.report.figures import Chart

NAN = np.nan
COLUMNS = ["group", "against", "label", "estimate", "low", "high", "uncorrected", "p_adjusted"]
ROWS = [
    ["A", "", "joy", 0.40, 0.35, 0.45, 0.45, NAN],
    ["A", "", "woe", 0.60, 0.55, 0.65, 0.55, NAN],
    ["B", "", "joy", 0.55, 0.50, 0.61, 0.50, NAN],
    ["B", "", "woe", 0.58, 0.50, 0.66, 0.50, NAN],
    ["A", "B", "joy", -0.15, -0.23, -0.08, -0.05, 0.002],
    ["A", "B", "woe", 0.02, -0.07, 0.11, 0.05, 0.6],
]
TEXTS = {"A": ["a bad day", "a day", "a good day"], "B": ["a good day", "so good", "a bad day"]}


def make(rows=ROWS, **changes):
    table = pd.DataFrame(rows, columns=COLUMNS).assign(texts=500, rated=50, more_to_halve=150)
    model = Counting.make()
    model.validation_ = {}
    examples = pd.DataFrame([(x, y) for x in TEXTS for y in TEXTS[x]], columns=["group", "text"])
    examples[["predicted_joy", "predicted_woe"]] = model.predict(examples["text"])
    comparison = Comparison(
        table=table.assign(significant=table["p_adjusted"] < 0.05),
        labels=["joy", "woe"],
        measure="share",
        scale=(0, 1),
        name="home/posts.csv",
        by="outlet",
        time=None,
        every=None,
        groups=["A", "B"],
        periods={},
        model=model,
        quality=pd.DataFrame({"r": [0.61, 0.65], "mae": 0.1, "rated": 100}, ["joy", "woe"]),
        examples=examples,
        texts=1000,
        rated=100,
        training=0,
        raters=2,
        encoder="small",
        versions={"emodist": "9.8", "numpy": "7.6"},
        notes=[],
    )
    return replace(comparison, **changes)


def over_time(rows=ROWS):
    """A and B are periods."""
    days = {"A": date(2020, 2, 1), "B": date(2020, 1, 1)}
    comparison = make(rows, by=None, groups=[], time="date", every="month", periods=days)
    return replace(comparison, table=comparison.table.assign(period=comparison.table["group"]))


@pytest.fixture
def read(monkeypatch):
    monkeypatch.setattr(Chart, "draw_panels", lambda _: [])  # most of a page's time
    return lambda comparison: " ".join(Page(render_comparison(comparison)).text.split())


def draw(panel):
    panel.draw(axes := Figure().add_subplot())
    return axes


def test_a_clear_gap_is_told_from_the_higher_group(read):
    text = read(make())
    assert (
        "1 clear difference B is higher than A in joy: 55.0% against 40.0%, a gap of "
        "15.0 percentage points (95% interval 8.0 to 23.0)." in text
    )
    assert "no clear difference in woe" in text
    assert "gaps of up to 11.0 percentage points" in text
    for part in "emodist 9.8 (numpy 7.6)", "100 texts was rated by 2 raters", "median r = 0.63":
        assert part in text
    assert "home/" not in text


def test_a_gap_that_fails_the_correction_is_no_finding(read):
    text = read(make([[*row[:-1], row[-1] + 0.05] for row in ROWS]))
    assert "No clear difference" in text
    assert "B may be higher than A" in text
    assert " is higher than" not in text


def test_uncorrected_means_claim_no_interval_and_cite_no_correction(read):
    bare = [[*row[:3], NAN, NAN, NAN, row[6], NAN] for row in ROWS]
    nothing = pd.DataFrame(columns=["r", "mae", "rated"])
    text = read(make(bare, rated=0, quality=nothing, command="emodist suggest --random"))
    for part in "not yet a finding", "50.0% against 45.0%.", "emodist suggest --random":
        assert part in text
    for part in "95%", "Angelopoulos", "Holm", " nan":
        assert part not in text


def test_scores_and_periods_have_their_own_words(read):
    text = read(replace(over_time(), measure="score", scale=(-4, 4)))
    assert "joy fell from B to A: from 0.55 to 0.40, a gap of 0.15 (95% interval 0.08 to" in text
    assert "percentage" not in text


def test_the_words_behind_a_gap_raise_its_label_and_are_used_more(read):
    words, sampled, (higher, lower) = find_evidence(make(), pick_gaps(make())[0])
    assert (words, sampled) == ({"good": (2, 1)}, (3, 3))
    assert [x.text for x in higher + lower] == ["a good day", "so good", "a good day", "a day"]
    unseen = [[*row[:6], -row[6], row[7]] if row[1] else row for row in ROWS]
    assert "Only the ratings show this gap" in read(make(unseen))


def test_a_text_behind_several_gaps_is_explained_once(monkeypatch):
    comparison, (gap,) = make(), pick_gaps(make())
    first = find_evidence(comparison, gap)
    monkeypatch.setattr("emodist.text.occlusion.predict_unchecked", None)
    assert find_evidence(comparison, gap).words == first.words


def test_a_group_that_the_model_cannot_read_still_has_its_finding(read):
    comparison = make([[*row[:6], NAN, row[7]] if row[0] == "A" else row for row in ROWS])
    for group in "AB":
        examples = comparison.examples[comparison.examples["group"] != group]
        assert "B is higher than A" in read(replace(comparison, examples=examples))


def test_dots_and_lines_are_at_the_tables_values():
    charts = make_charts(make([["A", "", "joy", NAN, NAN, NAN, 0.45, NAN], *ROWS[1:]]))
    axes = draw(charts["means"].panels[0])
    assert [x.get_text() for x in axes.get_yticklabels()] == ["A", "B"]
    corrected, hollow = axes.lines
    np.testing.assert_allclose(
        [corrected.get_xydata(), hollow.get_xydata()], [[[55, 1]], [[45, 0]]]
    )
    assert hollow.get_markerfacecolor() == "none"
    np.testing.assert_allclose(axes.collections[0].get_segments(), [[[50, 1], [61, 1]]])

    axes = draw(make_charts(over_time())["trend"].panels[0])
    np.testing.assert_allclose(axes.lines[0].get_ydata(), [55, 40])
    band = axes.collections[0].get_paths()[0].vertices[:, 1]
    assert set(band.round()) == {35, 45, 50, 61}


def test_of_many_groups_the_largest_are_drawn_and_the_caption_says_so():
    means = [[f"g{n}", "", "joy", n / 100, 0, 1, 0.5, NAN] for n in range(45)]
    comparison = make(means, labels=["joy"])
    comparison.table["texts"] = range(45)
    chart = make_charts(comparison)["means"]
    names = [x.get_text() for x in draw(chart.panels[0]).get_yticklabels()]
    assert names == [f"g{n}" for n in range(44, 4, -1)]
    assert "40 of 45 groups" in chart.caption


def test_users_text_stays_text_on_the_page_and_in_the_figures(tmp_path):
    short, comparison = "<b>$a^$&\x01害", make(notes=[HOSTILE], command=HOSTILE, by=HOSTILE)
    names = {"A": short, "B": HOSTILE}
    examples = comparison.examples.replace(names).replace({"so good": f"good {HOSTILE}"})
    comparison = replace(comparison, table=comparison.table.replace(names), examples=examples)
    with pytest.warns(match="lacks some of the names' letters"):
        write_comparison(comparison, tmp_path / "page.html", tmp_path / "new")
    html = (tmp_path / "page.html").read_text("utf-8")
    assert_self_contained(html)
    assert f"{HOSTILE} is higher than {short}" in Page(html).text
    assert f"good {HOSTILE}" in Page(html).text
    assert "<b>$a^$& 害" in ElementTree.parse(tmp_path / "new/means.svg").getroot().itertext()


def test_the_command_writes_the_page_and_each_figure(
    tmp_path, monkeypatch, tiny_encoder, headlines
):
    monkeypatch.chdir(tmp_path)
    posts = headlines[["text", "joy", "fear"]].assign(
        outlet=["A", "B"] * 150, day=["2020-01-15"] * 280 + ["2020-02-15"] * 20
    )
    posts.loc[posts.index % 5 > 0, ["joy", "fear"]] = None
    posts.to_csv("posts.csv", index=False)
    command = "compare posts.csv --by outlet --time day --every month --labels joy,fear --random"
    options = "--measure score --report page.html --figures out -o table.csv --encoder"
    main([*command.split(), *options.split(), tiny_encoder])
    assert {x.name for x in (tmp_path / "out").iterdir()} == {
        f"{name}.{kind}" for name in ("means", "differences", "trend") for kind in ("svg", "png")
    }
    text, first = Page((tmp_path / "page.html").read_text("utf-8")).text, pd.read_csv("table.csv")
    assert f"{first['low'][0]:.1f} to {first['high'][0]:.1f}" in text
    assert "has only the dashed line" in text


def test_the_methods_give_alpha_and_a_reversed_rater_comes_before_the_finding(read):
    own = pd.DataFrame(np.random.default_rng(0).integers(5, size=(20, 2)), columns=["joy", "woe"])

    def read_with(raters):
        by_rater = pd.concat(raters, names=["rater", "text"]).swaplevel().astype(float)
        return read(make(agreement=measure_agreement(by_rater)))

    text = read_with({"Ann": own, "Ben": own})
    assert "alpha for interval data was 1.00 for joy and 1.00 for woe. Held-out" in text
    assert "Check the raters" not in text
    text = read_with({"Ann": own, "Ben": own, "Cy": own, "Di": 4 - own})
    assert text.index("Di rates against the other raters") < text.index("1 clear difference")
