"""The options. Nothing heavy is imported until a command runs, so that help is instant."""

import argparse
import csv
import os
import sys
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

from emodist.errors import InputError
from emodist.settings import (
    SHAPES,
    Condition,
    DecimalMark,
    Device,
    Finite,
    HeaderRow,
    PositiveCount,
    Quotes,
    Seed,
    Separator,
    Weight,
    check_setting,
    whole_number,
)


def _parse_as(convert: Callable[[str], Any], kind: Any) -> Callable[[str], Any]:
    """An argparse type, for one of the types in `settings`."""

    def parse(text: str) -> Any:
        value: object = text
        with suppress(ValueError):
            value = convert(text)
        try:
            check_setting("it", value, kind)
        except InputError as error:
            raise argparse.ArgumentTypeError(error) from error
        return value

    return parse


def _split_names(text: str) -> list[str]:
    """A name with a comma in it stands in double quotes."""
    names = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True))
    return [name.strip() for name in names if name.strip()]


_OPTIONS: dict[str, dict[str, Any]] = {
    "--model": {"type": Path, "metavar": "DIR", "help": "a folder that `fit` wrote"},
    "--encoder": {
        "metavar": "NAME",
        "help": "small (the default), large, multilingual, fast, a hub name or a folder",
    },
    "--vectors": {
        "metavar": "NAME",
        "help": "word vectors for edl_meta or vae; by default an encoder's",
    },
    "--seed": {"type": _parse_as(int, Seed), "default": 0, "metavar": "N", "help": "0 by default"},
    "--device": {
        "type": _parse_as(str, Device),
        "default": "auto",
        "help": "auto (CUDA when there is one), cpu, cuda or cuda:N",
    },
    "--raw": {"action": "store_true", "help": "no apostrophe before CSV cells like =1+1"},
}
_TABLE_OPTIONS: dict[str, dict[str, Any]] = {
    "--text": {"metavar": "COL", "help": "the column of texts, or a path such as tweet.text"},
    "--where": {
        "type": _parse_as(str, Condition),
        "action": "append",
        "metavar": "COL=VALUE",
        "help": "read only these rows; also COL!=VALUE; it may be repeated",
    },
    "--sheet": {"metavar": "NAME", "help": "a workbook's sheet, by name or number"},
    "--header": {
        "type": _parse_as(int, HeaderRow),
        "metavar": "N|none",
        "help": "the row that is the header, or the last of several",
    },
    "--separator": {"type": _parse_as(str, Separator), "metavar": "X", "help": ", ; | tab or none"},
    "--quotes": {
        "type": _parse_as(str, Quotes),
        "metavar": "double|none",
        "help": "none: quotation marks are part of the texts",
    },
    "--encoding": {"metavar": "NAME", "help": "such as cp1252"},
}
_RATINGS_OPTIONS: dict[str, dict[str, Any]] = {
    "--labels": {
        "type": _split_names,
        "metavar": "A,B,C",
        "help": "the columns of scores or of label names",
    },
    "--shape": {"choices": SHAPES, "help": "how those columns hold the ratings"},
    "--rater": {"metavar": "COL", "help": "the column that says who rated, or none"},
    "--floor": {
        "type": _parse_as(float, Finite),
        "metavar": "N",
        "help": 'the score that means "not at all": 1 on a scale from 1 to 5',
    },
    "--ceiling": {"type": _parse_as(float, Finite), "metavar": "N", "help": "the scale's top"},
    "--missing": {"type": _split_names, "metavar": "99,-9", "help": "the codes for no answer"},
    "--scale": {
        "type": _split_names,
        "metavar": "A,B,C",
        "help": "answers in words, from the lowest to the highest",
    },
    "--decimal": {
        "type": _parse_as(str, DecimalMark),
        "metavar": "point|comma",
        "help": "the mark before decimals",
    },
}
_LAYOUT_OPTIONS = _TABLE_OPTIONS | _RATINGS_OPTIONS
_OUTPUT: dict[str, Any] = {
    "type": Path,
    "metavar": "OUT",
    "help": ".csv, .tsv, .xlsx, .json, .jsonl or .parquet; CSV on standard output by default",
}


def _add_command(
    commands: Any, name: str, summary: str, example: str, *options: str
) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=summary, description=summary)
    parser.epilog = f"example: {parser.prog} {example}"
    layout = parser.add_argument_group("how to read the file, where that is not clear")
    for option in options:
        group = layout if option in _LAYOUT_OPTIONS else parser
        group.add_argument(option, **(_OPTIONS | _LAYOUT_OPTIONS)[option])
    return parser


def _add_style(style: argparse.ArgumentParser) -> None:
    command = partial(
        _add_command, style.add_subparsers(dest="action", required=True, metavar="ACTION")
    )
    fit = command(
        "fit",
        "learn from labelled or rated sentences, or from what `emodist predict` wrote",
        "scored.csv -o style",
        *[*_LAYOUT_OPTIONS, "--encoder", "--vectors", "--seed", "--device"],
    )
    fit.add_argument("files", nargs="+", metavar="FILE")
    fit.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")
    fit.add_argument(
        "--method", choices=["infill", "vae"], default="infill", help="vae: the thesis's GRU"
    )
    fit.add_argument(
        "--steps",
        type=_parse_as(int, PositiveCount),
        metavar="N",
        help="by default, to suit the rows",
    )

    reading = [*_TABLE_OPTIONS, "--encoder", "--device", "--raw"]
    example = "posts.csv --model style"
    rewrite = command(
        "rewrite", "say each text in another emotion", f"{example} --to joy", *reading
    )
    rewrite.add_argument(
        "--to", required=True, metavar="MIX", help="a label, or a mix: joy=0.7,surprise=0.3"
    )
    rewrite.add_argument(
        "--strength",
        type=_parse_as(float, Weight),
        metavar="N",
        help="1 by default; more changes more words",
    )
    encode = command("encode", "give each text's style and content vectors", example, *reading)
    for each in rewrite, encode:
        each.add_argument("file", metavar="FILE", help="a table, lines of text, or - for stdin")
        each.add_argument("--model", **_OPTIONS["--model"], required=True)
        each.add_argument("-o", "--output", **_OUTPUT)


def make_parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="emodist",
        description="Predict the mix of emotions in a text from a few dozen labelled examples.",
        epilog="example: emodist fit ratings.xlsx -o model",
    )
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    command = partial(_add_command, commands)

    training = [*_LAYOUT_OPTIONS, "--encoder", "--vectors", "--seed", "--device"]
    fit = command("fit", "learn from rated texts", "ratings.xlsx more.csv -o model", *training)
    fit.add_argument("files", nargs="+", metavar="FILE")
    fit.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")
    fit.add_argument("--method", choices=["transfer", "edl_meta"], default="transfer")

    predict = command(
        "predict",
        "score texts; without a model, for the six basic emotions",
        "posts.csv --model model -o scored.xlsx",
        *["--model", *_TABLE_OPTIONS, "--encoder", "--vectors", "--device", "--raw"],
    )
    predict.add_argument(
        "file", metavar="FILE", help="a table, lines of text, a folder of tables, or - for stdin"
    )
    predict.add_argument(
        "--labels",
        dest="emotions",  # not columns of the file
        type=_split_names,
        metavar="A,B,C",
        help="without a model: the emotions to score, such as worry,hope,pride",
    )
    predict.add_argument("--scheduler", metavar="ADDRESS", help="of a Dask cluster to score on")
    predict.add_argument("-o", "--output", **_OUTPUT)

    evaluate = command(
        "evaluate", "compare methods on rated texts", "ratings.xlsx --report report.html", *training
    )
    evaluate.add_argument("files", nargs="+", metavar="FILE")
    evaluate.add_argument("--report", type=Path, metavar="OUT.html", help="FILE.report.html here")
    evaluate.add_argument(
        "--methods",
        type=_split_names,
        metavar="A,B",
        help="transfer,edl_meta by default; the mean predictor is always added",
    )

    suggest = command(
        "suggest",
        "pick the rows most worth rating next, as a sheet to fill in",
        "posts.csv --model model -n 20 -o next.xlsx",
        *["--model", *_LAYOUT_OPTIONS, "--encoder", "--seed", "--device", "--raw"],
    )
    suggest.add_argument("file", metavar="FILE")
    count = _parse_as(int, Annotated[int, whole_number(1, 1000)])
    suggest.add_argument("-n", type=count, default=20, help="20 by default")
    suggest.add_argument("-o", "--output", **_OUTPUT)

    explain = command(
        "explain",
        "show which words lead to each text's prediction",
        "posts.csv --model model -o words.html",
        *["--model", *_TABLE_OPTIONS, "--encoder", "--vectors", "--device", "--raw"],
    )
    explain.add_argument("file", metavar="FILE", help="a table, lines of text, or - for stdin")
    explain.add_argument("-o", "--output", **_OUTPUT | {"help": f".html, {_OUTPUT['help']}"})

    init = command(
        "init",
        "start a DVC study of your own corpus",
        "study --corpus ratings.xlsx",
        *[*_LAYOUT_OPTIONS, "--encoder"],
    )
    init.add_argument("folder", type=Path, metavar="DIR")
    init.add_argument("--corpus", type=Path, required=True, metavar="FILE")
    init.set_defaults(vectors=None, device="auto", seed=0)

    summary = "separate emotion from content, and rewrite texts in another emotion"
    _add_style(command("style", summary, "rewrite posts.csv --model style --to joy"))
    return top


def _attach_codes(arguments: Sequence[str]) -> list[str]:
    """argparse would take the codes of `--missing -9,99` for an option."""
    attached: list[str] = []
    for argument in arguments:
        if attached[-1:] == ["--missing"] and not argument.startswith("--"):
            attached[-1] += f"={argument}"
        else:
            attached.append(argument)
    return attached


def main(arguments: Sequence[str] | None = None) -> None:
    options = make_parser().parse_args(
        _attach_codes(sys.argv[1:] if arguments is None else arguments)
    )
    sys.stdout.reconfigure(encoding="utf-8", newline="")  # type: ignore[union-attr]
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda text, *_, **__: print(f"warning: {text}", file=sys.stderr)
            import_module(f"emodist.cli.{options.command}").run(options)
        sys.stdout.flush()
    except OSError as error:
        try:
            sys.stdout.flush()
        except OSError:  # it would fail again at exit; Python's docs advise this
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):  # as from `| head`
            sys.exit(141)
        sys.exit(
            f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}"
        )
    except (InputError, UnicodeError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
