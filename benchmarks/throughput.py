"""The whole `emodist predict` command: beside sentence-transformers, on more rows, on a cluster.

Arguments choose among `peer`, `presets`, `growth` and `cluster`.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import timed
from benchmarks.processes import EMODIST, Cost, comments, cost_of


def predict(title: str, texts: pd.Series, *options: str, suffix: str = ".csv") -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        file, table = Path(folder, f"in{suffix}"), texts.rename("text").reset_index()
        (table.to_csv if suffix == ".csv" else table.to_parquet)(file, index=False)
        cost = cost_of(*EMODIST, "predict", file, "-o", file.with_stem("out"), *options)
    rate = f"{len(texts):10,} rows{cost.seconds:7.1f} s{len(texts) / cost.seconds:8,.0f} a second"
    print(f"{title:28}{rate}{cost.gigabytes:6.2f} GB", flush=True)
    return cost


def distinct(texts: pd.Series, count: int) -> pd.Series:
    return pd.Series([f"{x} {n}" for n, x in enumerate(np.resize(texts.to_numpy(), count))])


def peer(texts: pd.Series) -> None:
    ours = predict("small", texts[:20_000]).seconds
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer("intfloat/e5-small-v2")
    theirs, _ = timed(lambda: model.encode([f"query: {x}" for x in texts[:20_000]]))
    print(f"SentenceTransformer.encode alone: {theirs:.1f} s, {theirs / ours:.2f} times as long")


def presets(texts: pd.Series) -> None:
    for preset, count in ("fast", 20_000), ("multilingual", 4000), ("large", 500):
        predict(preset, texts[:count], "--encoder", preset)


def growth(texts: pd.Series) -> None:
    for suffix in ".csv", ".parquet":
        for count in 100_000, 1_000_000:
            predict(f"fast, {suffix}", distinct(texts, count), "--encoder", "fast", suffix=suffix)


def cluster(texts: pd.Series) -> None:
    from distributed import LocalCluster

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as workers:
        for preset, some in ("small", texts[:8192]), ("fast", distinct(texts, 300_000)):
            options = "--encoder", preset, "--scheduler", workers.scheduler_address
            cost = predict(f"{preset}, two workers", some, *options, suffix=".parquet")
            print(f"  the client's own CPU time: {cost.cpu_seconds:.1f} s")


def main() -> None:
    texts, jobs = comments()["text"], {x.__name__: x for x in (peer, presets, growth, cluster)}
    for name in sys.argv[1:] or jobs:
        jobs[name](texts)


if __name__ == "__main__":
    main()
