"""The default model's sentence vectors. They need no labels, so all its fits share them."""

from emodist.stages.artifacts import Artifacts
from emodist.stages.params import Params, run_stage
from emodist.transfer.backbone import Backbone


def main(params: Params, corpus: str) -> None:
    data, backbone = Artifacts(corpus), Backbone.from_name(params.transfer.encoder, params.device)
    data.save_arrays("features/transfer", matrix=backbone.embed(data.load_texts().tolist()))


if __name__ == "__main__":
    run_stage(main)
