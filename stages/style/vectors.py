"""Pretrained vectors for a corpus's most frequent words, from which the GRU's embeddings start."""

import numpy as np

from emodist.stages.common import Params, run, writing
from emodist.style.vae.vocabulary import Vocabulary
from emodist.text.sources import open_vectors
from stages.style.files import folder, read_rows


def main(params: Params, corpus: str) -> None:
    texts = read_rows(corpus).query("split in ['train', 'unlabelled']")["text"]
    words = Vocabulary.of(texts, params["vectors"]["words"], keep_stop_words=True).words
    matrix = open_vectors(params["vectors"]["source"]).lookup(words)
    with writing(folder(corpus) / "vectors.npz") as partial, partial.open("wb") as file:
        np.savez(file, words=words, matrix=matrix)


if __name__ == "__main__":
    run(main, "stages/style/params.yaml")
