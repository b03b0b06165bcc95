"""The paper's Table 4, and the mean of the tensor's neighbours. Nothing is trained again."""

import pandas as pd

from emodist.stages.adapt import adapt_learners
from emodist.stages.artifacts import Artifacts
from emodist.stages.params import Params, run_stage


def main(params: Params, corpus: str) -> None:
    data = Artifacts(corpus)
    truth, splits = data.load_distributions().to_numpy(), data.load_splits()
    neighbours = zip(splits, data.load_arrays("neighbours")["neighbours"], strict=True)
    variants = {
        "adapt_only": adapt_learners(params, data, "cnn_learners"),
        "meta_only": adapt_learners(params, data, "meta_learners", epochs=0),
        "mean_of_tensor": [truth[split.labelled[rows]].mean(axis=1) for split, rows in neighbours],
    }
    scores = [
        data.score_predictions(name, splits, predictions) for name, predictions in variants.items()
    ]
    data.save_table("results/ablation", pd.concat(scores))


if __name__ == "__main__":
    run_stage(main)
