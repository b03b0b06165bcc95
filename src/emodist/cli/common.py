"""What the commands share. Results go to standard output, and all else to standard error."""

import sys
from argparse import Namespace

from emodist.corpus.ratings import Ratings, read_ratings
from emodist.corpus.reading import read_table


def say(*lines: str) -> None:
    for line in lines:
        print(line, file=sys.stderr)


def ratings_of(options: Namespace) -> Ratings:
    tables = [read_table(file, options.encoding, options.text) for file in options.files]
    ratings = read_ratings(tables, options.text, options.labels, options.floor)
    say(*ratings.notes)
    return ratings


def model_settings(options: Namespace) -> dict[str, str]:
    """With `--model`, `--encoder` and `--vectors` say where the model's own have moved to."""
    names = "device", "encoder", "vectors"
    return {name: value for name in names if (value := getattr(options, name, None))}
