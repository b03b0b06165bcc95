"""A study of `emodist rate`, through its web application and without a browser."""

import shutil
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from emodist.cli.main import main
from emodist.corpus.output import FORMATS
from emodist.corpus.ratings import read_ratings
from emodist.errors import InputError
from emodist.rating.export import Exporter
from emodist.rating.progress import Assessor, Monitor
from emodist.rating.server import list_paths, make_app
from emodist.rating.store import Store
from emodist.rating.study import open_study

SAVED = Path(__file__).with_name("saved") / "rating-1"
LABELS = ["anger", "fear", "joy"]
ORIGIN = {"Origin": "http://localhost"}  # the test client's, which opens no socket


@pytest.fixture(autouse=True)
def pile(tmp_path, monkeypatch, headlines):
    monkeypatch.chdir(tmp_path)
    table = headlines[["text"]][:120].assign(outlet=["north"] * 90 + ["south"] * 30, age=77)
    table.to_csv("posts.csv", index=False)
    return table.set_axis(table.index + 2)  # by the rows' numbers


@pytest.fixture
def judge(headlines):
    return (headlines.set_index("text")[LABELS] // 21).T.to_dict("list").get


class Study:
    def __init__(self, output="ratings.csv", file="posts.csv", **settings):
        self.store = Store(Path(output).with_suffix(".sqlite"))
        self.notes = open_study(self.store, file, settings)
        self.exporter = Exporter(self.store, Path(output))
        self.app = make_app(self.store, self.exporter, Monitor(self.store), "127.0.0.1")
        self.paths, self.progress = list_paths(self.store)

    def get(self, path, **options):
        return self.app.test_client().get(path, **options)

    def fetch(self, rater="me", query=""):
        return self.get(self.paths[rater].replace("rate", f"task{query}")).json["task"]

    def post(self, task, scores, rater="me", headers=ORIGIN):
        body = {"number": task["number"], "revision": task["revision"], "scores": scores}
        path = self.paths[rater].replace("rate", "answer")
        return self.app.test_client().post(path, json=body, headers=headers)

    def rate(self, judge, rater="me", count=1000):
        """The texts that were shown."""
        task, shown = self.fetch(rater), []
        while task["text"] and len(shown) < count:
            shown.append(task["text"])
            task = self.post(task, judge(task["text"]), rater).json["task"]
        return shown

    def finish(self):
        self.exporter.close()
        return self.store.read_ratings()


def test_the_sample_is_random_within_each_group_and_says_so(pile, judge):
    study = Study(labels=LABELS, by="Outlet", n=30)
    shown = study.rate(judge)
    study.finish()
    table = pd.read_csv("ratings.csv")
    rows = pile.loc[table["emodist_row"]]
    assert table["text"].tolist() == rows["text"].tolist() == shown
    assert table[LABELS].to_numpy().tolist() == [*map(judge, shown)]
    expected = rows["outlet"].map({"north": 15 / 90, "south": 15 / 30})
    np.testing.assert_allclose(table["emodist_probability"], expected)
    assert rows["outlet"][:10].value_counts().tolist() == [5, 5]  # so stopping early is safe


def test_a_rater_gets_the_text_and_nothing_else():
    study = Study(by="outlet")
    assert set(study.fetch()) == {"number", "text", "status", "scores", "revision", "total"}
    assert study.fetch()["scores"] is None
    assert "outlet" not in study.get(study.paths["me"]).text


def test_raters_at_once_share_some_texts_and_repeat_none(pile, judge):
    study = Study(labels=LABELS, raters=["Ann", "Ben", "Cy"], n=40, by="outlet")
    with ThreadPoolExecutor(3) as threads:
        shown = list(threads.map(lambda name: study.rate(judge, name), study.paths))
    assert all(len(texts) == len(set(texts)) for texts in shown)
    raters = study.finish()["text"].value_counts()
    assert (len(raters), set(raters)) == (40, {1, 3})
    assert (raters == 3).sum() == pytest.approx(10, abs=1)
    shared = pile[pile["text"].isin(raters.index[raters == 3])]
    assert shared["outlet"].nunique() == 2
    assert len(pd.read_csv("ratings.csv")) == sum(map(len, shown))


def test_a_late_rater_gets_the_shared_texts_and_a_dropped_one_nothing(judge):
    first = Study(labels=LABELS, raters=["Ann"], n=20)
    texts = first.rate(judge, "Ann")
    first.finish()
    study = Study(raters=["Ben"], overlap=0.5)
    again = study.rate(judge, "Ben")
    assert len(again) == pytest.approx(10, abs=1)
    assert set(again) < set(texts)
    assert study.get(first.paths["Ann"]).status_code == 404
    assert study.finish()["rater"].value_counts().to_dict() == {"Ann": 20, "Ben": len(again)}


def test_an_excluded_raters_texts_go_to_the_others_and_their_answers_are_kept(judge):
    first = Study(labels=LABELS, raters=["Ann", "Ben"], n=8)
    first.rate(judge, "Ben", count=5)
    first.finish()
    study = Study(raters=["ann", "Ben"], exclude=["Ben"])
    assert list(study.paths) == ["Ann"]
    study.exporter.write()
    assert pd.read_csv("ratings.csv").empty
    study.rate(judge, "Ann")
    assert study.finish()["rater"].tolist() == ["Ann"] * 8
    assert Study(exclude=[]).finish()["rater"].value_counts().to_dict() == {"Ann": 8, "Ben": 5}


def test_a_repeated_text_is_rated_once_and_counts_for_each_row():
    pd.DataFrame({"text": ["Oh no, not again", "What a fine day"] * 3}).to_csv("posts.csv")
    study = Study(labels=["joy"])
    assert len(study.rate(lambda _: [1])) == 2 == study.fetch()["total"]
    first = study.fetch(query="?number=1")
    study.post(first, [3])
    table = study.finish()
    assert sorted(table["emodist_row"]) == [2, 3, 4, 5, 6, 7]
    assert table["joy"].tolist() == [3 if x == first["text"] else 1 for x in table["text"]]


def test_a_resent_answer_counts_once_and_a_stale_one_replaces_nothing():
    study = Study(labels=["joy"])
    task = study.fetch()
    assert study.post(task, [1]).json == study.post(task, [1]).json
    stale = study.post(task, [2])
    assert (stale.status_code, stale.json["task"]["scores"]) == (409, [1])
    assert study.post(stale.json["task"], [2]).json["task"]["number"] == 2
    assert study.post(task | {"number": 3}, [4]).status_code == 409  # not yet shown
    assert study.finish()["joy"].tolist() == [2]


@pytest.mark.parametrize("scores", [[1], [1, 5], [1, -1], [1, 1.5], [1, True], [1, None], "11", []])
def test_an_answer_off_the_scale_is_refused(scores):
    study = Study(labels=["fear", "joy"])
    assert study.post(study.fetch(), scores).status_code == 400
    assert study.finish().empty
    assert not Path("ratings.csv").exists()


def test_nothing_is_given_without_the_right_secret_host_and_origin():
    study = Study(labels=["joy"], raters=["Ann", "Ben"])
    own, task = study.paths["Ann"], study.fetch("Ann")
    script = own.replace("rate", "static/rate.js")
    assert study.get(own).status_code == study.get(script).status_code == 200
    wrong = ["/", "/rate", "/static/rate.js", "/é/rate", f"/{'0' * 32}/static/rate.js"]
    wrong += [own.replace("rate", "progress"), study.progress.replace("progress", "task")]
    assert {study.get(path).status_code for path in wrong} == {404}
    assert study.get(own, headers={"Host": "elsewhere.invalid"}).status_code == 404
    for headers in {}, {"Origin": "null"}, {"Origin": "http://localhost:1"}:
        assert study.post(task, [1], "Ann", headers).status_code == 403
    assert study.progress not in study.get(own).text
    assert study.finish().empty
    assert Path("ratings.sqlite").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("suffix", FORMATS)
def test_every_format_is_read_with_no_options(suffix):
    """Labels that look like bookkeeping, a scale from 1, a skip, no emotion, and awkward texts."""
    answers = {"=1+1": [5, 2], 'Line one\nsaid "no"; two': [1, 1], "לא טוב": [2, 3], "007": None}
    pd.DataFrame({"text": list(answers)}).to_csv("posts.csv", index=False)
    study = Study(f"out{suffix}", labels=["confidence", "time pressure"], floor=1, ceiling=7)
    study.rate(answers.get)
    study.finish()
    ratings = read_ratings([f"out{suffix}"])
    assert ratings.scores.columns.tolist() == ["confidence", "time pressure"]
    assert (ratings.layouts[0].floor, ratings.layouts[0].ceiling) == (1, 7)
    found = dict(zip(ratings.texts, (ratings.scores + 1).to_numpy().tolist(), strict=True))
    assert found == {text: scores for text, scores in answers.items() if scores}


def test_one_negative_scale_is_read_with_no_options(judge):
    study = Study(labels=["valence"], floor=-3, n=12)
    shown = study.rate(lambda text: [min(judge(text)[2], 3) - min(judge(text)[0], 3)])
    table, ratings = study.finish(), read_ratings(["ratings.csv"])
    assert (ratings.texts, tuple(ratings.scale)) == (shown, (-3, 3))
    assert (ratings.scores["valence"] - 3).tolist() == table["valence"].tolist()


def test_fit_evaluate_compare_and_the_progress_page_agree(judge, tiny_encoder, capsys):
    names = ["Ann", "Ben", "<i>Cy"]
    study = Study(labels=LABELS, by="outlet", n=40, raters=names, overlap=0.4, encoder=tiny_encoder)
    assert "first tested when" in Assessor(study.store).assess().findings[0]
    study.rate(judge, "Ann")
    study.rate(judge, "Ben")
    study.rate(lambda text: [4 - x for x in judge(text)], "<i>Cy")
    study.finish()
    assessment = Assessor(study.store).assess()
    assert len(assessment.disputed) == 5
    for command in "fit ratings.csv -o model", "evaluate ratings.csv --methods transfer":
        main([*command.split(), "--encoder", tiny_encoder])
        out, err = capsys.readouterr()
        assert f"warning: {assessment.faults[0]} To leave" in err
        assert "<i>Cy rates against" in err
        assert assessment.against_rater in out
    assert all(finding in out for finding in assessment.findings)
    main(
        [
            *"compare posts.csv --by outlet --rated ratings.csv -o t.csv --encoder".split(),
            tiny_encoder,
        ]
    )
    means = pd.read_csv("t.csv").query("against.isna()")
    assert means["rated"].tolist() == [20] * 6
    assert means["low"].notna().all()


def test_informative_texts_are_those_of_suggest_and_have_no_probability(pile, tiny_encoder):
    from emodist import EmotionModel

    study = Study(labels=["joy"], n=8, choose="informative", encoder=tiny_encoder)
    shown = study.rate(lambda _: [1])
    assert shown == pile["text"].iloc[EmotionModel(tiny_encoder).suggest(pile["text"], 8)].tolist()
    table = study.finish()
    assert table["emodist_probability"].isna().all()
    assert set(table["emodist_draw"]) == {"chosen"}


def test_a_study_goes_on_with_its_own_settings_and_can_grow(judge):
    first = Study(labels=LABELS, by="outlet", n=6)
    shown = first.rate(judge, count=4)
    waiting = first.fetch()
    first.finish()
    study = Study(instructions="Read with care")
    assert (study.paths, study.fetch()) == (first.paths, waiting)
    assert "Read with care" in study.get(study.paths["me"]).text
    study = Study(n=10)
    shown += study.rate(judge)
    assert study.finish()["text"].tolist() == shown
    assert len(set(shown)) == 10


def test_before_the_first_answer_anything_may_change():
    first = Study(labels=["joy"], n=5)
    first.fetch()
    study = Study(labels=LABELS, by="outlet", n=4)
    assert study.fetch()["total"] == 4
    assert study.get(first.paths["me"]).status_code == 404  # its page has another first text
    assert "only 2 of these texts" in study.notes[0]


def test_after_it_the_questions_and_the_texts_may_not(pile, judge):
    study = Study(labels=LABELS, n=5)
    study.rate(judge, count=1)
    before = study.finish()
    changes = {
        "begun with --labels anger,fear,joy": {"labels": ["joy"]},
        "begun with --ceiling 4": {"ceiling": 6},
        "begun with no --by": {"by": "outlet"},
        "cannot be less": {"n": 4},
    }
    for message, settings in changes.items():
        with pytest.raises(InputError, match=message):
            Study(**settings)
    pile[::-1].to_csv("sorted.csv", index=False)
    with pytest.raises(InputError, match="has other rows"):
        Study(file="sorted.csv")
    pile.assign(note="resaved").to_excel("posts.xlsx", index=False)
    assert Study(file="posts.xlsx", floor=0).finish().equals(before)


def test_an_edited_table_is_kept_and_an_unwritable_one_is_reported(judge):
    study = Study(labels=LABELS)
    study.store.save("me", study.fetch()["number"], 0, [1, 2, 3])
    study.exporter.write()
    Path("ratings.csv").write_text("my own notes")
    study.exporter.write()
    assert Path("ratings.edited-1.csv").read_text() == "my own notes"
    assert "ratings.edited-1.csv" in study.exporter.list_notices()[0]

    Path("ratings.csv").unlink()
    Path("ratings.csv").mkdir()
    study.exporter.write()
    assert "ratings.csv is not up to date" in study.exporter.problem
    Path("ratings.csv").rmdir()
    study.rate(judge, count=1)
    deadline = time.monotonic() + 30
    while study.exporter.problem and time.monotonic() < deadline:
        time.sleep(0.01)
    assert len(pd.read_csv("ratings.csv")) == 2  # with the server still running


def test_a_study_of_format_1_goes_on():
    shutil.copytree(SAVED, ".", dirs_exist_ok=True)
    expected = pd.read_csv("ratings.csv")
    study = Study()
    study.exporter.write()
    pd.testing.assert_frame_equal(pd.read_csv("ratings.csv"), expected)
    assert study.paths["Ann"] == f"/{'a' * 32}/rate"
    assert study.fetch("Ben", "?number=1")["scores"] == [1, 5]
    for rater in study.paths:
        study.rate(lambda _: [2, 3], rater)
    assert study.finish()["emodist_row"].nunique() == 6
    assert not study.exporter.list_notices()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--labels joy,Joy", "different names"),
        ("--labels joy,rater", "column 'rater' already"),
        ("--floor 3 --ceiling 3", "must be below"),
        ("--ceiling 4 --scale low,middle,high", "has 5 points"),
        ("--raters Ann,ann", "different names"),
        ("--exclude Ben", "no rater called 'Ben'"),
        ("--by town", "no column called 'town'"),
        ("--instructions absent.txt", "absent.txt: No such file"),
        ("-o posts.csv", "also the input"),
        ("-o mine.csv", "mine.csv exists"),
        ("-o junk.csv", "junk.sqlite cannot be used: file is not a database"),
        ("-o other.csv", "not a study"),
        ("-o newer.csv", "has format 2"),
    ],
)
def test_a_faulty_command_is_refused_and_changes_no_file(options, message):
    Path("mine.csv").write_text("text,joy\n")
    Path("junk.sqlite").write_text("some notes\n" * 20)
    shutil.copy(SAVED / "ratings.sqlite", "newer.sqlite")
    for name in "newer.sqlite", "other.sqlite":
        with closing(sqlite3.connect(name)) as database:
            database.execute("PRAGMA user_version = 2")
    before = {file: file.read_bytes() for file in Path().iterdir()}
    with pytest.raises(SystemExit, match=message):
        main(f"rate posts.csv -o ratings.csv --no-browser {options}".split())
    assert {file: file.read_bytes() for file in Path().iterdir()} == before
