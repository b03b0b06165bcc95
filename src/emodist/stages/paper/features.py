"""Sentence vectors that need no labels. Every table reads them from here."""

from emodist.stages.artifacts import Artifacts
from emodist.stages.params import Params, run_stage
from emodist.text.features import embed_corpus


def main(params: Params, corpus: str, name: str) -> None:
    data = Artifacts(corpus)
    texts = data.load_texts().tolist()
    matrix = embed_corpus(params.paper.features[name], texts, params.device)
    data.save_arrays(f"features/{name}", matrix=matrix)


if __name__ == "__main__":
    run_stage(main)
