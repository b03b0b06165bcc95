"""Sentence vectors that need no labels. Every table reads them from here."""

from emodist.text.features import embed
from stages.artifacts import Artifacts
from stages.common import Params, run


def main(params: Params, corpus: str, name: str) -> None:
    data = Artifacts(corpus)
    texts = data.texts().tolist()
    data.save_arrays(f"features/{name}", matrix=embed(params["paper"]["features"][name], texts))


if __name__ == "__main__":
    run(main)
