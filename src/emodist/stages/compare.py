"""Gather the results into the small files that git tracks: means, spreads, paired differences."""

import pandas as pd

from emodist.evaluation.comparisons import (
    compare_curve,
    compare_grid,
    compare_splits,
    summarise_curve,
)
from emodist.stages.artifacts import Artifacts
from emodist.stages.params import Params, run_stage


def main(params: Params, corpus: str) -> None:
    data, paper, listed = Artifacts(corpus), params.paper, params.curve.methods
    methods, variants, grid = data.load_table("results/methods"), [], []
    if corpus in paper.corpora:
        parts = ["ablation", "order", *(f"neighbours/{kind}" for kind in paper.neighbours)]
        variants = [data.load_table(f"results/{part}") for part in parts]
        grid = [compare_grid(data.load_table("results/grid"))]

    table_1_point = methods.assign(label_percent=params.normalise.labelled_percent[corpus])
    curve = pd.concat(
        [table_1_point, *(data.load_table(f"results/curve/{method}") for method in listed)]
    )
    curve = curve[curve["name"].isin(listed)]

    comparisons = [compare_splits(methods, variants), *grid, compare_curve(curve, listed)]
    tables = {
        "comparisons": pd.concat(comparisons),
        "label_curve": summarise_curve(curve, listed),
        "emotions": data.load_table("results/emotions"),
    }
    for name, table in tables.items():
        data.save_metrics_table(name, table, digits="%.6g")


if __name__ == "__main__":
    run_stage(main)
