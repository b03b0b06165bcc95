"""One of the methods in emodist.baselines, on every split."""

from stages.artifacts import Artifacts
from stages.common import Params, run
from stages.estimators import Estimators
from stages.fitting import predict_splits


def main(params: Params, corpus: str, method: str) -> None:
    data = Artifacts(corpus)
    build = Estimators(params, data, method)
    data.save_predictions(method, predict_splits(data, method, data.splits(), build))


if __name__ == "__main__":
    run(main)
