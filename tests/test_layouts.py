"""Any layout of known ratings gives those ratings, and an account of every row."""

import csv
import json
import re
import shlex

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter

from emodist import InputError
from emodist.cli.common import get_layout
from emodist.cli.main import make_parser
from emodist.corpus import sample
from emodist.corpus.columns import find_text_column
from emodist.corpus.layout import Layout
from emodist.corpus.ratings import USED, read_ratings
from emodist.corpus.reading import read_table

HEADLINES = sample.read()["text"].tolist()
LABELS = ["joy", "fear", "sadness"]
ANSWERS = ["Not at all", "A little", "Moderately", "Quite a bit", "Extremely"]


def parse_options(options):
    return get_layout(make_parser().parse_args(["fit", "x", "-o", "y", *shlex.split(options)]))


def draw_file(rng):
    """Rows of cells, the options that they need, and the scores by text, rater and label."""

    def pick(*choices):
        return choices[rng.integers(len(choices))]

    texts = rng.choice(HEADLINES, rng.integers(6, 14), replace=False).tolist()
    raters, floor = rng.integers(1, 4), pick(0, 0, 1)
    scores = rng.integers(5, size=(len(texts), raters, 3)).astype(float)
    scores[0, 0], scores[1, 0] = [0, 2, 4], [4, 3, 1]
    scores[2:, 1:][rng.random(scores[2:, 1:].shape) < 0.2] = np.nan
    gap, style = pick("NA", "", "99", "-9"), pick("{0}", "{0}", "{0} - {1}", "{1} ({0})")
    options = f"--floor {floor} " * floor + f"--missing={gap}" * ("9" in gap)

    def spell(x):
        return gap if np.isnan(x) else style.format(int(x) + floor, ANSWERS[int(x)])

    text, shape = pick("text", "Comment", "What happened?"), pick("rows", "columns", "long")
    asked = pick("{}", "How much did you feel? [{}]", "Answer.{}.value")
    names, each = [asked.format(x) for x in LABELS], list(zip(texts, scores, strict=True))
    if shape == "rows":
        header = [text, "rater", *names]
        body = [[x, f"r{r}", *map(spell, y[r])] for x, y in each for r in range(raters)]
    elif shape == "columns":
        suffixes = [f"_r{r + 1}" for r in range(raters)] if raters > 1 else [""]
        header = [text, *(label + suffix for suffix in suffixes for label in LABELS)]
        body = [[x, *map(spell, y.ravel())] for x, y in each]
    else:
        header = [text, "emotion", *(f"annotator_{r}" for r in range(raters))]
        body = [[x, k, *map(spell, y[:, i])] for x, y in each for i, k in enumerate(LABELS)]

    width, extra = len(header), []
    for row in [HEADLINES[0] + " again", *[""] * (width - 1)], ["", *body[0][1:]], header:
        if rng.random() < 0.3:
            body.insert(rng.integers(len(body) + 1) if row is not header else len(body), row)
    if rng.random() < 0.5:
        extra = [pick("age", "duration", "wave")]
        values = rng.integers(20, 90, len(body))
        body = [
            [*x, extra[0] if x is header else int(y)] for x, y in zip(body, values, strict=True)
        ]
    rows = [[*header, *extra], *body]
    if rng.random() < 0.3:
        rows = [["id" if row == rows[0] else f"p{n}", *row] for n, row in enumerate(rows)]
    titles = [["Ratings of what people told us last spring"], ["Exported", "2024-05-01"], []]
    rows[:0] = [title for title in titles if rng.random() < 0.3]
    return rows, options, extra, dict(zip(texts, np.nanmean(scores, axis=1), strict=True))


def write_rows(file, rows, separator=","):
    if file.suffix == ".xlsx":
        with xlsxwriter.Workbook(file) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    else:
        with file.open("w", newline="") as out:
            csv.writer(out, delimiter=separator).writerows(rows)


@pytest.mark.parametrize("seed", range(150))
def test_every_row_and_numeric_column_is_accounted_for(tmp_path, seed):
    rows, options, numeric, truth = draw_file(np.random.default_rng(seed))
    write_rows(file := tmp_path / ("a.csv" if seed % 4 else "a.xlsx"), rows, ",;\t"[seed % 3])
    ratings = read_ratings([str(file)], parse_options(options))

    assert sorted(ratings.texts) == sorted(truth)
    np.testing.assert_allclose(ratings.scores[LABELS], [truth[text] for text in ratings.texts])
    (account,), said = ratings.rows, " ".join(ratings.notes)
    assert account.total() == sum(map(any, rows))
    for reason, count in account.items():
        assert f"{count} {'rows ' * (reason == USED)}{reason}" in said or reason == "in the header"
    assert all(repr(name) in said for name in numeric)
    assert ("Ratings of what" in said) == any("Ratings of what" in str(row) for row in rows)
    # The resolved layout says all that there is to say.
    again = read_ratings([str(file)], parse_options(ratings.layouts[0].format_options()))
    assert again.scores.equals(ratings.scores)


@pytest.fixture
def save(tmp_path):
    def save(content, name="a.csv"):
        """A, B, C and D stand for four sentences."""
        spelt = re.sub(r"\b[A-D]\b(?! little)", lambda x: TEXTS["ABCD".index(x[0])], content)
        (tmp_path / name).write_text(spelt)
        return str(tmp_path / name)

    return save


TEXTS = ["We won the cup at last", "The old dog has died", "He followed me home", "It all fell in"]
WORDS = "text,joy,fear\nA,Very much,Never\nB,Never,Somewhat\n"
STATUS = "text,joy,fear,ok\nA,2,0,yes\nB,0,1,yes\nC,1,1,no\n"


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("text,Rater 1,,Rater 2,\n,joy,fear,joy,fear\nA,1,0,3,0\nB,0,1,0,1\n", ""),
        (",Rater 1,,Rater 2,\ntext,joy,fear,joy,fear\nA,1,0,3,0\nB,0,1,0,1\n", ""),
        ("ID,Tell us,How much?,\n,Open-Ended Response,Joy,Fear\n71,A,2,0\n72,B,0,1\n", ""),
        ("Q1,Q2,Q3\nWhat took place?,Was there joy?,Was there fear?\nA,2,0\nB,0,1\n", ""),
        ("text,joy,fear,joy,fear\nA,1,0,3,0\nB,0,1,,\n", ""),
        ("text,r1_joy,r1_fear,r2_joy,r2_fear\nA,1,0,3,0\nB,0,1,NA,1\n", ""),
        ("text,joy_ann,fear_ann,joy_bo,fear_bo\nA,1,0,3,0\nB,0,1,0,1\n", "--shape raters"),
        ("text,rater,joy,fear\nA,x1,1,0\n,x2,3,0\nB,x1,0,1\n,x2,0,1\n", ""),
        ("text,rater,emotion,intensity\nA,1,joy,2\nA,1,fear,0\nB,1,joy,0\nB,1,fear,1\n", ""),
        ("text,variable,value\nA,joy,2\nA,fear,0\nB,joy,0\nB,fear,1\n", ""),
        ("text,emotion,score\nA,joy,2\nB,fear,1\n", "--labels emotion,score --floor 0"),
        ("text,emotion\nA,\"['joy', 'joy']\"\nB,fear\n", ""),
        ('text,scores\nA,"{""joy"": 2, ""fear"": 0}"\nB,"{""joy"": 0, ""fear"": 1}"\n', ""),
        ("text,rater,label,n\nA,1,joy,4\nA,2,fear,\nA,2,joy,0\nB,1,fear,1\n", "--labels label,n"),
        ("text,joy,fear\n,0-4,0-4\nA,2,0\nB,0,1\n", ""),
        (",r1,,r2,\n,joy,fear,joy,fear\ntext,,,,\nA,1,0,3,0\nB,0,1,0,1\n", ""),
        ('text,joy,fear\nA,"[1, 3]","[0, 0]"\nB,[0],[1]\n', ""),
        ("text,emo___joy,emo___fear\nA,2,0\nB,0,1\n", ""),
        ("text,state,joy,fear\nA,Approved,2,0\nA,Rejected,0,4\nB,Flagged,0,1\n", ""),
        ("text,label,confidence\nA,joy,2\nA,fear,0\nB,joy,0\nB,fear,1\n", ""),
        (WORDS, "--scale 'Never,Somewhat,Very much'"),
        (WORDS, "--scale 'never,somewhat,very much' --floor 1"),
        ("text,joy,fear\nA,1 = a lot,-1 = none\nB,-1 = none,0 = some\n", "--floor -1"),
        ("text,joy,fear\nA,2,0\nB,0,1\nC,?,1\n", "--missing '?'"),
        ("text,joy,fear,disgust\nA,2,0,NA\nB,0,1,NA\n", ""),
        ("text,joy,fear\nA,2,NA\nB,NA,1\n", "--floor 0"),
        ("text,joy,fear\nA,2,0\nB,0,1\nTotal,2,1\n", "--where text!=total"),
        (STATUS, "--where ok=yes --labels joy,fear"),
        ("Title,My survey\ntext,emotion\nA,joy\nA,joy\nB,fear\n", "--labels emotion"),
        ("a,b,c\nWave,2,3\nstory,joy,fear\nA,2,0\nB,0,1\n", "--header 3"),
    ],
)
def test_shapes(save, content, options):
    ratings = read_ratings([save(content)], parse_options(options))
    top = 1 if "Title" in content else 2
    assert ratings.texts == TEXTS[:2]
    assert ratings.scores.to_dict("list") == {"joy": [top, 0], "fear": [0, 1]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (WORDS, "--scale A,B,C. They are 'Very much', 'Never', 'Somewhat'"),
        (
            "text,joy,fear\nA,2,0\nB,0,1\nC,1,3\nD,4,0\nAll of them,7,4\n",
            "row 6.*sum of the others",
        ),
        ("text,joy,fear\nA,2,0\nB,0,1\nMean,1,0.5\n", "--where 'text!=Mean'"),
        ("text,joy,fear\nA,2,0\nB,0,77\nC,88,3\n", "--missing 77,88"),
        ("text,joy,fear\nA,2,1\nB,3,1\nC,9,3\nD,4,0\n", "9 is far above.*--missing 9"),
        ("text,joy,fear\nA,2,1\nB,3,1\nC,44,3\nD,4,0\n", "44 is far above"),
        ("text,joy,fear\nA,2,-9\nB,0,1\n", "--missing -9.*--floor -9"),
        ("text,joy,fear\nA,2,1\nB,,5\nC,1,3\n", "--floor 1"),
        ("text,rater1,rater2\nA,2,2\nB,0,1\nC,1,0\n", "--shape names"),
        (
            "text,x,Ann,Bo\nA,cost,4,3\nA,taste,0,1\nB,cost,1,1\nB,taste,2,4\n",
            "'x,Ann,Bo'.*--rater",
        ),
        ("text;joy;fear\nA;7;1.607\nB;12.450;3\n", "--decimal"),
        ("text,trait,score\nA,warmth,1\nA,skill,0\nB,warmth,2\nB,skill,3\n", "'trait,score'"),
        ("text,joy,fear\nA,2,2\nB,1,1\nC,0,0\n", "same mix"),
        ("text,joy,fear,p_joy,p_fear\nA,2,0,.9,.1\nB,0,1,.2,.8\n", "--shape raters.*--labels"),
        ("text,joy_t1,fear_t1,joy_t2,fear_t2\nA,2,0,1,1\nB,0,1,2,2\n", "--shape scores"),
        ("text,cost,time,taste\nA,4,0,1\nB,0,4,4\nC,1,2,0\n", "--labels.*time"),
        ("text,joy,fear,Your interest in politics?\nA,2,0,1\nB,0,1,2\n", "--labels.*politics"),
        ("text,gold,predicted\nA,joy,joy\nB,fear,joy\nC,fear,fear\n", "--labels.*gold,predicted"),
        ("text,worker,coder,joy,fear\nA,1,1,2,0\nA,1,2,1,0\nB,2,1,0,1\n", "--rater"),
        (
            'text,labels\nA,"[0, 0, 1]"\nB,"[2, 2, 2]"\nC,"[1, 1, 0]"\n',
            "--shape votes.*--shape names",
        ),
        (
            "text,emotion,x\nA,joy,3\nA,fear,1\nB,anger,2\nC,love,2\nC,joy,1\n",
            "--labels 'emotion,x'",
        ),
    ],
)
def test_what_has_two_readings_is_asked(save, content, message):
    with pytest.raises(InputError, match=message):
        read_ratings([save(content)])


@pytest.mark.parametrize(
    "scores",
    [
        [[0, 100], [5, 90], [100, 0], [0, 80]],
        [[7, 807], [1607, 7], [7, 40], [3, 7]],
        [[1, 99], [2, 98], [97, 3], [1, 99]],
        [[0, 10], [3, 7], [9, 1], [4, 5]],
        [[0.333, 1.667], [2.333, 0], [1, 4], [3, 1.333]],
    ],
)
def test_sliders_counts_percentages_and_means_are_not_asked_about(save, scores):
    rows = "".join(f"{text},{a},{b}\n" for text, (a, b) in zip("ABCD", scores, strict=True))
    assert read_ratings([save(f"text,joy,fear\n{rows}")]).scores.to_numpy().tolist() == scores


def test_a_label_that_a_rater_does_not_list_is_none_where_no_row_says_0(save):
    file = save("text,rater,label,n\nA,1,joy,4\nA,1,fear,1\nA,2,fear,3\nB,1,fear,1\n")
    ratings = read_ratings([file], parse_options("--labels label,n --floor 0"))
    assert ratings.scores.to_dict("list") == {"joy": [2, 0], "fear": [2, 1]}


def test_boxes_that_are_ticked_with_their_own_names(save):
    file = save("ID,Tell us,Which?,\n,Open-Ended Response,Joy,Fear\n71,A,Joy,\n72,B,Joy,Fear\n")
    assert read_ratings([file]).scores.to_dict("list") == {"joy": [1, 1], "fear": [0, 1]}


@pytest.mark.parametrize("cells", [('"2,0,1"', '"0,3,0"'), ("[2. 0. 1.]", "[0. 3. 0.]")])
def test_votes_in_other_spellings(save, cells):
    ratings = read_ratings([save("text,labels\nA,{}\nB,{}\n".format(*cells))])
    assert ratings.scores.to_numpy().tolist() == [[2, 0, 1], [0, 3, 0]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Great, review, thanks\nA\nB\n"),
        ("a.txt", "I liked it;comment;bye\nA\nB\n"),
        ("a.csv", "Review,2\nA,1\nB,2\n"),
    ],
)
def test_a_first_text_with_a_familiar_word_is_no_header(save, name, content):
    assert len(read_table(save(content, name)).cells) == 3


def test_lines_that_quotes_join_in_one_column_are_announced(save):
    assert "--quotes none" in read_table(save('text\n"A\nB"\nC\n')).notes[0]


def test_a_few_bad_bytes_leave_the_good_letters_alone(tmp_path):
    (file := tmp_path / "a.csv").write_bytes(
        "text\nIt\u2019s fine\n".encode() + b"a \x92\nb \x92\n"
    )
    assert read_table(str(file)).get_strings("text")[0] == "It\u2019s fine"


def test_a_file_on_another_scale_is_not_pooled_in_silence(save):
    rows = "".join(
        f"{x.replace(',', '')},{1 + n % 5},{1 + n % 3}\n" for n, x in enumerate(HEADLINES[:25])
    )
    files = [save("text,joy,fear\nA,4,0\nB,0,2\n"), save(f"text,joy,fear\n{rows}", "b.csv")]
    with pytest.raises(InputError, match="--floor 1"):
        read_ratings(files)


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.csv", "key,story,\np1,A,\np2,B,ok\n", ""),
        ("a.csv", "p1,A\np2,B\n", ""),
        ("a.csv", "0,1\nA,3\nB,1\n", ""),
        ("a.csv", "name,story\nAnn,A\nBo,B\n", ""),
        ("a.csv", "A\nB\n", ""),
        (
            "a.csv",
            "when,story\nMon Jan 04 10:00:00 PST 2021,A\nTue Jan 05 11:00:00 PST 2021,B\n",
            "",
        ),
        ("a.csv", "How was your day?\nA\nB\n", "--header 1"),
        ("a.csv", "Survey\nid,text\n1,A\nid,text\n2,B\n", ""),
        ("a.csv", "prompt,reply\nHow do you feel about it?,A\nHow do you feel about it?,B\n", ""),
        ("a.csv", "text,reply\nHow do you feel about it?,A\nHow do you feel about it?,B\n", ""),
        ("a.csv", 'id,tweet\n1,"{""text"": ""A""}"\n2,"{""text"": ""B""}"\n', ""),
        ("a.csv", "id,text,lang\n1,A,en\n2,C,de\n3,B,fr\n", "--where lang=en --where lang=FR"),
        ("a.txt", "story,joy,fear\nA,1,0\nB,0,1\n", ""),
        ("a", '{"body": "A", "score": 1}\n{"body": "B", "score": 2}\n', ""),
        ("a.json", '{"data": [{"text": "A"}, {"text": "B"}], "meta": {"count": 2}}', ""),
        (
            "a.json",
            '{"new": [{"text": "A"}, {"text": "B"}], "old": [{"text": "C"}]}',
            "--sheet new",
        ),
        ("a.json", '{"t3_ab": {"body": "A", "ups": 1}, "t3_cd": {"body": "B", "ups": 1}}', ""),
        ("a.json", '{"17": "A", "18": "B"}', ""),
        ("a.json", '{"story": {"0": "A", "1": "B"}, "n": {"0": 1, "1": 2}, "m": {"0": 1}}', ""),
        ("a.json", '{"columns": ["id", "text"], "data": [[1, "A"], [2, "B"]]}', ""),
        ("a.jsonl", '{"m": [{"s": "C"}, {"s": "A"}]}\n{"m": [{}, {"s": "B"}]}', "--text m.1.s"),
        (
            "a.jsonl",
            '{"text": "A"}\n{"text": "The old…", "more": {"all": "B"}}',
            "--text more.all,text",
        ),
        ("a.jsonl", '{"text": ["A"]}\n{"text": ["B"]}', ""),
    ],
)
def test_texts_alone(save, name, content, options):
    table = read_table(save(content, name), parse_options(options))
    assert table.get_texts(find_text_column(table)) == TEXTS[:2]


@pytest.mark.parametrize(
    ("name", "content", "message", "options", "count"),
    [
        ("a.csv", "Oh no\nA\nB\n", "--header 1.*--header none", "--header none", 3),
        ("a.csv", "How was your day?\nA\nB\n", "--header 1", "--header 1", 2),
        ("a.csv", "Notes\nA,oh\nB,well\nC,hm\n", "--separator none", "--separator none", 3),
        ("a.csv", 'id,text\n1,"A\n2,B\n3,C"\n4,D\n', "--quotes none", "--quotes none", 4),
        ("a.csv", 'id,text\n1,"A\n2,B\n3,C"\n4,D\n', "--quotes double", "--quotes double", 2),
        ("a.csv", 'id,text\n1,"A" he said\n2,B\n', "--quotes none", "--quotes none", 2),
        (
            "a.jsonl",
            '{"x": {"title": "A", "body": "B"}}',
            "'x.title', 'x.body'",
            "--text x.body",
            1,
        ),
    ],
)
def test_the_option_that_a_question_names_settles_it(save, name, content, message, options, count):
    with pytest.raises(InputError, match=message):
        find_text_column(read_table(save(content, name)))
    table = read_table(save(content, name), parse_options(options))
    assert len(table.get_texts(find_text_column(table))) == count


FRAME = pd.DataFrame({"text": TEXTS[:3], "joy": [2, 0, 99], "fear": [0, 1, 1]})


@pytest.mark.parametrize("packing", [".gz", ".bz2", ".xz", ".zip"])
def test_compressed_files(tmp_path, packing):
    FRAME[:2].to_csv(file := tmp_path / f"a.csv{packing}", index=False)
    assert read_ratings([str(file)]).texts == TEXTS[:2]
    file.write_bytes(file.read_bytes()[:40])
    with pytest.raises(InputError, match="cannot be unpacked"):
        read_table(str(file))


def test_zstandard_without_an_inner_extension(tmp_path):
    import pyarrow

    with pyarrow.output_stream(file := str(tmp_path / "dump.zst")) as out:
        out.write(FRAME[:2].to_json(orient="records", lines=True).encode())
    assert read_ratings([file]).texts == TEXTS[:2]


@pytest.mark.parametrize("suffix", [".sav", ".dta"])
def test_spss_and_stata_with_their_missing_codes(tmp_path, suffix):
    file, frame = str(tmp_path / f"a{suffix}"), FRAME.set_axis(["v1", "v2", "v3"], axis=1)
    questions = ["What happened?", "How much joy did you feel?", "How much fear did you feel?"]
    if suffix == ".sav":
        pyreadstat.write_sav(frame, file, column_labels=questions, missing_ranges={"v2": [99]})
    else:
        frame["v2"] = np.array([2, 0, "a"], object)
        pyreadstat.write_dta(
            frame, file, column_labels=questions, missing_user_values={"v2": ["a"]}
        )
    ratings = read_ratings([file])
    assert ratings.scores.to_dict("list") == {"joy": [2, 0], "fear": [0, 1]}
    assert ratings.rows[0] == {USED: 2, "with no answer for some label": 1}


def test_spss_categories_go_by_their_names(tmp_path):
    frame, names = FRAME[["text"]].assign(q=[1, 2, 1]), {"q": {1: "Joy", 2: "Fear"}}
    pyreadstat.write_sav(frame, file := str(tmp_path / "a.sav"), variable_value_labels=names)
    assert read_ratings([file]).scores.to_dict("list") == {"fear": [0, 1, 0], "joy": [1, 0, 1]}


@pytest.mark.parametrize("fault", ["#DIV/0!", "=1+1", "stored as 0"])
def test_a_formula_without_a_value_is_no_score(tmp_path, fault):
    rows, file = (
        [["text", "joy", "fear"], [TEXTS[0], 2, 0], [TEXTS[1], 0, fault]],
        tmp_path / "a.xlsx",
    )
    if fault == "stored as 0":
        write_rows(file, [*rows[:2], [TEXTS[1], 0, "=1+1"]])
    else:
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(file)
    with pytest.raises(InputError, match=r"row 3, column 'fear'.*Mend the formula"):
        read_ratings([str(file)])


def test_two_sheets_of_ratings_are_asked_about(tmp_path):
    with pd.ExcelWriter(file := str(tmp_path / "a.xlsx")) as book:
        FRAME[:2].to_excel(book, sheet_name="first", index=False)
        FRAME.to_excel(book, sheet_name="second", index=False)
    with pytest.raises(InputError, match="--sheet: 'first', 'second'"):
        read_ratings([file])
    assert len(read_ratings([file], Layout(sheet="1")).texts) == 2


def test_a_list_of_annotations_keeps_its_raters(tmp_path):
    def annotate(rater, label):
        return {"completed_by": rater, "result": [{"value": {"choices": [label]}}]}

    votes = [["joy", "joy"], ["fear", "joy"], []]
    tasks = [
        {"data": {"text": text}, "annotations": [annotate(*x) for x in enumerate(labels, 7)]}
        for text, labels in zip(TEXTS, votes, strict=False)
    ]
    (file := tmp_path / "a.json").write_text(json.dumps(tasks))
    ratings = read_ratings([str(file)])
    assert ratings.scores.to_dict("list") == {"fear": [0, 0.5], "joy": [1, 0.5]}
    assert ratings.by_rater.loc[1, "fear"].to_dict() == {"7": 1, "8": 0}
    assert ratings.unlabelled == TEXTS[2:3]
