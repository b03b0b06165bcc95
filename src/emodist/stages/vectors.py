"""Word vectors, cut to the corpus: a row for each of its words, in sorted order."""

from emodist.corpus import semeval
from emodist.stages.artifacts import Artifacts
from emodist.stages.params import Params, run_stage
from emodist.text.tokens import tokenize
from emodist.text.vector_sources import open_vectors
from emodist.text.vectors import lookup_corpus_words, measure_coverage


def main(params: Params, corpus: str) -> None:
    data, source = Artifacts(corpus), params.vectors[corpus]
    if corpus == "semeval":
        source = str(semeval.find_cut_vectors(source) or source)
    print(f"Reading word vectors from {source}", flush=True)
    tokens = tokenize(data.load_texts())
    matrix = lookup_corpus_words(open_vectors(source, params.device), tokens)
    data.save_arrays("vectors", words=tokens.words, matrix=matrix)
    share = measure_coverage(matrix, tokens)
    print(f"{len(tokens.words):,} words; {share:.0%} of tokens have a vector")


if __name__ == "__main__":
    run_stage(main)
