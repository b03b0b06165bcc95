"""Where the style study keeps things. `model` is `default`, `gru` or `ablations/NAME`."""

from pathlib import Path

import pandas as pd

METRICS = Path("metrics/style")


def folder(corpus: str) -> Path:
    return Path("data/style") / corpus


def read_rows(corpus: str) -> pd.DataFrame:
    return pd.read_parquet(folder(corpus) / "rows.parquet")


def results(corpus: str, model: str) -> dict[str, Path]:
    """The default's have the plain names."""
    own = "" if model == "default" else f"_{model}"
    return {
        "metrics": METRICS / f"{corpus}{own}.json",
        "rewrites": folder(corpus) / f"rewrites{own}.parquet",
        "codes": folder(corpus) / f"codes{own}.npz",
        "history": folder(corpus) / f"history{own}.parquet",
    }
