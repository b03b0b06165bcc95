"""Which result is compared with which. Scores come as a row a name and split."""

from collections.abc import Iterable, Sequence

import pandas as pd

from emodist.evaluation.metrics import HIGHER_IS_BETTER, METRICS
from emodist.evaluation.paired import Difference, corrected_t_test

_COLUMNS = ["table", "name", "against", "label_percent", "metric", "mean", "std"]
_COLUMNS += [*Difference._fields, "splits_better", "splits"]


def compare_splits(
    methods: pd.DataFrame, variants: Sequence[pd.DataFrame], main: str = "edl_meta"
) -> pd.DataFrame:
    """The paper's Tables 1, 3 and 4 and the controls, as far as there are scores for them."""
    scores = pd.concat([methods, *variants])

    def named(prefix: str) -> list[str]:
        return [name for name in scores["name"].unique() if name.startswith(prefix)]

    tables = {"methods": [(name, main) for name in methods["name"].unique()]}
    if variants:
        means, controls = named("mean_of_"), ["edl_cnn_tuned", "meta_with_labelled_tensor"]
        others = [name for name in named("meta_with_") if name not in controls]
        # The mean of K rows is noisier than the mean of all, so the fair match is K random rows.
        chance = "mean_of_random" if "mean_of_random" in means else "mean_of_tensor"
        tables |= {
            "neighbours": [(name, main) for name in [*others, main]],
            "ablation": [(name, main) for name in ["edl_cnn", "adapt_only", "meta_only", main]],
            "controls": [("edl_cnn_tuned", "edl_cnn"), ("adapt_only", "edl_cnn")]
            + [(name, main) for name in [*controls, *named("meta_order_")]],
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
    named = {name: rows.set_index("split") for name, rows in scores.groupby("name")}
    rows = []
    for name, against in pairs:
        if name not in named:
            continue
        own = named[name]
        for metric in METRICS:
            row = {"table": table, "name": name, "metric": metric, "splits": len(own)}
            row |= {"mean": own[metric].mean(), "std": own[metric].std()}
            if "label_percent" in own:
                row["label_percent"] = own["label_percent"].iloc[0]
            if against != name and against in named:
                gaps = (own[metric] - named[against][metric]).to_numpy()
                better = gaps > 0 if metric in HIGHER_IS_BETTER else gaps < 0
                test = corrected_t_test(gaps, own["labelled"].mean(), own["tested"].mean())
                row |= {"against": against, **test._asdict(), "splits_better": better.sum()}
            rows.append(row)
    return pd.DataFrame(rows, columns=_COLUMNS)
