"""The whole `emodist predict` command: its start-up, its rates, and on a cluster.

Arguments choose among `start`, `rates` and `cluster`. `rates` needs the `peers` extra.
"""

import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import format_seconds, record, timed
from benchmarks.processes import EMODIST, Cost, comments, cost_of
from emodist.text.encoding import load_tokenizer
from emodist.transfer.prior import read_preset


def predict(texts: pd.Series, preset: str, form: str, *options: str) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        file, table = Path(folder, f"in.{form.lower()}"), texts.rename("text").reset_index()
        (table.to_csv if form == "CSV" else table.to_parquet)(file, index=False)
        output = "-o", file.with_stem("out")
        return cost_of(*EMODIST, "predict", file, *output, "--encoder", preset, *options)


def make_distinct(texts: pd.Series, count: int) -> pd.Series:
    """Past the comments' own number, each gets a number at its end."""
    if count <= len(texts):
        return texts[:count]
    return pd.Series([f"{x} {n}" for n, x in enumerate(np.resize(texts.to_numpy(), count))])


def time_start(texts: pd.Series) -> Iterator[list[str]]:
    imports = "import pandas, onnxruntime, tokenizers"
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    pairs = [
        (cost_of(sys.executable, "-c", imports).seconds, predict(texts[:1], "small", "CSV").seconds)
        for _ in range(7)
    ]
    least, ours = np.median(pairs, axis=0)
    yield [f"`{imports}`", format_seconds(least), "1"]
    yield ["`emodist predict`, one row", format_seconds(ours), f"{ours / least:.1f}"]


def time_rates(texts: pd.Series) -> Iterator[list[str]]:
    from model2vec import StaticModel

    def describe(count: int, seconds: float) -> list[str]:
        return [f"{count:,}", format_seconds(seconds), f"{count / seconds:,.0f}"]

    jobs = [("small", "CSV", 20_000), ("multilingual", "CSV", 4000), ("large", "CSV", 400)]
    jobs += [("fast", form, 1_000_000) for form in ("CSV", "Parquet")]
    for preset, form, count in jobs:
        predict(texts[:1], preset, form)  # which fills the user's cache
        cost = predict(many := make_distinct(texts, count), preset, form)
        yield [f"`{preset}`", form, *describe(count, cost.seconds), f"{cost.gigabytes:.2f} GB"]

    prior, last = read_preset("fast"), many.tolist()
    tokenizer = load_tokenizer(prior.metadata["encoder"], prior.metadata["revision"])
    model = StaticModel(prior.arrays["tokens/vectors"].astype(np.float32), tokenizer)
    seconds, _ = timed(lambda: model.encode(last))
    yield ["model2vec's `encode` alone", "in memory", *describe(len(last), seconds), ""]


def time_cluster(texts: pd.Series) -> Iterator[list[str]]:
    from distributed import LocalCluster

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as workers:
        for preset, count in ("small", 8192), ("fast", 300_000):
            scheduler = "--scheduler", workers.scheduler_address
            cost = predict(make_distinct(texts, count), preset, "Parquet", *scheduler)
            rate = count / cost.seconds / 2
            measured = f"{count:,} rows in {format_seconds(cost.seconds)}"
            own = format_seconds(cost.cpu_seconds)
            yield [f"`{preset}`", measured, own, f"{rate:,.0f}", f"{1e8 / rate / 3600:,.1f}"]


def main() -> None:
    tables = {
        "start": (time_start, "|Time|Times as long"),
        "rates": (time_rates, "Encoder|Format|Rows|Time|Rows a second|Peak memory"),
        "cluster": (
            time_cluster,
            "Encoder|Measured|The command's CPU time|Rows a second, a core|Core-hours",
        ),
    }
    for name in sys.argv[1:] or tables:
        measure, header = tables[name]
        record(name, header.split("|"), measure(comments()["text"]))


if __name__ == "__main__":
    main()
