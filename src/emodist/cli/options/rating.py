"""The options of `rate` and `example`."""

from pathlib import Path
from typing import Annotated, Any

from emodist.cli.options.analysis import add_strata
from emodist.cli.options.shared import TABLE_OPTIONS, add_command, parse_as, split_names
from emodist.settings import Share, whole_number


def _whole(low: int, high: int) -> Any:
    return parse_as(int, Annotated[int, whole_number(low, high)])


def add_commands(commands: Any) -> None:
    rate = add_command(
        commands,
        "rate",
        "rate texts in your browser, alone or with others",
        "posts.csv --labels anger,fear,joy --by outlet -o ratings.csv",
        *[*TABLE_OPTIONS, "--encoder", "--seed"],
    )
    rate.set_defaults(seed=None)  # an option that is left out stays as the study has it
    rate.add_argument("file", metavar="FILE")
    rate.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="RATINGS",
        help="the table of ratings, such as ratings.csv; name it again to go on with it",
    )

    names: dict[str, Any] = {"type": split_names, "metavar": "A,B,C"}
    end: dict[str, Any] = {"type": _whole(-1000, 1000), "metavar": "N"}
    ask = rate.add_argument_group("what to ask").add_argument
    ask("--labels", **names, help="what to rate; the six basic emotions by default")
    ask("--floor", **end, help="the scale's lowest score; 0 by default")
    ask("--ceiling", **end, help="its highest; 4 by default")
    ask("--scale", **names, help="the words for its two ends, or for each of its points")
    ask("--instructions", metavar="TEXT", help="shown with every text; or a .txt file of them")

    texts = rate.add_argument_group("which texts")
    texts.add_argument("-n", type=_whole(1, 10_000), help="texts in all; 200 by default")
    add_strata(texts)
    texts.add_argument(
        "--choose",
        choices=["random", "informative"],
        help="a random sample, which `compare` needs (the default), or what teaches a model most",
    )

    who = rate.add_argument_group("who rates, and where").add_argument
    who("--raters", **names, help="each gets a link of their own")
    who("--exclude", **names, help="leave their ratings out, and give their texts to the others")
    who(
        "--overlap",
        type=parse_as(float, Share),
        metavar="SHARE",
        help="of the texts, that every rater gets; 0.25 by default",
    )
    who("--host", default="127.0.0.1", help="the address to serve on; by default only this machine")
    who(
        "--port",
        type=_whole(1, 65535),
        metavar="N",
        help="by default a free one, and then the same",
    )
    who("--no-browser", action="store_true", help="only print the links")

    example = add_command(commands, "example", "write some files to try emodist on", "demo")
    example.add_argument("folder", type=Path, metavar="DIR")
