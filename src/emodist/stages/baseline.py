"""One of the methods in emodist.baselines, on every split."""

from emodist.stages.artifacts import Artifacts
from emodist.stages.common import Params, run
from emodist.stages.estimators import Estimators
from emodist.stages.fitting import predict_splits


def main(params: Params, corpus: str, method: str) -> None:
    data = Artifacts(corpus)
    build = Estimators(params, data, method)
    data.save_predictions(method, predict_splits(data, method, data.splits(), build))


if __name__ == "__main__":
    run(main)
