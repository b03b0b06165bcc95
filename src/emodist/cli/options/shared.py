"""The options that several commands have."""

import argparse
import csv
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from emodist.errors import InputError
from emodist.settings import (
    SHAPES,
    Condition,
    DecimalMark,
    Device,
    Finite,
    HeaderRow,
    Quotes,
    Seed,
    Separator,
    check_setting,
)


def parse_as(
    convert: Callable[[str], Any], kind: Any, default: str | None = None
) -> Callable[[str], Any]:
    """An argparse type, for one of the types in `settings`."""

    def parse(text: str) -> Any:
        value: object = text
        with suppress(ValueError):
            value = convert(text)
        try:
            if value != default:  # argparse passes that here too, and checking imports pydantic
                check_setting("it", value, kind)
        except InputError as error:
            raise argparse.ArgumentTypeError(error) from error
        return value

    return parse


def split_names(text: str) -> list[str]:
    """A name with a comma in it stands in double quotes."""
    names = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True))
    return [name.strip() for name in names if name.strip()]


OPTIONS: dict[str, dict[str, Any]] = {
    "--model": {"type": Path, "metavar": "DIR", "help": "a folder that `fit` wrote"},
    "--encoder": {
        "metavar": "NAME",
        "help": "small (the default), large, multilingual, fast, a hub name or a folder",
    },
    "--vectors": {
        "metavar": "NAME",
        "help": "word vectors for edl_meta or vae; by default an encoder's",
    },
    "--seed": {"type": parse_as(int, Seed), "default": 0, "metavar": "N", "help": "0 by default"},
    "--device": {
        "type": parse_as(str, Device, default="auto"),
        "default": "auto",
        "help": "auto (CUDA when there is one), cpu, cuda or cuda:N",
    },
    "--raw": {"action": "store_true", "help": "no apostrophe before CSV cells like =1+1"},
}
TABLE_OPTIONS: dict[str, dict[str, Any]] = {
    "--text": {"metavar": "COL", "help": "the column of texts, or a path such as tweet.text"},
    "--where": {
        "type": parse_as(str, Condition),
        "action": "append",
        "metavar": "COL=VALUE",
        "help": "read only these rows; also COL!=VALUE; it may be repeated",
    },
    "--sheet": {"metavar": "NAME", "help": "a workbook's sheet, by name or number"},
    "--header": {
        "type": parse_as(int, HeaderRow),
        "metavar": "N|none",
        "help": "the row that is the header, or the last of several",
    },
    "--separator": {"type": parse_as(str, Separator), "metavar": "X", "help": ", ; | tab or none"},
    "--quotes": {
        "type": parse_as(str, Quotes),
        "metavar": "double|none",
        "help": "none: quotation marks are part of the texts",
    },
    "--encoding": {"metavar": "NAME", "help": "such as cp1252"},
}
_RATINGS_OPTIONS: dict[str, dict[str, Any]] = {
    "--labels": {
        "type": split_names,
        "metavar": "A,B,C",
        "help": "the columns of scores or of label names",
    },
    "--shape": {"choices": SHAPES, "help": "how those columns hold the ratings"},
    "--rater": {"metavar": "COL", "help": "the column that says who rated, or none"},
    "--floor": {
        "type": parse_as(float, Finite),
        "metavar": "N",
        "help": 'the score that means "not at all": 1 on a scale from 1 to 5',
    },
    "--ceiling": {"type": parse_as(float, Finite), "metavar": "N", "help": "the scale's top"},
    "--missing": {"type": split_names, "metavar": "99,-9", "help": "the codes for no answer"},
    "--scale": {
        "type": split_names,
        "metavar": "A,B,C",
        "help": "answers in words, from the lowest to the highest",
    },
    "--decimal": {
        "type": parse_as(str, DecimalMark),
        "metavar": "point|comma",
        "help": "the mark before decimals",
    },
}
LAYOUT_OPTIONS = TABLE_OPTIONS | _RATINGS_OPTIONS
OUTPUT: dict[str, Any] = {
    "type": Path,
    "metavar": "OUT",
    "help": ".csv, .tsv, .xlsx, .json, .jsonl or .parquet; CSV on standard output by default",
}


def add_command(
    commands: Any, name: str, summary: str, example: str, *options: str
) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=summary, description=summary)
    parser.epilog = f"example: {parser.prog} {example}"
    layout = parser.add_argument_group("how to read the file, where that is not clear")
    for option in options:
        group = layout if option in LAYOUT_OPTIONS else parser
        group.add_argument(option, **(OPTIONS | LAYOUT_OPTIONS)[option])
    return parser
