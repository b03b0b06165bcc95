"""EDL-Meta with the other order of meta-gradient."""

from emodist.meta.model import EDLMeta
from emodist.stages.artifacts import Artifacts
from emodist.stages.methods import PipelineMethod
from emodist.stages.params import Params, run_stage


def main(params: Params, corpus: str) -> None:
    data, order = Artifacts(corpus), 3 - params.meta_train.order
    splits, method = data.load_splits(), PipelineMethod(params, data, "edl_meta", EDLMeta)
    predictions = method.fit_predict(splits, lambda split: {"order": order})
    data.save_table(
        "results/order", data.score_predictions(f"meta_order_{order}", splits, predictions)
    )


if __name__ == "__main__":
    run_stage(main)
