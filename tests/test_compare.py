"""Drawing a sample and comparing groups, as a user does."""

import io
import shlex
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook
from tiny import static_prior

from emodist import EmotionModel, InputError
from emodist.analysis.comparison import compare
from emodist.analysis.sampling import DRAW, PROBABILITY, ROW, draw_sample
from emodist.analysis.strata import Strata
from emodist.cli.main import main
from emodist.corpus.tables import stream_from_frame
from emodist.transfer.backbone import Backbone

LABELS = ["anger", "joy"]
COLUMNS = "group against label estimate low high uncorrected texts rated".split()


@pytest.fixture(scope="module")
def prior(tiny_encoder):
    return static_prior(tiny_encoder)


@pytest.fixture(scope="module")
def posts():
    """All rated. One word shows some of a text's anger, and its outlet and month hide the rest."""
    rng, count = np.random.default_rng(0), 1200
    outlets = np.where(np.arange(count) % 3, "Post", "Times")
    months, cues = rng.choice([1, 2, 3], count, p=[0.8, 0.15, 0.05]), rng.random(count) < 0.5
    filler = rng.choice("the a of in to for on".split(), (count, 2))
    texts = [
        f"{'fire fire fire' if cue else 'gold gold gold'} {' '.join(words)} {number}"
        for number, (cue, words) in enumerate(zip(cues, filler, strict=True))
    ]
    anger = 4 * cues + 2 * (outlets == "Times") + 3 * (months > 1) + rng.integers(0, 2, count)
    days = [f"2021-0{month}-15" for month in months]
    return pd.DataFrame(
        {"text": texts, "outlet": outlets, "day": days, "anger": anger, "joy": 10 - anger}
    )


def fill_names(column):
    return column.astype(object).fillna("") if column.name in ("against", "period") else column


@pytest.fixture(autouse=True)
def run(tmp_path, monkeypatch, capsys, posts, prior):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("emodist.transfer.backbone.read_preset", lambda _: prior)
    posts.drop(columns=LABELS).to_csv("posts.csv", index=False)

    def run(command):
        main(shlex.split(command))
        out, err = capsys.readouterr()
        return out and pd.read_csv(io.StringIO(out)).apply(fill_names), err

    return run


@pytest.fixture
def rate(run, posts):
    def rate(command, rows=None):
        """Draw a sheet, and fill in its first rows."""
        run(command)
        name = command.split()[-1]
        sheet = (
            pd.read_csv(name) if name.endswith("csv") else pd.read_excel(name, engine="openpyxl")
        )
        sheet[LABELS] = sheet[["text"]][:rows].join(posts.set_index("text")[LABELS], on="text")[
            LABELS
        ]
        (sheet.to_csv if name.endswith("csv") else sheet.to_excel)(name, index=False)
        return sheet

    return rate


@pytest.fixture
def encoded(monkeypatch):
    counts, embed = Counter(), Backbone.embed
    monkeypatch.setattr(Backbone, "embed", lambda x, texts: counts.update(texts) or embed(x, texts))
    return counts


DRAW_BY_OUTLET = "suggest posts.csv --random --by outlet --labels anger,joy"


def anger(table):
    return table[table["label"] == "anger"].set_index(["group", "against"])


def assert_near(rows, truths, widest):
    """Within twice the interval's reach, which a right estimate all but never leaves."""
    reach = (rows["high"] - rows["low"]).to_numpy()
    assert (np.abs(rows["estimate"].to_numpy() - truths) < reach).all()
    assert (reach < widest).all()


def test_the_ratings_mend_what_the_model_misses(run, rate, posts, encoded):
    rate(f"{DRAW_BY_OUTLET} -n 160 -o sample.xlsx")
    table, err = run("compare posts.csv --by outlet --rated sample.xlsx")
    assert list(table)[:9] == COLUMNS
    rows, (post, times) = anger(table), posts.groupby("outlet")["anger"].mean() / 10
    assert list(rows.index) == [("Post", ""), ("Times", ""), ("Post", "Times")]
    assert rows[["texts", "rated"]].to_numpy().tolist() == [[800, 80], [400, 80], [1200, 160]]
    assert_near(rows, [post, times, post - times], 0.11)  # the ratings alone give 0.15
    assert abs(rows["uncorrected"].iloc[2]) < 0.6 * (times - post)
    assert rows["significant"].dropna().tolist() == [True]
    assert "anger: Times is above Post by" in err
    assert [encoded[text] for text in posts["text"]] == [1] * 1200


def test_python_gives_what_the_command_gives_from_the_files_own_rows(run, posts):
    own = posts.assign(**posts[LABELS].sample(90, random_state=0), likes=range(1200, 0, -1))
    own.to_csv("own.csv", index=False)
    with pytest.raises(SystemExit, match="How were the 90 rated texts in 'own"):
        run("compare own.csv --by outlet --labels anger,joy")
    table, _ = run("compare own.csv --by outlet --labels anger,joy --random")
    found = compare(own, text="text", by="outlet", labels=LABELS, random=True)
    np.testing.assert_allclose(found[COLUMNS[3:]], table[COLUMNS[3:]], rtol=1e-5)
    apart = compare(
        own[["text", "outlet"]], by="outlet", rated=own.dropna()[["text", *LABELS]], random=True
    )
    pd.testing.assert_frame_equal(apart, found)
    with pytest.warns(UserWarning, match="uncorrected"):
        assert compare(own, by="outlet", labels=LABELS, random=False)["low"].isna().all()


def test_a_model_that_learns_its_rows_by_heart_gains_nothing(posts):
    """Each text has a direction of its own, so only a leak could make the intervals narrow."""
    rng, pile = np.random.default_rng(0), posts[:400]
    places = dict(zip(pile["text"], rng.normal(size=(400, 200)), strict=True))
    model = EmotionModel("none/such", features=lambda texts: np.stack([places[x] for x in texts]))
    rated = pile.sample(100, random_state=0)
    model.fit(rated["text"], rated[LABELS])
    found = compare(pile[["text"]], rated=rated[["text", *LABELS]], random=True, model=model)
    alone = 2 * 1.98 * (rated["anger"] / 10).sem()
    assert (found["high"] - found["low"]).tolist() == pytest.approx([alone] * 2, rel=0.08)


def test_near_duplicates_that_the_model_has_learned_are_not_corrected_again(posts):
    rng, pile = np.random.default_rng(0), posts[:600].copy()
    places = rng.normal(size=(601, 50)) / 7
    places[:, 0] = [*pile["anger"], 0]  # the last is the one text that defies this
    viral = [f"Everyone must read this story right now https://t.co/{n}" for n in range(300)]
    pile = pd.concat(
        [pile, pd.DataFrame({"text": viral, "anger": 10, "joy": 0})], ignore_index=True
    )
    rows = dict(zip(pile["text"], np.arange(900).clip(max=600), strict=True))
    places[600, 1] = 9
    model = EmotionModel("none/such", features=lambda texts: places[[rows[x] for x in texts]])
    rated = pile.sample(300, random_state=0)[["text", *LABELS]]
    model.fit(rated["text"], rated[LABELS])
    found = compare(pile[["text"]], rated=rated, random=True, model=model)
    assert_near(anger(found), pile["anger"].mean() / 10, 0.06)


def test_without_ratings_the_means_are_predicts_and_the_command_mends_that(run, rate):
    table, err = run("compare posts.csv --by outlet --labels anger,joy")
    scored, _ = run("predict posts.csv --labels anger,joy")
    means = scored.groupby("outlet")["p_anger"].mean()
    np.testing.assert_allclose(anger(table)["uncorrected"][:2], means, rtol=1e-4)
    assert table[["estimate", "low", "high"]].isna().all(axis=None)
    assert "uncorrected" in err
    *_, command, last = err.splitlines()
    rate(command.replace("emodist", "").strip())
    table, err = run(f"compare posts.csv --by outlet {last.partition('with ')[2]}")
    assert table["low"].notna().all()
    assert "uncorrected" not in err


def test_a_second_round_fills_the_thin_months_and_leaves_the_whole_unbiased(run, rate, posts):
    first = rate(f"{DRAW_BY_OUTLET} -n 100 -o first.csv")
    options = "--by outlet --time day --every month"
    table, err = run(f"compare posts.csv {options} --rated first.csv")
    assert table.loc[table["period"] == "2021-03", "low"].isna().all()
    assert table.loc[table["period"].isin(["", "2021-01"]), "low"].notna().all()
    second = rate(err.splitlines()[-2].replace("emodist", "").strip())
    assert set(second["day"]) == {"2021-02-15", "2021-03-15"}
    assert not set(first["text"]) & set(second["text"])

    table, _ = run(f"compare posts.csv {options} --rated first.csv sample1.xlsx")
    means = table[(table["label"] == "anger") & (table["against"] == "")]
    truths = [posts.groupby(x)["anger"].mean() / 10 for x in ("outlet", ["day", "outlet"])]
    assert_near(means[:2], truths[0].to_numpy(), 0.1)  # unweighted, they are 0.1 too high
    assert_near(means[2:], truths[1].to_numpy(), 0.3)
    table, _ = run("compare posts.csv --time day --every month --rated first.csv sample1.xlsx")
    assert list(anger(table).index)[3:] == [("2021-02", "2021-01"), ("2021-03", "2021-02")]
    assert_near(anger(table)[:3], posts.groupby("day")["anger"].mean().to_numpy() / 10, 0.2)


def test_a_sample_of_one_group_says_nothing_of_months_that_have_another(run, rate):
    rate("suggest posts.csv --random --where outlet=Post --labels anger,joy -n 60 -o some.csv")
    table, _ = run("compare posts.csv --time day --every year --rated some.csv")
    assert table["estimate"].isna().all()
    table, _ = run("compare posts.csv --by outlet --rated some.csv")
    assert anger(table)["estimate"].notna().tolist() == [True, False, False]


def test_a_file_that_has_grown_since_the_draw_is_asked_about(run, rate, posts):
    posts.drop(columns=LABELS)[:900].to_csv("early.csv", index=False)
    rate("suggest early.csv --random --labels anger,joy -n 40 -o sample.csv")
    with pytest.raises(SystemExit, match="drawn from 900 texts, and there are now 1,200"):
        run("compare posts.csv --rated sample.csv")


def test_chosen_rows_train_and_never_correct(run, rate):
    rate("suggest posts.csv --labels anger,joy -n 40 -o chosen.csv")
    table, _ = run("compare posts.csv --by outlet --rated chosen.csv --random")
    assert table["estimate"].isna().all()
    rate(f"{DRAW_BY_OUTLET} -n 100 --rated chosen.csv -o sample.csv", rows=30)
    table, _ = run("compare posts.csv --by outlet --rated chosen.csv sample.csv")
    assert anger(table)["rated"].tolist() == [15, 15, 30]


def test_rows_that_the_draw_skipped_stand_for_themselves(run, rate, posts):
    angriest = posts.nlargest(500, "anger")[["text", *LABELS]]
    angriest.to_csv("angriest.csv", index=False)
    rate("suggest posts.csv --random --rated angriest.csv --floor 0 -n 100 -o rest.csv")
    table, _ = run("compare posts.csv --rated angriest.csv rest.csv --no-random --floor 0")
    assert anger(table)["rated"].tolist() == [100]
    assert_near(anger(table), posts["anger"].mean() / 10, 0.05)


def test_raters_are_pooled_and_a_sorted_file_changes_nothing(run, rate, posts):
    sheet = rate(f"{DRAW_BY_OUTLET} -n 60 -o one.csv")
    one, _ = run("compare posts.csv --by outlet --rated one.csv")
    pd.concat([sheet.assign(rater=x) for x in "ABC"]).to_csv("three.csv", index=False)
    posts.drop(columns=LABELS)[::-1].replace({"outlet": {"Post": "Post "}}).to_excel("sorted.xlsx")
    three, _ = run("compare sorted.xlsx --by OUTLET --rated three.csv")
    pd.testing.assert_frame_equal(three, one, rtol=1e-4)


def test_a_text_that_fills_half_the_file_counts_as_often_as_it_was_drawn(run, rate, posts):
    first = posts.loc[posts["anger"].idxmax()]
    pile = pd.concat([posts[:300], pd.DataFrame([first] * 300)])
    pile.drop(columns=LABELS).to_csv("repeats.csv", index=False)
    rate("suggest repeats.csv --random --labels anger,joy -n 120 -o sample.csv")
    table, _ = run("compare repeats.csv --rated sample.csv")
    assert anger(table)["rated"].tolist() == [120]
    assert_near(anger(table), pile["anger"].mean() / 10, 0.12)


def test_a_scored_file_is_not_encoded_again_unless_another_model_scored_it(
    run, rate, encoded, capsys
):
    rate(f"{DRAW_BY_OUTLET} -n 60 -o sample.csv")
    expected, _ = run("compare posts.csv --by outlet --rated sample.csv")
    main("fit sample.csv -o model".split())
    capsys.readouterr()
    run("predict posts.csv --model model -o same.csv")
    run("predict posts.csv --labels anger,joy -o other.csv")

    for name, count in ("same", 60 + 16), ("other", 1200):
        encoded.clear()
        table, _ = run(f"compare {name}.csv --by outlet --rated sample.csv --model model")
        pd.testing.assert_frame_equal(table, expected, rtol=1e-4)
        assert encoded.total() == count


@pytest.mark.parametrize(("floor", "labels"), [(1, ["worry"]), (-5, ["worry", "joy"])])
def test_scores_are_on_the_users_scale(posts, floor, labels):
    pile = posts.assign(worry=posts["anger"] + floor, joy=posts["joy"] + floor)
    rated = pile.sample(150, random_state=0)[["text", *labels]]
    found = compare(pile[["text", "outlet"]], by="outlet", rated=rated, random=True, floor=floor)
    post, times = pile.groupby("outlet")["worry"].mean()
    assert_near(found[found["label"] == "worry"], [post, times, post - times], 1.2)


def test_rows_are_drawn_with_the_probabilities_that_are_recorded():
    cells = pd.DataFrame(
        {"text": [*"abcdefghijklmnopqrst", " ", "z"], "g": [*"x" * 16, *"yyyyy", ""]}
    )
    source, counts, recorded = stream_from_frame("pile", cells), Counter(), {}

    def measure_sizes(texts):
        return np.array([1 + (text < "i") for text in texts])

    for seed in range(150):
        rows = draw_sample(source, "text", Strata("g"), 7, seed, [17], measure_sizes)
        counts.update(rows[ROW])
        recorded |= dict(zip(rows[ROW], rows[PROBABILITY], strict=True))
    # Row 17 counts toward its group, which then has three left.
    assert recorded == pytest.approx(
        dict.fromkeys(range(1, 9), 1 / 3)
        | dict.fromkeys(range(9, 17), 1 / 6)
        | dict.fromkeys([18, 19, 20], 1)
    )
    assert sum(counts[row] for row in range(1, 9)) / 150 == pytest.approx(8 / 3, abs=0.2)


def test_a_sample_that_favours_doubtful_texts_is_weighed_by_its_probabilities(run, rate, posts):
    sheet = rate("suggest posts.csv --random --unsure --labels anger,joy -n 60 -o unsure.csv")
    assert sheet[PROBABILITY].nunique() > 2
    # Ratings from elsewhere may state their own, with no more said of the draw.
    chances = np.where(posts["day"] > "2021-02", 0.6, 0.1)
    drawn = posts.assign(**{PROBABILITY: chances})[np.random.default_rng(1).random(1200) < chances]
    found = compare(posts[["text"]], rated=drawn[["text", PROBABILITY, *LABELS]])
    assert_near(anger(found), posts["anger"].mean() / 10, 0.07)


def test_the_workbook_shows_a_rater_only_the_text_and_checked_cells(run):
    run("predict posts.csv -o scored.csv")
    run("suggest scored.csv --random --labels anger,joy --floor 1 --ceiling 5 -n 7 -o sheet.xlsx")
    (sheet,) = load_workbook("sheet.xlsx")
    hidden = {
        n for x in sheet.column_dimensions.values() if x.hidden for n in range(x.min, x.max + 1)
    }
    names = {cell.value: cell.column not in hidden for cell in sheet[1]}
    assert [name for name, shown in names.items() if shown] == ["text", *LABELS]
    assert {"outlet", DRAW} <= set(names)
    assert "p_anger" not in names
    assert sheet["A2"].alignment.wrap_text
    assert sheet.freeze_panes == "A2"
    rules = [
        (float(x.formula1), float(x.formula2), x.sqref)
        for x in sheet.data_validations.dataValidation
    ]
    assert rules == [(1, 5, "H2:H8"), (1, 5, "I2:I8")]
    instructions = zipfile.Path("sheet.xlsx", "xl/drawings/drawing1.xml").read_text()
    assert "anger, joy, give a number from 1 (not at all) to 5" in instructions


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("compare posts.csv --by paper", "no column called 'paper'"),
        ("compare posts.csv --by text", "over 100 different values"),
        ("compare posts.csv --time day", "--every"),
        ("compare posts.csv --time outlet --every day", "row 2, column 'outlet': 'Times' is not"),
        ("compare posts.csv --labels zest", "does not know 'zest'"),
        ("compare posts.csv --labels joy --measure share", "has no shares"),
        ("compare posts.csv --report out.pdf", "must end in"),
        ("compare posts.csv --rated absent.csv", "No such file"),
        ("suggest posts.csv --by outlet", "Give --random too"),
    ],
)
def test_a_fault_is_one_message_and_no_output(run, command, message):
    with pytest.raises(SystemExit, match=f"^error: .*{message}"):
        run(f"{command} -o out.csv")
    assert not Path("out.csv").exists()


@pytest.mark.parametrize("wrong", [{"random": "yes"}, {"measure": "mean"}, {"rated": ["a.csv"]}])
def test_python_refuses_a_wrong_argument_by_name(posts, wrong):
    with pytest.raises(InputError, match=f"^{next(iter(wrong))} must be"):
        compare(posts, **wrong)
