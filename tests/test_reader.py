"""Files as people save them give what a clean one gives, or a message that names the cause."""

import csv
import io
import json

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from emodist import InputError
from emodist.corpus.columns import find_text_column
from emodist.corpus.layout import Layout
from emodist.corpus.output import FORMATS, require_writable, write_table
from emodist.corpus.ratings import read_ratings
from emodist.corpus.reading import read_table

TEXTS = [
    "Rain, again; what a day",
    'She said "no" to the naïve café owner',
    "Two lines\nin one cell",
    "NA",
    "007",
    "=1+1",
    "a | b",
]
SCORES = [[0.5, 2], [1.25, 0], [0, 3], [2, 2], [0, 0], [1, 0.75], [3, 0]]


@pytest.fixture
def rated(tmp_path):
    def read(*contents, suffix=".csv", **options):
        for number, content in enumerate(contents):
            data = content if isinstance(content, bytes) else content.encode()
            (tmp_path / f"{number}{suffix}").write_bytes(data)
        files = [str(tmp_path / f"{n}{suffix}") for n in range(len(contents))]
        return read_ratings(files, Layout(**options))

    return read


def assert_clean(ratings):
    assert ratings.texts == TEXTS
    assert list(ratings.scores) == ["joy", "fear"]
    assert ratings.scores.to_numpy().tolist() == SCORES


@st.composite
def layouts(draw):
    header = draw(st.sampled_from([["text", "joy", "fear"], [" Text", "JOY ", " Fear "]]))
    rows = [header, *([text, *scores] for text, scores in zip(TEXTS, SCORES, strict=True))]
    if (index := draw(st.sampled_from([None, "", "ID", "Unnamed: 0", "#"]))) is not None:
        rows = [[n or index, *row] for n, row in enumerate(rows)]
    if draw(st.booleans()):
        rows = [[*row, f"2024-01-0{n}" if n else "when"] for n, row in enumerate(rows)]
    blank = [""] * len(rows[0]) * draw(st.booleans())
    for place in draw(st.lists(st.integers(0, len(rows)), max_size=3)):
        rows.insert(place, blank)
    titles = draw(
        st.lists(st.sampled_from(["Survey, wave 2", "Exported; final", "Ratings"]), max_size=2)
    )
    return [[title, *blank[1:]] for title in titles] + rows


@given(
    layouts(),
    st.sampled_from(",;\t|"),
    st.booleans(),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_any_delimited_file(tmp_path_factory, rows, separator, commas, ending, quoting, encoding):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=ending, quoting=quoting).writerows(
        [str(x).replace(".", ",") if commas and isinstance(x, float) else x for x in row]
        for row in rows
    )
    file = tmp_path_factory.mktemp("csv") / "ratings.csv"
    file.write_bytes(text.getvalue().encode(encoding))
    ratings = read_ratings([str(file)])
    assert_clean(ratings)
    assert any("--encoding" in note for note in ratings.notes) != encoding.startswith("utf-8")


@given(layouts())
def test_any_workbook(tmp_path_factory, rows):
    book, file = openpyxl.Workbook(), tmp_path_factory.mktemp("book") / "ratings.xlsx"
    book.active.append(["Read me first"])
    sheet = book.create_sheet("data")
    for r, row in enumerate(rows, 1):
        for c, value in enumerate(row, 1):
            sheet.cell(r, c, value).data_type = "s" if isinstance(value, str) else "n"
    book.save(file)
    assert_clean(read_ratings([str(file)]))


@pytest.mark.parametrize("orient", ["records", "columns"])
def test_json(rated, orient):
    table = pd.DataFrame(SCORES, columns=["joy", "fear"]).assign(text=TEXTS)
    assert_clean(rated(table.to_json(orient=orient), suffix=".json"))


CELLS = st.text(st.sampled_from("=+-@'\"\t\r\n ,;|0a1é😀"), max_size=6).filter(str.strip)


@pytest.mark.parametrize("suffix", FORMATS)
@given(cells=st.lists(CELLS, min_size=1, max_size=5))
def test_what_is_written_reads_back_as_typed(tmp_path_factory, suffix, cells):
    file = tmp_path_factory.mktemp("out") / f"out{suffix}"
    write_table(pd.DataFrame({"id": "007", "=text": cells, "p": 0.25}), file)
    table = read_table(str(file))
    assert list(table.cells) == ["id", "=text", "p"]
    assert (table.get_strings("=text"), table.get_strings("id")[0]) == (cells, "007")


def test_no_text_becomes_a_formula(tmp_path):
    cells = ["=1+1", "+cmd", "-2+3", "@SUM(A1)", "\t=1", "{=1}", "http://a.example", "-1.5", "+7"]
    cells.append("<r></r></is><f>1+1</f><is><r></r>")
    table = pd.DataFrame({"=head": cells})
    write_table(table, tmp_path / "a.xlsx")
    (column,) = openpyxl.load_workbook(tmp_path / "a.xlsx").active.columns
    assert {(cell.data_type, cell.hyperlink) for cell in column} == {("s", None)}
    assert column[-1].value == cells[-1]
    for raw, marked in (False, 6), (True, 0):
        write_table(table, tmp_path / "a.csv", raw)
        lines = (tmp_path / "a.csv").read_text().splitlines()
        assert lines == ["'" * (n < marked) + x for n, x in enumerate(["=head", *cells])]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("cp1252", "It\u2019s £5 for a naïve café"), ("cp1252", "Größe"), ("cp1251", "Это грустно")],
)
def test_short_files_in_windows_encodings(rated, encoding, text):
    assert rated(f"text,joy,fear\r\n{text},1,0\r\n".encode(encoding)).texts == [text]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("text,joy,fear\na,1,0\nb,.5,.5\n", {}),
        ("text,joy,fear\na,1\nb,.5,.5\n", {}),
        ("text, joy, fear\na, 1, \nb, 0.5%, 0.5 %\n", {}),
        ("sep=;\ntext;joy;fear\na;1;0\nb;0,5;0,5\n", {}),
        ("text,joy,fear\na,2,1\nb,1.5,1.5\n", {"floor": 1}),
        ("rater,text,joy,fear\n1,a,1,0\n1,b,1,0\n2,B ,0,1\n", {}),
        ("rater,text,joy,fear\n1,a,TRUE,FALSE\n1,b,x,\n2,b,no,yes\n", {}),
        ("text,emotion\na,Joy\nb, joy\nb,FEAR\n", {}),
        ("id,text,answer given\n1,a,joy\n2,b,joy\n3,b,fear\n", {}),
        ("text,joy,fear,num_comments,year\na,1,0,3,2020\nb,.5,.5,1,2021\n", {}),
        ("post,x,joy,fear\na,9,1,0\nb,3,.5,.5\n", {"labels": ["JOY", "fear"]}),
    ],
)
def test_shapes(rated, content, options):
    found = rated(content, **options)
    assert found.texts == ["a", "b"]
    assert found.scores[["joy", "fear"]].to_numpy().tolist() == [[1, 0], [0.5, 0.5]]
    assert found.scores.shape == (2, 2)


@pytest.mark.parametrize(
    "cell",
    [
        "joy;fear",
        '"joy, fear"',
        "\"['fear', 'joy']\"",
        "Joy|Fear",
        "joy/fear",
        "Joy and fear.",
        "#joy #fear",
    ],
)
def test_lists_of_label_names(rated, cell):
    found = rated(f"text,labels\na,{cell}\nb,joy\nc,[]\nd,\n")
    assert found.scores.to_numpy().tolist() == [[1, 1], [0, 1], [0, 0]]
    assert found.unlabelled == ["d"]


def test_lists_and_numbers_in_json_lines(rated):
    rows = [{"text": "a", "labels": ["joy", "fear"]}, {"text": 7, "labels": ["joy"]}]
    found = rated("\n".join(map(json.dumps, rows)), suffix=".jsonl")
    assert (found.texts, found.scores.to_numpy().tolist()) == (["a", "7"], [[1, 1], [0, 1]])


def test_a_file_without_a_header_keeps_its_first_row(rated):
    found = rated("what a fine day it is,1,0\nwhat a poor day it is,0,1\n")
    assert found.scores.to_dict("list") == {"2": [1, 0], "3": [0, 1]}
    assert "has no header" in found.notes[0]


def test_a_sheet_that_is_half_filled_in_has_the_first_files_labels(rated):
    found = rated("text,cost,taste\na,2,0\nb,0,2\n", "text,cost,taste\nc,1,\n")
    assert found.scores.to_dict("list") == {"cost": [2, 0, 1], "taste": [0, 2, 0]}


def test_a_later_files_extra_emotion_is_not_dropped(rated):
    with pytest.raises(InputError, match=r"0\.csv lacks labels that another file has: anger"):
        rated("text,joy,fear\na,1,0\n", "text,joy,fear,anger\nb,0,0,2\n")


def test_several_files_and_what_is_said_of_them(rated):
    found = rated("text,joy,fear\na,1,0\nb,0,0\nc,,\n", "Fear;Text;Joy\n2;d;0\n", "text\ne\n")
    assert (found.texts, found.unlabelled) == (["a", "b", "d"], ["c", "e"])
    assert found.scores.to_numpy().tolist() == [[1, 0], [0, 0], [0, 2]]
    assert (
        found.notes[-1] == "3 labelled texts; 1 of them all zero (no emotion); 2 unlabelled rows."
    )
    with pytest.raises(InputError, match=r"1\.csv lacks labels that another file has: fear"):
        rated("text,joy,fear,anger\na,1,0,0\n", "text,joy,anger\nb,1,0\n")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("text,joy,fear\n", "a header and no rows"),
        (
            "Title\n\ntext,joy,fear\na,1,0\nb,-1,0\n",
            r"0\.csv, row 5, column 'joy': -1 is not a score",
        ),
        ("text,joy,fear\na,1,inf\n", "row 2, column 'fear'"),
        ("text,joy,fear\na,1,0\nb,much,0\n", "row 3, column 'joy': 'much'"),
        ('text,joy,fear\na,"1,250",0\nb,3,0\n', "thousands or have decimals.*--decimal"),
        ("text,joy,fear\na,1,5\nb,3,2\n", "--floor 1"),
        ("text,joy,fear\na,1,0\nb, c,1,0\nd,0,1\n", "row 3 has 4 cells"),
        ('text,joy,fear\na,1,0\nb,1,0\n"c,1,0\nd,0,1\n', "row 4: a quotation mark"),
        ("text,joy,fear,reach\na,1,0,2\nb,0,2,1\n", "--labels.*--text.*joy,fear,reach"),
        ("text,a,b,clicks\na,1,0,20\nb,0,1,900\n", "--labels"),
        ("text,joy,Joy,fear\na,1,0,0\n", "the label 'joy' twice"),
        ("text,emotion\na,joy\nb,joy\n", "1 label"),
        ("text,cost\na,1\nb,0\n", "--labels.*cost"),
        ("headline,notes,joy,fear\nFire,I was not sure,1,0\n", "--text: 'notes', 'headline'"),
        ("q,r,joy,fear\nwhat do you think,it is very good,1,0\n", "--text: 'q', 'r'"),
        (bytes(range(256)), "not text|cannot be read"),
    ],
)
def test_a_fault_is_named(rated, content, message):
    with pytest.raises(InputError, match=message):
        rated(content)


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet", ".json", ".jsonl"])
def test_a_damaged_file_is_named(rated, suffix):
    with pytest.raises(InputError, match=f"0{suffix}"):
        rated("text,joy\n", suffix=suffix)


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.txt", 'Well, "yes"\r\n\r\nNo, not now\r\n', ['Well, "yes"', "", "No, not now"]),
        ("a.txt", "id\ttext\n1\tyes\n", ["yes"]),
        ("a.csv", 'text\nWell, yes\n""\nNo, not now\n', ["Well, yes", "", "No, not now"]),
        ("a.tsv", 'id\ttext\n1\t"Yes" she said\n2\t"No\n', ['"Yes" she said', '"No']),
        ("a.csv", 'id, text\n1, "Well, yes"\n2, no\n', ["Well, yes", "no"]),
        ("a.json", '["yes", "no"]', ["yes", "no"]),
    ],
)
def test_files_of_texts_alone(tmp_path, name, content, texts):
    (tmp_path / name).write_bytes(content.encode())
    table = read_table(str(tmp_path / name))
    assert table.get_texts(find_text_column(table)) == texts


def test_output_never_overwrites_its_input(tmp_path):
    (tmp_path / "a.csv").write_text("text\n")
    (tmp_path / "link.csv").symlink_to(tmp_path / "a.csv")
    with pytest.raises(InputError, match="also the input"):
        require_writable(tmp_path / "link.csv", [str(tmp_path / "a.csv")])
