"""Fit the default model."""

from emodist.stages.common import Params, run
from emodist.style.infill.model import StyleModel
from stages.style.fitting import fit


def main(params: Params, corpus: str) -> None:
    fit(StyleModel(), params["default"], corpus, "default")


if __name__ == "__main__":
    run(main, "stages/style/params.yaml")
