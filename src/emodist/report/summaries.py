"""Means over the splits: for each point of the label curve, and for each label."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from emodist.evaluation.metrics import METRICS, pearson
from emodist.evaluation.splits import Split


def label_curve(scores: pd.DataFrame, methods: Sequence[str]) -> pd.DataFrame:
    """Each metric's mean and its spread, the standard deviation over the splits."""
    points = scores.rename(columns={"name": "method"}).groupby(["method", "label_percent"])
    columns = {"labelled": ("labelled", "first")}
    for metric in METRICS:
        columns |= {metric: (metric, "mean"), f"{metric}_std": (metric, "std")}
    curve = points.agg(**columns).reset_index()
    return curve.sort_values("method", key=lambda x: x.map(list(methods).index), kind="stable")


def by_label(
    truth: pd.DataFrame,
    ratings: pd.DataFrame,
    splits: Sequence[Split],
    predictions: Mapping[str, Sequence[np.ndarray]],
) -> pd.DataFrame:
    """How each method's share of each label follows the true share, and the rating behind it."""
    shares, rated = truth.to_numpy(), ratings.reindex(columns=truth.columns).to_numpy(float)
    rows = [
        pd.DataFrame(
            {
                "method": method,
                "label": truth.columns,
                "absolute_error": np.abs(predicted - shares[split.test]).mean(axis=0),
                "pearson": pearson(predicted, shares[split.test]),
                "pearson_with_rating": pearson(predicted, rated[split.test]),
            }
        )
        for method, found in predictions.items()
        for split, predicted in zip(splits, found, strict=True)
    ]
    return pd.concat(rows).groupby(["method", "label"], sort=False).mean().reset_index()
