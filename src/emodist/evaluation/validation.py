"""Cross-validated predictions beside the mean predictor's: has the model learned anything?"""

from typing import Any

import numpy as np

from emodist.evaluation.metrics import mean_metrics, row_metrics


def against_mean(truth: np.ndarray, predicted: np.ndarray, folds: np.ndarray) -> dict[str, Any]:
    """The metrics of the `model` and the `mean`, over so many `rows`, and if it `beats_mean`."""
    others = np.arange(folds.max() + 1)[:, None] != folds
    sums, counts = (others @ truth)[folds], others.sum(axis=1)[folds, None]
    # A label that a fold has never seen would make the plain mean too easy to beat.
    means = [(sums + extra / truth.shape[1]) / (counts + extra) for extra in (0, 1, 5)]
    mean = min(means, key=lambda x: mean_metrics(truth, x)["kl"])
    gains = row_metrics(truth, mean)["kl"] - row_metrics(truth, predicted)["kl"]
    return {
        "model": mean_metrics(truth, predicted),
        "mean": mean_metrics(truth, mean),
        "rows": len(truth),
        "beats_mean": bool(gains.mean() > 1.645 * gains.std(ddof=1) / len(gains) ** 0.5 > 0),
    }
