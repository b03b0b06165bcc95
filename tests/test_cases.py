"""Invented files in the shapes that survey tools, labelling tools and crawlers write."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from emodist import InputError, load
from emodist.cli.main import main
from emodist.corpus.columns import find_text_column
from emodist.corpus.layout import Layout
from emodist.corpus.ratings import read_ratings
from emodist.corpus.reading import read_table

CASES = Path(__file__).with_name("cases")
BRIDGE = "The bridge fell and two people died"
BAKERY = "The bakery gave us a free cake for our anniversary"
PARTY = "We went to the party and everyone was there and then the roof fell in and two people died"


def read_texts(name, **options):
    table = read_table(str(CASES / name), Layout(**options))
    return table.get_texts(find_text_column(table)), " ".join(table.notes)


@pytest.mark.parametrize(
    ("name", "count", "first"),
    [
        ("unnamed_column.csv", 6, BRIDGE),
        ("no_header_names.tsv", 12, BAKERY),
        ("no_header_short_first.tsv", 13, "Oh no"),
        ("lines_with_post.txt", 3, "No comment"),
        ("bare_quotes.tsv", 4, '"I am so sad'),
        ("one_column_commas.csv", 4, "I am sad, really sad"),
        ("qualtrics.csv", 12, BRIDGE),
        ("nested_text.jsonl", 1, "We won the cup at last"),
        ("label_studio_full.json", 12, BAKERY),
        ("tweets_truncated.jsonl", 2, PARTY),
        ("feeling_column.csv", 2, "I am very sad about it"),
        ("one_bad_byte.csv", 3, "I\u2019m so happy 😀"),
        ("half_emoji.jsonl", 1, "We won the cup \ufffd"),
        ("tweets_empty_object.jsonl", 2, BAKERY),
        ("keyed_by_id.json", 12, BAKERY),
        ("posts.csv.gz", 4, BAKERY),
    ],
)
def test_predict_scores_each_text(name, count, first, static_model, tmp_path):
    texts, _ = read_texts(name)
    assert (len(texts), texts[0]) == (count, first)
    output = tmp_path / "out.parquet"
    main(["predict", str(CASES / name), "--model", str(static_model), "-o", str(output)])
    scored = pd.read_parquet(output).filter(like="p_")
    np.testing.assert_allclose(scored, load(static_model).predict(texts), atol=1e-7)


def test_a_damaged_letter_is_located():
    assert "row 4" in read_texts("one_bad_byte.csv")[1]
    with pytest.raises(InputError, match="row 4"):
        read_texts("one_bad_byte.csv", encoding="utf-8")


SAD_BRIDGE, GLAD_BAKERY = {"joy": 0, "fear": 2, "sadness": 4}, {"joy": 1, "fear": 0, "sadness": 0}
QUALTRICS = {"text": "Q1", "labels": ["Q2_1", "Q2_2", "Q2_3"], "floor": 1}


@pytest.mark.parametrize(
    ("name", "options", "count", "first"),
    [
        ("qualtrics.csv", QUALTRICS, 12, SAD_BRIDGE),
        ("qualtrics.csv", {"floor": 1}, 12, SAD_BRIDGE),
        ("qualtrics.csv", {"floor": 1, "header": 1}, 12, SAD_BRIDGE),
        ("qualtrics.csv", QUALTRICS | {"header": 3}, 12, SAD_BRIDGE),
        ("merged_text_cells.xlsx", {}, 4, {"joy": 8 / 3, "fear": 2, "sadness": 4 / 3}),
        ("hidden_sheet.xlsx", {}, 4, SAD_BRIDGE),
        ("hidden_sheet.xlsx", {"sheet": "OLD"}, 6, {"joy": 4, "fear": 2, "sadness": 0}),
        ("long_format.csv", {}, 4, SAD_BRIDGE),
        ("row_per_emotion.csv", {}, 12, GLAD_BAKERY | {"joy": 2.5}),
        ("column_a_rater.csv", {}, 5, SAD_BRIDGE),
        ("column_a_rater.csv", {"labels": ["joy", "fear"]}, 5, {"joy": 0, "fear": 2}),
        ("missing_99.csv", {"missing": ["99"], "floor": 1}, 4, GLAD_BAKERY | {"joy": 4}),
        ("missing_99.csv", {"ceiling": 99}, 5, {"joy": 99, "fear": 3, "sadness": 5}),
        ("rater_na.csv", {}, 4, SAD_BRIDGE),
        ("dot_thousands.csv", {"decimal": "comma"}, 4, {"joy": 7, "fear": 807, "sadness": 1607}),
        ("worded_scale.csv", {"floor": 1}, 12, SAD_BRIDGE),
        ("second_label.csv", {}, 5, {"anger": 1, "fear": 0, "joy": 0, "sadness": 1}),
        ("question_with_time.csv", {}, 5, {"happy": 0, "afraid": 2, "sad": 4}),
        ("forms_grid.csv", {}, 12, SAD_BRIDGE),
        ("mturk_constant_columns.csv", {}, 12, GLAD_BAKERY),
        ("mturk_rejected.csv", {}, 12, GLAD_BAKERY),
        ("prodigy_reject.jsonl", {}, 12, GLAD_BAKERY),
        ("prodigy_choice.jsonl", {}, 12, GLAD_BAKERY),
        ("vote_vectors.jsonl", {}, 12, {"0": 3, "1": 0, "2": 0}),
        ("doccano_hash.csv", {}, 12, GLAD_BAKERY),
        ("label_studio_choices.csv", {}, 12, GLAD_BAKERY),
        ("label_studio_full.json", {}, 12, GLAD_BAKERY),
        ("no_header_names.tsv", {}, 12, GLAD_BAKERY),
    ],
)
def test_ratings(name, options, count, first):
    ratings = read_ratings([str(CASES / name)], Layout(**options))
    assert len(ratings.texts) == count
    assert ratings.scores.iloc[0].to_dict() == pytest.approx(first)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("missing_99.csv", {}, "row 2, column 'joy': 99 .*--missing 99.*--ceiling.*--floor 1"),
        ("dot_thousands.csv", {}, "'1.607' .*--decimal"),
        ("long_format.csv", {"labels": ["emotion"]}, "Every text has the same mix"),
        ("deep.json", {}, "nested more than"),
        ("hidden_sheet.xlsx", {"sheet": "new"}, "'Final', 'old'"),
        ("ratings.csv", {"sheet": "1"}, "--sheet is for a workbook"),
    ],
)
def test_questions(name, options, message):
    with pytest.raises(InputError, match=message):
        read_ratings([str(CASES / name)], Layout(**options))


def test_rejected_answers_are_counted_aloud_unless_they_are_asked_for():
    file = str(CASES / "mturk_rejected.csv")
    assert "12 rejected in 'AssignmentStatus'" in " ".join(read_ratings([file]).notes)
    rejected = read_ratings([file], Layout(where=["assignmentstatus=REJECTED"]))
    assert set(rejected.by_rater.index.get_level_values("rater")) == {"W2"}


@pytest.mark.parametrize(
    ("name", "first"),
    [
        ("rater_na.csv", {"1": 4, "2": -1, "3": -1}),
        ("column_a_rater.csv", {"r1": 4, "r2": 4}),
        ("row_per_emotion.csv", {"annotator_1": 0, "annotator_2": 0}),
    ],
)
def test_who_rated_what_is_kept(name, first):
    by_rater = read_ratings([str(CASES / name)]).by_rater
    assert by_rater.loc[0, "sadness"].fillna(-1).to_dict() == first


def test_a_stray_cell_costs_nothing(monkeypatch):
    monkeypatch.setattr("emodist.corpus.workbooks._read_sheet", None)  # which would fill 27 million
    assert len(read_texts("stray_cell.xlsx")[0]) == 12
