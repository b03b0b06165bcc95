"""The sparse co-occurrence tensor of all texts, labelled or not."""

from emodist.meta.tensor import count_cooccurrences
from emodist.stages.artifacts import Artifacts
from emodist.stages.params import Params, run_stage
from emodist.text.tokens import tokenize


def main(params: Params, corpus: str) -> None:
    data = Artifacts(corpus)
    tokens = tokenize(data.load_texts())
    tensor = count_cooccurrences(tokens, **dict(params.tensor))
    data.save_arrays("tensor", **vars(tensor))
    shape = f"{tensor.n_words:,} x {tensor.n_words:,} x {tensor.n_sentences:,}"
    print(f"{shape}, with {len(tensor.word):,} ones")


if __name__ == "__main__":
    run_stage(main)
