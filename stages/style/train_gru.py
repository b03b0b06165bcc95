"""Fit the GRU autoencoder."""

from emodist.stages.common import Params, run
from stages.style.gru import fit_gru


def main(params: Params, corpus: str) -> None:
    gru = params["gru"]
    fit_gru(params["settings"][gru["setting"]] | {"steps": gru["steps"][corpus]}, corpus, "gru")


if __name__ == "__main__":
    run(main, "stages/style/params.yaml")
