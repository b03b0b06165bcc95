"""EDL-Meta with the other order of meta-gradient."""

from functools import partial

from emodist.stages.artifacts import Artifacts
from emodist.stages.common import Params, run
from emodist.stages.fitting import cores_for, predict_splits
from emodist.stages.meta_estimators import MetaEstimators


def main(params: Params, corpus: str) -> None:
    data, order = Artifacts(corpus), 3 - params["meta_train"]["order"]
    name, splits = f"meta_order_{order}", data.splits()
    build = partial(MetaEstimators(params, data), order=order)
    predictions = predict_splits(data, name, splits, build, cores_for(params["device"]))
    data.save_table("results/order", data.scores(name, splits, predictions))


if __name__ == "__main__":
    run(main)
