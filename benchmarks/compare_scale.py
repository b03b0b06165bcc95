"""Time and peak memory of `suggest --random` and `compare` as the file grows, beside `predict`."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import format_seconds, record
from benchmarks.corpora import REACTIONS, read_ratings
from benchmarks.processes import EMODIST, cost_of

SIZES = 100_000, 1_000_000
STRATA = "--by outlet --time date --every year"
COMMANDS = {
    "`suggest --random`": f"suggest posts.csv --random {STRATA} -n 200 -o drawn.csv",
    "`predict`": "predict posts.csv --model model -o scored.csv",
    "`compare`": f"compare posts.csv {STRATA} --rated rated.csv --encoder fast",
    "`compare`, scored file": f"compare scored.csv {STRATA} --rated rated.csv --encoder fast",
}


def measure(size, folder):
    """Real posts, each with a number that makes it a new text."""
    posts = read_ratings("bbcnews").sample(size, replace=True, random_state=0)
    posts.index = posts.index.str[:100] + [f" {number}" for number in range(size)]
    dates = pd.date_range("2020-01-01", "2021-12-31", periods=size).round("s")
    pile = {"text": posts.index, "outlet": np.resize(["A", "B"], size), "date": dates}
    pd.DataFrame(pile).to_csv(folder / "posts.csv", index=False)
    for title, command in COMMANDS.items():
        labels = ["--labels", ",".join(REACTIONS)] * ("suggest" in command)
        cost = cost_of(*EMODIST, *command.split(), *labels, folder=folder)
        yield title, f"{size:,}", format_seconds(cost.seconds), f"{cost.gigabytes:.2f} GB"
        if labels:
            drawn = pd.read_csv(folder / "drawn.csv").drop(columns=REACTIONS)
            drawn.join(posts, on="text").to_csv(folder / "rated.csv", index=False)
            cost_of(*EMODIST, *"fit rated.csv -o model --encoder fast".split(), folder=folder)


def measure_all():
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            yield from measure(size, Path(folder))


if __name__ == "__main__":
    record("compare_scale", ["Command", "Rows", "Time", "Peak memory"], measure_all())
