"""A baseline without settings: the `ESTIMATOR` of the module in emodist.baselines of that name."""

from importlib import import_module

from stages.artifacts import Artifacts
from stages.common import Params, run
from stages.fitting import predict_splits


def main(params: Params, corpus: str, method: str) -> None:
    estimator = import_module(f"emodist.baselines.{method}").ESTIMATOR
    predict_splits(Artifacts(corpus), method, lambda seed: estimator())


if __name__ == "__main__":
    run(main)
