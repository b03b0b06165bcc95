"""The sparse co-occurrence tensor of all texts, labelled or not."""

from emodist.meta.tensor import cooccurrences
from emodist.text.tokens import tokenize
from stages.artifacts import Artifacts
from stages.common import Params, run


def main(params: Params, corpus: str) -> None:
    data = Artifacts(corpus)
    tokens = tokenize(data.texts())
    tensor = cooccurrences(tokens, **params["tensor"])
    data.save_arrays("tensor", **vars(tensor))
    shape = f"{tensor.n_words:,} x {tensor.n_words:,} x {tensor.n_sentences:,}"
    print(f"{shape}, with {len(tensor.word):,} ones")


if __name__ == "__main__":
    run(main)
