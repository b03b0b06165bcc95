"""The sparse co-occurrence tensor of all texts, labelled or not."""

from emodist.meta.tensor import cooccurrences
from emodist.stages.artifacts import Artifacts
from emodist.stages.common import Params, run
from emodist.text.tokens import tokenize


def main(params: Params, corpus: str) -> None:
    data = Artifacts(corpus)
    tokens = tokenize(data.texts())
    tensor = cooccurrences(tokens, **params["tensor"])
    data.save_arrays("tensor", **vars(tensor))
    shape = f"{tensor.n_words:,} x {tensor.n_words:,} x {tensor.n_sentences:,}"
    print(f"{shape}, with {len(tensor.word):,} ones")


if __name__ == "__main__":
    run(main)
