"""The paper's Table 1: every method's metrics on each split, overall and for each emotion."""

import pandas as pd

from emodist.evaluation.comparisons import summarise_labels
from emodist.stages.artifacts import Artifacts
from emodist.stages.params import Params, run_stage


def main(params: Params, corpus: str) -> None:
    data, paper = Artifacts(corpus), params.paper
    extra = paper.baselines if corpus in paper.corpora else []
    methods = [*params.baselines, *extra, "edl_cnn", "edl_meta"]
    splits, predictions = (
        data.load_splits(),
        {method: data.load_predictions(method) for method in methods},
    )
    scores = [
        data.score_predictions(method, splits, predicted)
        for method, predicted in predictions.items()
    ]
    data.save_table("results/methods", pd.concat(scores, ignore_index=True))
    labels = summarise_labels(
        data.load_distributions(), data.load_table("ratings"), splits, predictions
    )
    data.save_table("results/emotions", labels)


if __name__ == "__main__":
    run_stage(main)
