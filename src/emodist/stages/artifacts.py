"""A corpus's folders under data/ and metrics/, and the formats that the stages exchange there."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from emodist.evaluation.metrics import METRICS
from emodist.evaluation.scores import split_scores
from emodist.evaluation.splits import Split
from emodist.stages.common import writing


class Artifacts:
    def __init__(self, corpus: str) -> None:
        self.folder, self.metrics = Path("data", corpus), Path("metrics", corpus)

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
        means = self.scores(method, self.splits(), predictions)[list(METRICS)].mean()
        with writing(self.metrics / f"{method}.json") as partial:
            partial.write_text(json.dumps(means.round(5).to_dict(), indent=2) + "\n")

    def predictions(self, method: str) -> list[np.ndarray]:
        splits = self.table(f"predictions/{method}").groupby("split", sort=False)
        return [rows.drop(columns=["split", "id"]).to_numpy() for _, rows in splits]

    def scores(
        self, name: str, splits: Sequence[Split], predictions: Sequence[np.ndarray]
    ) -> pd.DataFrame:
        """The format of everything in results/: a row a split, with its sizes and its metrics."""
        return split_scores(name, self.distributions().to_numpy(), splits, predictions)

    def save_learners(self, name: str, learners: Sequence[dict[str, np.ndarray]]) -> None:
        self.save_arrays(name, **{part: [each[part] for each in learners] for part in learners[0]})

    def learners(self, name: str) -> list[dict[str, np.ndarray]]:
        """The arrays of a CNN for each split."""
        saved = self.arrays(name)
        return [dict(zip(saved, each, strict=True)) for each in zip(*saved.values(), strict=True)]
