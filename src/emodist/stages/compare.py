"""Gather the results into the small files that git tracks: means, spreads, paired differences."""

import pandas as pd

from emodist.report.comparisons import compare_curve, compare_grid, compare_splits
from emodist.report.summaries import label_curve
from emodist.stages.artifacts import Artifacts
from emodist.stages.common import Params, run, writing


def main(params: Params, corpus: str) -> None:
    data, paper, listed = Artifacts(corpus), params["paper"], params["curve"]["methods"]
    methods, variants, grid = data.table("results/methods"), [], []
    if corpus in paper["corpora"]:
        parts = ["ablation", "order", *(f"neighbours/{kind}" for kind in paper["neighbours"])]
        variants = [data.table(f"results/{part}") for part in parts]
        grid = [compare_grid(data.table("results/grid"))]

    own_point = methods.assign(label_percent=params["normalise"]["labelled_percent"][corpus])
    curve = pd.concat([own_point, *(data.table(f"results/curve/{method}") for method in listed)])
    curve = curve[curve["name"].isin(listed)]

    comparisons = [compare_splits(methods, variants), *grid, compare_curve(curve, listed)]
    tables = {
        "comparisons": pd.concat(comparisons),
        "label_curve": label_curve(curve, listed),
        "emotions": data.table("results/emotions"),
    }
    for name, table in tables.items():
        with writing(data.metrics / f"{name}.csv") as partial:
            table.to_csv(partial, index=False, float_format="%.6g", lineterminator="\n")


if __name__ == "__main__":
    run(main)
