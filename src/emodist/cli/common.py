"""What the commands share. Results go to standard output, and all else to standard error."""

import sys
from argparse import Namespace
from typing import TYPE_CHECKING

from emodist.corpus.ratings import Ratings, read_ratings
from emodist.corpus.tables import read_table

if TYPE_CHECKING:
    from emodist.estimator import Estimator


def say(*lines: str) -> None:
    for line in lines:
        print(line, file=sys.stderr)


def ratings_of(options: Namespace) -> Ratings:
    tables = [read_table(file, options.encoding, options.text) for file in options.files]
    ratings = read_ratings(tables, options.text, options.labels, options.floor)
    say(*ratings.notes)
    return ratings


def saved_model(options: Namespace) -> "Estimator":
    """`--encoder` and `--vectors` then say where the model's own have moved to."""
    from emodist.storage import load

    moved = {x: place for x in ("encoder", "vectors") if (place := getattr(options, x, None))}
    return load(options.model, device=options.device, **moved)
