"""The options of `suggest` and `compare`."""

from functools import partial
from typing import Annotated, Any

from emodist.cli.options.shared import LAYOUT_OPTIONS, OUTPUT, add_command, parse_as
from emodist.settings import (
    whole_number,
)


def add_commands(commands: Any) -> None:
    command = partial(add_command, commands)

    suggest = command(
        "suggest",
        "pick the rows most worth rating next, as a sheet to fill in",
        "posts.csv --model model -n 20 -o next.xlsx",
        *["--model", *LAYOUT_OPTIONS, "--encoder", "--seed", "--device", "--raw"],
    )
    suggest.add_argument("file", metavar="FILE")
    count = parse_as(int, Annotated[int, whole_number(1, 1000)])
    suggest.add_argument("-n", type=count, default=20, help="20 by default")
    suggest.add_argument("-o", "--output", **OUTPUT)
