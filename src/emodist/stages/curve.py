"""The paper's Figure 3: one method on more and fewer labels."""

from emodist.baselines import import_method
from emodist.evaluation.splits import make_splits
from emodist.stages.artifacts import Artifacts
from emodist.stages.methods import PipelineMethod
from emodist.stages.params import Params, run_stage


def main(params: Params, corpus: str, name: str) -> None:
    data = Artifacts(corpus)
    units, table_1 = data.load_split_units(), data.load_splits()
    points = [
        (percent, split)
        for percent in params.curve.percents[corpus]
        for split in make_splits(len(units), percent, [split.seed for split in table_1], units)
        if len(split.labelled) != len(table_1[0].labelled)  # that point is known already
    ]
    splits = [split for _, split in points]
    predictions = PipelineMethod(params, data, name, import_method(name)).fit_predict(splits)
    scores = data.score_predictions(name, splits, predictions)
    scores["label_percent"] = [points[number][0] for number in scores["split"]]
    scores["split"] %= len(table_1)
    data.save_table(f"results/curve/{name}", scores)


if __name__ == "__main__":
    run_stage(main)
