"""Whatever a table holds is written as it was, or refused before the work."""

import csv
import io
import json
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from functools import reduce

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from emodist import InputError
from emodist.corpus.output import FORMATS, write_parts, write_table
from emodist.corpus.output.delimited import write_delimited

DELHI = timezone(timedelta(hours=5, minutes=30))
NOON = datetime(2020, 5, 17, 12, 30)


def as_part(values):
    """A list is as from JSON or a workbook, and an Arrow array as from Parquet."""
    kind = object if isinstance(values, list) else pd.ArrowDtype(values.type)
    return pd.DataFrame({"x": pd.Series(values, dtype=kind)})


def refuse(constant):
    raise AssertionError(f"{constant} is not JSON")


@pytest.fixture
def written(tmp_path):
    """One column, written in some parts and read back by another library."""

    def write(suffix, *parts):
        file, tables = tmp_path / f"out{suffix}", [*map(as_part, parts)]
        write_parts(iter(tables), iter(tables), file)
        if suffix == ".parquet":
            return parquet.read_table(file)["x"].to_pylist()
        if suffix == ".xlsx":
            return [row[0] for row in openpyxl.load_workbook(file).active.values][1:]
        with file.open(encoding="utf-8-sig", newline="") as text:
            if suffix in (".csv", ".tsv"):
                rows = csv.DictReader(text, delimiter="," if suffix == ".csv" else "\t")
                return [row["x"] for row in rows]
            whole = text.read() if suffix == ".json" else f"[{','.join(text)}]"
        return [row["x"] for row in json.loads(whole, parse_constant=refuse)]

    return write


def assert_same(found, expected):
    assert [(type(x), x) for x in found] == [(type(x), x) for x in expected]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (pd.DataFrame(np.zeros((1, 16_385))), "16,384 columns"),
        (pd.DataFrame({"x": ["😀" * 16_384]}), "too long"),
    ],
)
def test_what_a_workbook_cannot_hold_is_refused_before_the_work(table, message, tmp_path):
    work = (pytest.fail("the work began") for _ in [1])
    with pytest.raises(InputError, match=message):
        write_parts(work, [table], tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


def test_a_workbook_keeps_its_own_types(written):
    values = [NOON, NOON.replace(microsecond=5000), datetime(1900, 3, 1), time(9, 5), True, -0.25]
    values += [timedelta(days=70, seconds=1), 10**15 - 1, 1e300]
    assert_same(written(".xlsx", values), values)
    others = [Decimal("1.10"), np.int64(3), date(2020, 5, 17), np.datetime64(NOON, "ns")]
    assert_same(written(".xlsx", others), [1.1, 3, datetime(2020, 5, 17), NOON])


def test_what_a_workbook_would_change_is_text(written):
    cases = [
        (NOON.replace(tzinfo=DELHI), "2020-05-17 12:30:00+05:30"),
        (time(9, 5, tzinfo=UTC), "09:05:00+00:00"),
        (datetime(1865, 4, 14, 22, 15), "1865-04-14 22:15:00"),
        (date(1899, 12, 31), "1899-12-31"),
        (datetime(1900, 1, 1, 6), "1900-01-01 06:00:00"),
        (NOON.replace(microsecond=7), "2020-05-17 12:30:00.000007"),
        (pd.Timestamp(NOON) + pd.Timedelta(1), "2020-05-17 12:30:00.000000001"),
        (pd.Timedelta(1), "0 days 00:00:00.000000001"),
        (timedelta(days=-2), "-2 days, 0:00:00"),
        (-np.inf, "-inf"),
        (1234567890123456789, "1234567890123456789"),
        (10**400, str(10**400)),
        (Decimal("0.12345678901234567890"), "0.12345678901234567890"),
    ]
    values, expected = map(list, zip(*cases, strict=True))
    assert_same(written(".xlsx", values), expected)
    zoned = pa.array([NOON], pa.timestamp("s", "+05:30"))
    assert written(".xlsx", zoned) == ["2020-05-17 18:00:00+05:30"]


@pytest.mark.parametrize("suffix", [".json", ".jsonl"])
def test_json_is_json(written, suffix):
    nested = {"a": [np.nan, {"b": -np.inf}], "c": np.array([1.5, np.nan]), "d": pd.NA}
    assert written(suffix, [np.inf, np.nan, nested, 2**70, "NaN", Decimal("0.10")]) == [
        "Infinity",
        None,
        {"a": [None, {"b": "-Infinity"}], "c": [1.5, None], "d": None},
        2**70,
        "NaN",
        "0.10",
    ]
    assert written(suffix, pa.array([[np.nan, 1.0]])) == [[None, 1]]
    assert written(suffix, []) == []


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".json"])
def test_bytes_and_far_dates_in_formats_that_have_neither(written, suffix):
    assert written(suffix, pa.array(["café".encode(), b"\xff\0"])) == ["café", "/wA="]
    assert written(suffix, pa.array([3_000_000], pa.date32())) == ["10183-09-21"]
    assert written(suffix, pa.array([1], pa.time64("ns"))) == ["00:00:00.000000001"]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_nested_value_in_a_cell_is_json(written, suffix):
    assert written(suffix, [{"a": [np.nan, "é"]}]) == ['{"a": [null, "é"]}']


@pytest.mark.parametrize("suffix", FORMATS)
def test_half_an_emoji_is_written(written, suffix, tmp_path):
    assert written(suffix, ["won \ud83d", "\ud83d\ude00"]) == ["won \ufffd", "😀"]
    assert "\ufffd" in str(written(suffix, [{"\ud83d": ["\ude00"]}]))
    header = pd.Index(["\ud83d"], dtype=object)
    write_table(pd.DataFrame([[1]], columns=header), tmp_path / f"header{suffix}")


@pytest.mark.parametrize(
    "parts",
    [
        [[1, None], [2**62]],
        [[{"a": [1], "b": None}], [{"b": "x", "a": []}]],
        [[[]], [[{"a": 1}]]],
        [[NOON.replace(tzinfo=UTC)], [None]],
        [[Decimal("1.5")], [Decimal("100.25")]],
        [[b"\xff"], [b""]],
        [pa.array([2**64 - 1], pa.uint64())],
        [pa.array([1], pa.int8()), pa.array([2**40])],
        [pa.array(["a"]).dictionary_encode(), pa.array(["b"]).dictionary_encode()],
        [pa.array([[("k", 1)]], pa.map_(pa.string(), pa.int8()))],
    ],
)
def test_parquet_keeps_a_column_of_one_type(written, parts):
    expected = [x for part in parts for x in (part if type(part) is list else part.to_pylist())]
    assert_same(written(".parquet", *parts), expected)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([[{}], None], ["[{}]", None]),
        ([{"a": {}}, {"a": {}}], ['{"a": {}}'] * 2),
        ([0.5, True], ["0.5", "True"]),
        ([2**53 + 1, 0.5], ["9007199254740993", "0.5"]),
        ([2**70, 1], [str(2**70), "1"]),
        ([{"a": [2**53 + 1]}, {"a": [0.5]}], ['{"a": [9007199254740993]}', '{"a": [0.5]}']),
        ([[1], {"a": 1}], ["[1]", '{"a": 1}']),
        ([["a", 1], []], ['["a", 1]', "[]"]),
        (["é", b"\xff"], ["é", "/w=="]),
        ([NOON.date(), NOON], ["2020-05-17", "2020-05-17 12:30:00"]),
        ([NOON, NOON.replace(tzinfo=DELHI)], ["2020-05-17 12:30:00", "2020-05-17 12:30:00+05:30"]),
        ([reduce(lambda x, _: [x], range(200), 1), None], ["[" * 200 + "1" + "]" * 200, None]),
    ],
)
def test_any_other_column_is_text_in_parquet_wherever_the_parts_end(written, values, expected):
    assert written(".parquet", values) == expected
    assert written(".parquet", values[:1], values[1:]) == expected


def test_files_of_other_types_lose_nothing_in_parquet(written):
    assert written(".parquet", pa.array([2**53 + 1]), pa.array([0.5])) == [str(2**53 + 1), "0.5"]
    assert written(".parquet", pa.array([1]), pa.array([0.5])) == [1, 0.5]
    unsigned = pa.array([2**64 - 1], pa.uint64())
    assert written(".parquet", pa.array([-1]), unsigned) == ["-1", str(2**64 - 1)]
    with pytest.raises(InputError, match="cannot hold together"):
        written(".parquet", pa.array([[2**53 + 1]]), pa.array([[0.5]]))


@pytest.mark.parametrize("suffix", [".csv", ".json", ".xlsx", ".parquet"])
def test_endless_nesting_is_one_message(written, suffix):
    with pytest.raises(InputError, match="nested too deeply"):
        written(suffix, [None, reduce(lambda x, _: {"a": x}, range(100_000), 1)])


@given(st.lists(st.tuples(st.text('ab ,\t"\r\né'), st.floats(), st.floats(-9, 9)), max_size=9))
@pytest.mark.parametrize("separator", ",\t")
@pytest.mark.parametrize("columns", [[0], [1], [0, 1, 2]])
def test_csv_is_what_pythons_own_writer_makes(separator, columns, rows):
    rows = [*rows, ("", -0.0, 0.0), ("a", 1e-5, 0.0001), ("b", 999999999.5, 1e16)]
    table, found, expected = pd.DataFrame(rows)[columns], io.StringIO(), io.StringIO()
    write_delimited([table], found, separator, raw=True)
    cells = [[row[i] if row[i] == row[i] else "" for i in columns] for row in rows]
    csv.writer(expected, delimiter=separator).writerows([columns, *cells])
    assert found.getvalue() == expected.getvalue()
