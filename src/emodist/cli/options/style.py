"""The options of `style` and its actions."""

from functools import partial
from pathlib import Path
from typing import Any

from emodist.cli.options.shared import (
    LAYOUT_OPTIONS,
    OPTIONS,
    OUTPUT,
    TABLE_OPTIONS,
    add_command,
    parse_as,
)
from emodist.settings import (
    PositiveCount,
    Weight,
)


def add_commands(commands: Any) -> None:
    summary = "separate emotion from content, and rewrite texts in another emotion"
    style = add_command(commands, "style", summary, "rewrite posts.csv --model style --to joy")
    command = partial(
        add_command, style.add_subparsers(dest="action", required=True, metavar="ACTION")
    )
    fit = command(
        "fit",
        "learn from labelled or rated sentences, or from what `emodist predict` wrote",
        "scored.csv -o style",
        *[*LAYOUT_OPTIONS, "--encoder", "--vectors", "--seed", "--device"],
    )
    fit.add_argument("files", nargs="+", metavar="FILE")
    fit.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")
    fit.add_argument(
        "--method", choices=["infill", "vae"], default="infill", help="vae: the thesis's GRU"
    )
    fit.add_argument(
        "--steps",
        type=parse_as(int, PositiveCount),
        metavar="N",
        help="by default, to suit the rows",
    )

    reading = [*TABLE_OPTIONS, "--encoder", "--device", "--raw"]
    example = "posts.csv --model style"
    rewrite = command(
        "rewrite", "say each text in another emotion", f"{example} --to joy", *reading
    )
    rewrite.add_argument(
        "--to", required=True, metavar="MIX", help="a label, or a mix: joy=0.7,surprise=0.3"
    )
    rewrite.add_argument(
        "--strength",
        type=parse_as(float, Weight),
        metavar="N",
        help="1 by default; more changes more words",
    )
    encode = command("encode", "give each text's style and content vectors", example, *reading)
    for each in rewrite, encode:
        each.add_argument("file", metavar="FILE", help="a table, lines of text, or - for stdin")
        each.add_argument("--model", **OPTIONS["--model"], required=True)
        each.add_argument("-o", "--output", **OUTPUT)
