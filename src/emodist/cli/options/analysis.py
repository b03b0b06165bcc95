"""The options of `suggest` and `compare`."""

from argparse import BooleanOptionalAction
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from emodist.cli.options.shared import LAYOUT_OPTIONS, OUTPUT, add_command, parse_as
from emodist.settings import whole_number

_SHARED = "--model", *LAYOUT_OPTIONS, "--encoder", "--seed", "--device", "--raw"


def add_commands(commands: Any) -> None:
    command = partial(add_command, commands)

    suggest = command(
        "suggest",
        "pick rows to rate, as a sheet to fill in",
        "posts.csv --random --by outlet --labels anger,fear,joy -n 100 -o sample.xlsx",
        *_SHARED,
    )
    _add_pile(suggest, "earlier sheets, whose rows are not picked again")
    suggest.add_argument(
        "--random",
        action="store_true",
        help="a random sample, which `compare` needs; without it, the rows that teach a model most",
    )
    suggest.add_argument(
        "--unsure",
        action="store_true",
        help="with --random: a higher chance for the texts that the model is unsure of",
    )
    count = parse_as(int, Annotated[int, whole_number(1, 100_000)])
    suggest.add_argument("-n", type=count, default=20, help="rows in all; 20 by default")
    suggest.add_argument("-o", "--output", **OUTPUT)

    compare = command(
        "compare",
        "compare groups or periods, with intervals that allow for the model's errors",
        "posts.csv --by outlet --rated sample.xlsx --report outlets.html",
        *_SHARED,
    )
    _add_pile(compare, "the files of ratings; by default, FILE's own rated rows")
    compare.add_argument(
        "--random",
        action=BooleanOptionalAction,
        help="whether ratings that do not come from `suggest` or `rate` are a random sample",
    )
    compare.add_argument(
        "--measure",
        choices=["share", "score"],
        help="each label's share of a text's emotion (the default), or its rating on your scale",
    )
    compare.add_argument("--report", type=Path, metavar="OUT.html", help="a page to read or send")
    compare.add_argument("--figures", type=Path, metavar="DIR", help="the plots, as SVG and PNG")
    compare.add_argument("-o", "--output", **OUTPUT)


def add_strata(parser: Any) -> None:
    parser.add_argument("--by", metavar="COL", help="the column of groups")
    parser.add_argument("--time", metavar="COL", help="the column of dates")
    parser.add_argument("--every", choices=["day", "week", "month", "year"], help="with --time")
    parser.add_argument(
        "--dates", choices=["dmy", "mdy", "ymd"], help="the order in dates such as 03/04/2021"
    )


def _add_pile(parser: Any, rated: str) -> None:
    parser.add_argument("file", metavar="FILE")
    add_strata(parser)
    parser.add_argument(
        "--rated", nargs="+", action="extend", default=[], metavar="FILE", help=rated
    )
