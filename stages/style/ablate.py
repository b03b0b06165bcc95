"""Fit the GRU autoencoder with one change, in the steps that every ablation gets."""

from emodist.stages.common import Params, run
from stages.style.gru import fit_gru


def main(params: Params, corpus: str, name: str) -> None:
    changes = params["ablations"][name] | {"steps": params["gru"]["ablation_steps"]}
    base = params["settings"][changes.pop("setting", "default")]
    fit_gru(base | changes, corpus, f"ablations/{name}")


if __name__ == "__main__":
    run(main, "stages/style/params.yaml")
