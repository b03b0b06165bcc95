"""The paper's Table 1: every method's metrics on each split, overall and for each emotion."""

import pandas as pd

from emodist.report.summaries import by_label
from emodist.stages.artifacts import Artifacts
from emodist.stages.common import Params, run


def main(params: Params, corpus: str) -> None:
    data, paper = Artifacts(corpus), params["paper"]
    extra = paper["baselines"] if corpus in paper["corpora"] else []
    methods = [*params["baselines"], *extra, "edl_cnn", "edl_meta"]
    splits, predictions = data.splits(), {method: data.predictions(method) for method in methods}
    scores = [data.scores(method, splits, found) for method, found in predictions.items()]
    data.save_table("results/methods", pd.concat(scores, ignore_index=True))
    labels = by_label(data.distributions(), data.table("ratings"), splits, predictions)
    data.save_table("results/emotions", labels)


if __name__ == "__main__":
    run(main)
