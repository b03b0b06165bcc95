"""Predictions as records, and as the columns that `predict` and `predict_frame` add to a table."""

from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    import pandas as pd


def make_records(count: int, shares: int, scores: int) -> np.ndarray:
    """For so many texts, none yet scored. A model without a mix, or scores, has 0 of them."""
    fields: list[Any] = [("mix", float, (shares,)), ("intensity", float), ("uncertainty", float)]
    fields += [("scores", float, (scores,)), ("language", "U2"), ("scored", bool)]
    records = np.zeros(count, np.dtype(fields, align=True))
    records["scores"] = np.nan
    return records


def tabulate_predictions(
    labels: list[str], records: np.ndarray, index: "pd.Index | None", neutral_below: float
) -> "pd.DataFrame":
    """A text that is not scored has its language, and is otherwise empty."""
    import pandas as pd  # not at the top: the numerical core imports without it

    def tidy(field: str) -> np.ndarray:
        return np.where(records["scored"], records[field].round(8).T, np.nan)

    columns: dict[str, np.ndarray] = {}
    if records["mix"].shape[1]:
        intensity, names = tidy("intensity"), np.array([*labels, "none"], object)
        strongest = np.where(intensity < neutral_below, -1, records["mix"].argmax(axis=1))
        columns |= {f"p_{label}": x for label, x in zip(labels, tidy("mix"), strict=True)}
        columns["dominant"] = np.where(records["scored"], names[strongest], None)
        columns |= {"intensity": intensity, "uncertainty": tidy("uncertainty")}
    if records["scores"].shape[1]:
        columns |= {f"score_{label}": x for label, x in zip(labels, tidy("scores"), strict=True)}
    columns["language"] = np.where(records["language"] != "", records["language"], None)
    return pd.DataFrame(columns, index)
