"""A stage's folders under data/ and metrics/, and the formats that stages exchange there."""

import json
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from emodist.corpus.repeats import group_near_duplicates
from emodist.evaluation.comparisons import score_splits
from emodist.evaluation.metrics import METRICS
from emodist.evaluation.splits import Split, make_splits
from emodist.files import atomic_write
from emodist.text.vectors import WordTable


class Artifacts:
    """`name` is a corpus, `prior`, or `style` and what is under it."""

    def __init__(self, name: str) -> None:
        self.folder, self.metrics = Path("data", name), Path("metrics", name)

    def write(self, name: str) -> AbstractContextManager[Path]:
        """A path for a file or folder, which gets its `name` once it is whole."""
        return atomic_write(self.folder / name)

    def save_text(self, name: str, text: str) -> None:
        with self.write(name) as partial:
            partial.write_text(text, "utf-8")

    def save_arrays(self, name: str, **arrays: Any) -> None:
        with self.write(f"{name}.npz") as partial, partial.open("wb") as file:
            np.savez(file, allow_pickle=False, **arrays)

    def load_arrays(self, name: str) -> dict[str, Any]:
        with np.load(self.folder / f"{name}.npz") as file:
            return dict(file)

    def save_table(self, name: str, table: pd.DataFrame) -> None:
        with self.write(f"{name}.parquet") as partial:
            table.to_parquet(partial)

    def load_table(self, name: str) -> pd.DataFrame:
        return pd.read_parquet(self.folder / f"{name}.parquet")

    def save_metrics(self, name: str, metrics: dict[Any, Any]) -> None:
        with atomic_write(self.metrics / f"{name}.json") as partial:
            partial.write_text(json.dumps(metrics, indent=2) + "\n")

    def save_metrics_table(self, name: str, table: pd.DataFrame, digits: str | None = None) -> None:
        with atomic_write(self.metrics / f"{name}.csv") as partial:
            table.to_csv(partial, index=False, float_format=digits, lineterminator="\n")

    def load_texts(self) -> pd.Series:
        return self.load_table("texts")["text"]

    def load_distributions(self) -> pd.DataFrame:
        """A column a label, indexed by the corpus's own ids."""
        return self.load_table("distributions")

    def save_splits(self, percent: float, seeds: Sequence[int], *, by_group: bool) -> list[Split]:
        """Of the saved texts. Unless `by_group`, near-duplicates may be on both sides of one."""
        groups = group_near_duplicates(self.load_texts())
        units = groups if by_group else np.arange(len(groups))
        splits = make_splits(len(groups), percent, seeds, units)
        columns = dict(zip(Split._fields, zip(*splits, strict=True), strict=True))
        self.save_arrays("splits", **columns, groups=groups, units=units)
        return splits

    def load_split_units(self) -> np.ndarray:
        """A number for each text. Any other split of the corpus must keep each number whole."""
        return self.load_arrays("splits")["units"]

    def load_splits(self) -> list[Split]:
        saved = self.load_arrays("splits")
        return list(map(Split, saved["seed"].tolist(), saved["labelled"], saved["test"]))

    def load_vectors(self) -> WordTable:
        saved = self.load_arrays("vectors")
        return WordTable.from_words(saved["words"].tolist(), saved["matrix"])

    def save_predictions(self, method: str, predictions: Sequence[np.ndarray]) -> None:
        """And their metrics. There is an array for each split, a row for each of its test rows."""
        truth, splits = self.load_distributions().add_prefix("p_"), self.load_splits()
        parts = {
            split.seed: pd.DataFrame(predicted, truth.index[split.test], truth.columns)
            for split, predicted in zip(splits, predictions, strict=True)
        }
        self.save_table(f"predictions/{method}", pd.concat(parts, names=["split"]).reset_index())
        means = self.score_predictions(method, splits, predictions)[list(METRICS)].mean()
        self.save_metrics(method, means.round(5).to_dict())

    def load_predictions(self, method: str) -> list[np.ndarray]:
        splits = self.load_table(f"predictions/{method}").groupby("split", sort=False)
        return [rows.drop(columns=["split", "id"]).to_numpy() for _, rows in splits]

    def score_predictions(
        self, name: str, splits: Sequence[Split], predictions: Sequence[np.ndarray]
    ) -> pd.DataFrame:
        """The format of everything in results/: a row for each split and test text."""
        truth, groups = self.load_distributions().to_numpy(), self.load_arrays("splits")["groups"]
        return score_splits(name, truth, groups, splits, predictions)

    def save_learners(self, name: str, learners: Sequence[dict[str, np.ndarray]]) -> None:
        self.save_arrays(name, **{part: [each[part] for each in learners] for part in learners[0]})

    def load_learners(self, name: str) -> list[dict[str, np.ndarray]]:
        """The arrays of a CNN for each split."""
        saved = self.load_arrays(name)
        return [dict(zip(saved, each, strict=True)) for each in zip(*saved.values(), strict=True)]
