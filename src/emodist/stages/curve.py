"""The paper's Figure 3: one method on more and fewer labels."""

from emodist.evaluation.splits import make_splits
from emodist.stages.artifacts import Artifacts
from emodist.stages.common import Params, run
from emodist.stages.estimators import Estimators
from emodist.stages.fitting import cores_for, predict_splits
from emodist.stages.meta_estimators import MetaEstimators


def main(params: Params, corpus: str, method: str) -> None:
    data = Artifacts(corpus)
    rows, table = len(data.texts()), data.splits()
    points = [
        (percent, split)
        for percent in params["curve"]["percents"][corpus]
        for split in make_splits(rows, percent, [split.seed for split in table])
        if len(split.labelled) != len(table[0].labelled)  # Table 1 has that point
    ]
    splits = [split for _, split in points]
    build = (
        MetaEstimators(params, data) if method == "edl_meta" else Estimators(params, data, method)
    )
    predictions = predict_splits(data, method, splits, build, cores_for(params["device"]))
    scores = data.scores(method, splits, predictions)
    scores["split"] %= len(table)
    scores["label_percent"] = [float(percent) for percent, _ in points]
    data.save_table(f"results/curve/{method}", scores)


if __name__ == "__main__":
    run(main)
