"""The paper's Table 4, and the mean of the tensor's neighbours. Nothing is trained again."""

import pandas as pd

from emodist.stages.adapt import adapted
from emodist.stages.artifacts import Artifacts
from emodist.stages.common import Params, run


def main(params: Params, corpus: str) -> None:
    data = Artifacts(corpus)
    truth, splits = data.distributions().to_numpy(), data.splits()
    neighbours = zip(splits, data.arrays("neighbours")["neighbours"], strict=True)
    found = {
        "adapt_only": adapted(params, data, "cnn_learners"),
        "meta_only": adapted(params, data, "meta_learners", epochs=0),
        "mean_of_tensor": [truth[split.labelled[rows]].mean(axis=1) for split, rows in neighbours],
    }
    scores = [data.scores(name, splits, predictions) for name, predictions in found.items()]
    data.save_table("results/ablation", pd.concat(scores))


if __name__ == "__main__":
    run(main)
