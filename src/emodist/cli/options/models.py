"""The options of `fit`, `predict`, `evaluate`, `explain` and `init`."""

from functools import partial
from pathlib import Path
from typing import Any

from emodist.cli.options.shared import (
    LAYOUT_OPTIONS,
    OUTPUT,
    TABLE_OPTIONS,
    add_command,
    split_names,
)

_EMOTIONS: dict[str, Any] = {
    "dest": "emotions",  # not columns of the file
    "type": split_names,
    "metavar": "A,B,C",
    "help": "without a model: the emotions to score, such as worry,hope,pride",
}


def add_commands(commands: Any) -> None:
    command = partial(add_command, commands)

    training = [*LAYOUT_OPTIONS, "--encoder", "--vectors", "--seed", "--device"]
    fit = command("fit", "learn from rated texts", "ratings.xlsx more.csv -o model", *training)
    fit.add_argument("files", nargs="+", metavar="FILE")
    fit.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")
    fit.add_argument("--method", choices=["transfer", "edl_meta"], default="transfer")

    predict = command(
        "predict",
        "score texts; without a model, for the six basic emotions or your --labels",
        "posts.csv --model model -o scored.xlsx",
        *["--model", *TABLE_OPTIONS, "--encoder", "--vectors", "--device", "--raw"],
    )
    predict.add_argument(
        "file", metavar="FILE", help="a table, lines of text, a folder of tables, or - for stdin"
    )
    predict.add_argument("--labels", **_EMOTIONS)
    predict.add_argument("--scheduler", metavar="ADDRESS", help="of a Dask cluster to score on")
    predict.add_argument("-o", "--output", **OUTPUT)

    evaluate = command(
        "evaluate", "compare methods on rated texts", "ratings.xlsx --report report.html", *training
    )
    evaluate.add_argument("files", nargs="+", metavar="FILE")
    evaluate.add_argument("--report", type=Path, metavar="OUT.html", help="FILE.report.html here")
    evaluate.add_argument(
        "--methods",
        type=split_names,
        metavar="A,B",
        help="such as transfer,edl_meta; transfer by default, and always the mean predictor",
    )

    explain = command(
        "explain",
        "show which words lead to each text's prediction",
        "posts.csv --model model -o words.html",
        *["--model", *TABLE_OPTIONS, "--encoder", "--vectors", "--device", "--raw"],
    )
    explain.add_argument("file", metavar="FILE", help="a table, lines of text, or - for stdin")
    explain.add_argument("--labels", **_EMOTIONS)
    explain.add_argument(
        "--measure",
        choices=["share", "score"],
        help="each word's effect on a label's share (the default), or on its score",
    )
    page_or_table: dict[str, Any] = OUTPUT | {"help": f".html, {OUTPUT['help']}"}
    explain.add_argument("-o", "--output", **page_or_table)

    init = command(
        "init",
        "start a DVC study of your own corpus",
        "study --corpus ratings.xlsx",
        *[*LAYOUT_OPTIONS, "--encoder"],
    )
    init.add_argument("folder", type=Path, metavar="DIR")
    init.add_argument("--corpus", type=Path, required=True, metavar="FILE")
    init.set_defaults(vectors=None, device="auto", seed=0)
