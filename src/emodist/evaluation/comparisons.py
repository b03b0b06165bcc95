"""From predictions on splits to result tables: means, spreads and paired differences.

Scores come as a table with a row for each name, split and test text.
"""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from emodist.evaluation.intervals import Difference, estimate_difference
from emodist.evaluation.metrics import HIGHER_IS_BETTER, METRICS, pearson, row_metrics
from emodist.evaluation.splits import Split

_COLUMNS = ["table", "name", "against", "label_percent", "metric", "mean", "std"]
_COLUMNS += [*Difference._fields, "splits_better", "splits"]


def score_splits(
    name: str,
    truth: np.ndarray,
    groups: np.ndarray,
    splits: Sequence[Split],
    predictions: Sequence[np.ndarray],
) -> pd.DataFrame:
    """Each prediction's metrics, with the text's `row` and its `group` of near-duplicates."""
    parts = [
        pd.DataFrame(
            {"name": name, "split": number, "labelled": len(labelled), "row": test}
            | {"group": groups[test], **row_metrics(truth[test], predicted)}
        )
        for number, ((_, labelled, test), predicted) in enumerate(
            zip(splits, predictions, strict=True)
        )
    ]
    columns = ["name", "split", "labelled", "row", "group", *METRICS]
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=columns)


def compare_scores(scores: pd.DataFrame, against: pd.DataFrame, metric: str) -> Difference:
    """The first less the second, paired by split and text."""
    pairs = scores.merge(against, on=["split", "row", "group"], validate="one_to_one")
    gaps = pairs[f"{metric}_x"] - pairs[f"{metric}_y"]
    return estimate_difference(*(x.to_numpy() for x in (gaps, pairs["group"], pairs["split"])))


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
    by_name = dict(list(scores.groupby("name")))
    by_split = scores.groupby(["name", "split"])[list(METRICS)].mean()
    rows = []
    for name, against in pairs:
        if name not in by_name:
            continue
        results = by_name[name]
        for metric in METRICS:
            means = by_split[metric][name]
            row = {"table": table, "name": name, "metric": metric, "splits": len(means)}
            row |= {"mean": results[metric].mean(), "std": means.std()}
            if "label_percent" in results:
                row["label_percent"] = results["label_percent"].iloc[0]
            if against != name and against in by_name:
                gaps = means - by_split[metric][against]
                better = gaps > 0 if metric in HIGHER_IS_BETTER else gaps < 0
                difference = compare_scores(results, by_name[against], metric)
                row |= {"against": against, **difference._asdict(), "splits_better": better.sum()}
            rows.append(row)
    return pd.DataFrame(rows, columns=_COLUMNS)


def summarise_curve(scores: pd.DataFrame, methods: Sequence[str]) -> pd.DataFrame:
    """Each metric's mean and its spread, the standard deviation over the splits."""
    scores, keys = scores.rename(columns={"name": "method"}), ["method", "label_percent"]
    points, by_split = scores.groupby(keys), scores.groupby([*keys, "split"])
    columns = {"labelled": points["labelled"].max()}
    for metric in METRICS:
        columns[metric] = points[metric].mean()
        columns[f"{metric}_std"] = by_split[metric].mean().groupby(keys).std()
    curve = pd.DataFrame(columns).reset_index()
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
