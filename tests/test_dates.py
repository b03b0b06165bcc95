"""Dates as people write them."""

from datetime import date, datetime

import pandas as pd
import pytest

from emodist.corpus.dates import find_date_order, name_period, read_periods
from emodist.corpus.tables import stream_from_frame
from emodist.errors import AmbiguityError, InputError


def read(cells, every="day", order=None):
    source = stream_from_frame("posts", pd.DataFrame({"when": cells}, dtype=object))
    order = order or find_date_order(source, "when")
    starts = read_periods(source.read_all(), "when", every, order)
    return [start and name_period(start, every) for start in starts]


@pytest.mark.parametrize(
    "cell",
    [
        *"2021-10-25 2021/10/25 20211025 25.10.2021 25/10/21 10/25/2021 25-Oct-21".split(),
        "2021-10-25T23:59:59.123-08:00",
        "2021-10-25T00:10:00Z",
        "2021-10-25 09:20:01+00:00",
        "10/25/21 11:05 PM",
        "25. 10. 2021, 8:05",
        "Mon Oct 25 20:19:24 +0000 2021",
        "Mon Oct 25 20:19:24 PDT 2021",
        "Mon Oct 25 2021 00:10:00 GMT+0200 (Central European Summer Time)",
        "Monday, October 25th, 2021 at 3:04 pm",
        "3:04 PM - 25 Oct 2021",
        1635163200,
        1635163200123,
        44494.5,
        date(2021, 10, 25),
        datetime(2021, 10, 25, 23, 30),
        pd.Timestamp("2021-10-25 00:30", tz="Asia/Tokyo"),
    ],
)
def test_every_spelling_gives_the_date_as_written(cell):
    assert read([cell, "", None, "NA"]) == ["2021-10-25", None, None, None]


def test_periods_have_their_usual_names():
    days = ["2021-01-03", "2021-01-04"]  # a Sunday and a Monday
    assert read(days, "week") == ["2020-W53", "2021-W01"]
    assert read([*days, "2021-03", "4/2021", "May 2021"], "month") == [
        f"2021-0{month}" for month in "11345"
    ]
    assert read([2019, "2020", "Jan 2021"], "year") == ["2019", "2020", "2021"]


def test_one_date_anywhere_settles_the_order_for_all_but_iso_dates():
    cells = ["03/04/2021"] * 9000 + ["2021-03-04"]
    assert read([*cells, "13/04/2021"])[-3:] == ["2021-04-03", "2021-03-04", "2021-04-13"]
    assert read([*cells, "04/13/2021"])[-3:] == ["2021-03-04", "2021-03-04", "2021-04-13"]
    assert read(["21-03-04"], order="ymd") == read(["4.3.21"], order="dmy") == ["2021-03-04"]


@pytest.mark.parametrize(
    ("cells", "error", "message"),
    [
        (
            ["03/04/2021"],
            AmbiguityError,
            "--dates dmy for 03 April 2021, or --dates mdy for 04 Mar",
        ),
        (["21-03-04"], AmbiguityError, "--dates ymd for 04 March 2021"),
        (["13/04/2021", "04/13/2021"], InputError, "different orders"),
        (["2021-03-04", "soon"], InputError, "row 2, column 'when': 'soon' is not a date"),
        (["31/02/2021"], InputError, "is not a date"),
        (["2021-13-01"], InputError, "is not a date"),
        (["4 March"], InputError, "is not a date"),
        (["3"], InputError, "is not a date"),
        (["March 2021"], InputError, "does not say which day"),
    ],
)
def test_a_doubtful_date_is_never_guessed(cells, error, message):
    with pytest.raises(error, match=message):
        read(cells)
