"""A method's metrics on each split: what every comparison starts from."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from emodist.evaluation.metrics import METRICS, mean_metrics
from emodist.evaluation.splits import Split


def split_scores(
    name: str, truth: np.ndarray, splits: Sequence[Split], predictions: Sequence[np.ndarray]
) -> pd.DataFrame:
    rows = [
        {"name": name, "split": number, "labelled": len(split.labelled), "tested": len(split.test)}
        | mean_metrics(truth[split.test], predicted)
        for number, (split, predicted) in enumerate(zip(splits, predictions, strict=True))
    ]
    return pd.DataFrame(rows, columns=["name", "split", "labelled", "tested", *METRICS])
