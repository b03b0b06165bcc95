"""Sentence features that need no labels: a sentence encoder's, or doc2vec's."""

from collections.abc import Callable
from typing import Annotated

import numpy as np

from emodist.batches import apply_to_distinct
from emodist.errors import InputError
from emodist.settings import Expect
from emodist.text.tokens import split_words

Features = Callable[[list[str]], np.ndarray]  # texts in, a vector for each out
OptionalFeatures = Annotated[Features | None, Expect("None or a function from texts to vectors")]


def open_features(source: str, corpus: list[str]) -> Features:
    """`doc2vec`, trained here on `corpus`, or a sentence encoder's hub name or folder."""
    if source == "doc2vec":
        return train_doc2vec(corpus)
    from emodist.text.torch_encoder import SentenceEncoder  # it takes seconds to import

    return SentenceEncoder(source).encode


def embed_corpus(source: str, corpus: list[str]) -> np.ndarray:
    return apply_to_distinct(open_features(source, corpus), corpus)


def train_doc2vec(corpus: list[str]) -> Features:
    """Paragraph vectors (Le & Mikolov 2014).

    The corpus's own are the same in every run. gensim infers any others from a random start.
    """
    from gensim.models.doc2vec import Doc2Vec, TaggedDocument

    rows = {text: row for row, text in enumerate(sorted(set(corpus)))}
    documents = [TaggedDocument(split_words(text), [row]) for text, row in rows.items()]
    if not any(document.words for document in documents):
        raise InputError("doc2vec needs at least one text that is not blank.")
    # gensim's defaults would drop most words of a small corpus, and hardly move its vectors.
    model = Doc2Vec(documents, dm=0, min_count=1, epochs=100, workers=1, seed=0)

    def embed(text: str) -> np.ndarray:
        return model.dv[rows[text]] if text in rows else model.infer_vector(split_words(text))

    return lambda texts: np.stack([embed(text) for text in texts])
