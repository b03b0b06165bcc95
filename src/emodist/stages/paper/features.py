"""Sentence vectors that need no labels. Every table reads them from here."""

from emodist.stages.artifacts import Artifacts
from emodist.stages.common import Params, run
from emodist.text.features import embed


def main(params: Params, corpus: str, name: str) -> None:
    data = Artifacts(corpus)
    texts = data.texts().tolist()
    data.save_arrays(f"features/{name}", matrix=embed(params["paper"]["features"][name], texts))


if __name__ == "__main__":
    run(main)
