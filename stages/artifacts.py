"""A corpus's folder under data/, and the formats that the stages exchange there."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from emodist.evaluation.splits import Split
from stages.common import writing


class Artifacts:
    def __init__(self, corpus: str) -> None:
        self.folder = Path("data", corpus)

    def save_arrays(self, name: str, **arrays: Any) -> None:
        with writing(self.folder / f"{name}.npz") as partial, partial.open("wb") as file:
            np.savez(file, allow_pickle=False, **arrays)

    def arrays(self, name: str) -> dict[str, Any]:
        with np.load(self.folder / f"{name}.npz") as file:
            return dict(file)

    def save_table(self, name: str, table: pd.DataFrame) -> None:
        with writing(self.folder / f"{name}.parquet") as partial:
            table.to_parquet(partial)

    def table(self, name: str) -> pd.DataFrame:
        return pd.read_parquet(self.folder / f"{name}.parquet")

    def texts(self) -> pd.Series:
        return self.table("texts")["text"]

    def distributions(self) -> pd.DataFrame:
        """A column a label, indexed by the corpus's own ids."""
        return self.table("distributions")

    def splits(self) -> list[Split]:
        saved = self.arrays("splits")
        return list(map(Split, saved["seed"].tolist(), saved["labelled"], saved["test"]))

    def save_predictions(self, method: str, predictions: Sequence[np.ndarray]) -> None:
        """`predictions` has an array for each split, a row for each of its test rows."""
        truth = self.distributions().add_prefix("p_")
        parts = {
            split.seed: pd.DataFrame(predicted, truth.index[split.test], truth.columns)
            for split, predicted in zip(self.splits(), predictions, strict=True)
        }
        self.save_table(f"predictions/{method}", pd.concat(parts, names=["split"]).reset_index())
