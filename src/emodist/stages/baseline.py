"""One of the methods in emodist.baselines, on every split."""

from emodist.baselines import import_method
from emodist.stages.artifacts import Artifacts
from emodist.stages.methods import PipelineMethod
from emodist.stages.params import Params, run_stage


def main(params: Params, corpus: str, name: str) -> None:
    data = Artifacts(corpus)
    method = PipelineMethod(params, data, name, import_method(name))
    # Most are too quick to be worth starting processes for.
    data.save_predictions(name, method.fit_predict(data.load_splits(), parallel=False))


if __name__ == "__main__":
    run_stage(main)
