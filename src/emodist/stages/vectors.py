"""Word vectors, cut to the corpus: a row for each of its words, in sorted order."""

from emodist.corpus import semeval
from emodist.stages.artifacts import Artifacts
from emodist.stages.common import Params, run
from emodist.text.sources import open_vectors
from emodist.text.tokens import tokenize
from emodist.text.vectors import coverage, covering


def main(params: Params, corpus: str) -> None:
    data, source = Artifacts(corpus), params["vectors"][corpus]
    if corpus == "semeval":
        source = semeval.stand_in_for(source) or source
    print(f"Reading word vectors from {source}", flush=True)
    tokens = tokenize(data.texts())
    matrix = covering(open_vectors(source), tokens)
    data.save_arrays("vectors", words=tokens.words, matrix=matrix)
    print(f"{len(tokens.words):,} words; {coverage(matrix, tokens):.0%} of tokens have a vector")


if __name__ == "__main__":
    run(main)
