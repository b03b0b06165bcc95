"""Paragraph vectors (Le & Mikolov 2014), learned from the corpus alone."""

from collections.abc import Callable

import numpy as np
from gensim.models.doc2vec import Doc2Vec, TaggedDocument

from emodist.errors import InputError
from emodist.text.tokens import split_words


def train_doc2vec(corpus: list[str]) -> Callable[[list[str]], np.ndarray]:
    """The corpus's vectors are the same in every run; gensim infers others from a random start."""
    rows = {text: row for row, text in enumerate(sorted(set(corpus)))}
    documents = [TaggedDocument(split_words(text), [row]) for text, row in rows.items()]
    if not any(document.words for document in documents):
        raise InputError("doc2vec needs at least one text that is not blank.")
    # gensim's defaults would drop most words of a small corpus, and hardly move its vectors.
    model = Doc2Vec(documents, dm=0, min_count=1, epochs=100, workers=1, seed=0)

    def vector(text: str) -> np.ndarray:
        return model.dv[rows[text]] if text in rows else model.infer_vector(split_words(text))

    return lambda texts: np.stack([vector(text) for text in texts])
