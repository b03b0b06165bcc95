"""From predictions on splits to result tables: means, spreads and paired differences.

Scores come as a table with a row for each name and split.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from emodist.evaluation.metrics import HIGHER_IS_BETTER, METRICS, mean_metrics, pearson
from emodist.evaluation.splits import Split


class Difference(NamedTuple):
    difference: float  # the mean over splits
    low: float  # the ends of its 95% interval
    high: float
    p_value: float  # two-sided


_COLUMNS = ["table", "name", "against", "label_percent", "metric", "mean", "std"]
_COLUMNS += [*Difference._fields, "splits_better", "splits"]


def score_splits(
    name: str, truth: np.ndarray, splits: Sequence[Split], predictions: Sequence[np.ndarray]
) -> pd.DataFrame:
    rows = [
        {"name": name, "split": number, "labelled": len(split.labelled), "tested": len(split.test)}
        | mean_metrics(truth[split.test], predicted)
        for number, (split, predicted) in enumerate(zip(splits, predictions, strict=True))
    ]
    return pd.DataFrame(rows, columns=["name", "split", "labelled", "tested", *METRICS])


def corrected_t_test(differences: np.ndarray, labelled: float, tested: float) -> Difference:
    """The corrected resampled t-test (Nadeau & Bengio 2003), on a difference for each split.

    Splits of one corpus overlap, so more of them do not shrink the variance below a share,
    `tested / labelled`, of one split's. One split gives no interval.
    """
    count, mean = len(differences), float(differences.mean())
    if count < 2:
        return Difference(mean, np.nan, np.nan, np.nan)
    error = float(differences.std(ddof=1)) * (1 / count + tested / labelled) ** 0.5
    if not error:
        return Difference(mean, mean, mean, float(mean == 0))
    margin = error * special.stdtrit(count - 1, 0.975)
    p_value = 2 * special.stdtr(count - 1, -abs(mean) / error)
    return Difference(mean, mean - margin, mean + margin, p_value)


def compare_splits(
    methods: pd.DataFrame, variants: Sequence[pd.DataFrame], main: str = "edl_meta"
) -> pd.DataFrame:
    """The paper's Tables 1, 3 and 4 and the controls, as far as there are scores for them."""
    scores = pd.concat([methods, *variants])

    def list_names(prefix: str) -> list[str]:
        return [name for name in scores["name"].unique() if name.startswith(prefix)]

    tables = {"methods": [(name, main) for name in methods["name"].unique()]}
    if variants:
        means, controls = list_names("mean_of_"), ["edl_cnn_tuned", "meta_with_labelled_tensor"]
        others = [name for name in list_names("meta_with_") if name not in controls]
        # The mean of K rows is noisier than the mean of all, so the fair match is K random rows.
        chance = "mean_of_random" if "mean_of_random" in means else "mean_of_tensor"
        tables |= {
            "neighbours": [(name, main) for name in [*others, main]],
            "ablation": [(name, main) for name in ["edl_cnn", "adapt_only", "meta_only", main]],
            "controls": [("edl_cnn_tuned", "edl_cnn"), ("adapt_only", "edl_cnn")]
            + [(name, main) for name in [*controls, *list_names("meta_order_")]],
            "neighbour_means": [(name, chance) for name in [*means, "mean"]],
        }
    return pd.concat(_compare(table, scores, pairs) for table, pairs in tables.items())


def compare_grid(scores: pd.DataFrame) -> pd.DataFrame:
    """Each setting against the one with the lowest KL."""
    best = str(scores.groupby("name")["kl"].mean().idxmin())
    return _compare("grid", scores, [(name, best) for name in scores["name"].unique()])


def compare_curve(scores: pd.DataFrame, methods: Sequence[str]) -> pd.DataFrame:
    """Each method against the first, at each percentage."""
    pairs = [(name, methods[0]) for name in methods]
    points = [_compare("curve", point, pairs) for _, point in scores.groupby("label_percent")]
    return pd.concat(points) if points else pd.DataFrame()


def _compare(table: str, scores: pd.DataFrame, pairs: Iterable[tuple[str, str]]) -> pd.DataFrame:
    """A row a pair and metric. A name against itself has a mean and no difference."""
    by_name = {name: rows.set_index("split") for name, rows in scores.groupby("name")}
    rows = []
    for name, against in pairs:
        if name not in by_name:
            continue
        results = by_name[name]
        for metric in METRICS:
            row = {"table": table, "name": name, "metric": metric, "splits": len(results)}
            row |= {"mean": results[metric].mean(), "std": results[metric].std()}
            if "label_percent" in results:
                row["label_percent"] = results["label_percent"].iloc[0]
            if against != name and against in by_name:
                gaps = (results[metric] - by_name[against][metric]).to_numpy()
                better = gaps > 0 if metric in HIGHER_IS_BETTER else gaps < 0
                test = corrected_t_test(gaps, results["labelled"].mean(), results["tested"].mean())
                row |= {"against": against, **test._asdict(), "splits_better": better.sum()}
            rows.append(row)
    return pd.DataFrame(rows, columns=_COLUMNS)


def summarise_curve(scores: pd.DataFrame, methods: Sequence[str]) -> pd.DataFrame:
    """Each metric's mean and its spread, the standard deviation over the splits."""
    points = scores.rename(columns={"name": "method"}).groupby(["method", "label_percent"])
    columns = {"labelled": ("labelled", "first")}
    for metric in METRICS:
        columns |= {metric: (metric, "mean"), f"{metric}_std": (metric, "std")}
    curve = points.agg(**columns).reset_index()
    return curve.sort_values("method", key=lambda x: x.map(list(methods).index), kind="stable")


def summarise_labels(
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
        for method, per_split in predictions.items()
        for split, predicted in zip(splits, per_split, strict=True)
    ]
    return pd.concat(rows).groupby(["method", "label"], sort=False).mean().reset_index()
