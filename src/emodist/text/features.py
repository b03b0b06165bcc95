"""Sentence features that need no labels: a sentence encoder's, or doc2vec's."""

from collections.abc import Callable
from typing import Annotated

import numpy as np

from emodist.batches import apply_to_distinct
from emodist.errors import InputError
from emodist.settings import Expect
from emodist.text.tokens import split_words
from emodist.text.vector_sources import require_gensim

Features = Callable[[list[str]], np.ndarray]  # texts in, a vector for each out
OptionalFeatures = Annotated[Features | None, Expect("None or a function from texts to vectors")]


def open_features(source: str, corpus: list[str], device: str = "auto") -> Features:
    """`doc2vec`, trained here on `corpus`, or a sentence encoder's hub name or folder."""
    if source == "doc2vec":
        return ParagraphVectors(corpus).encode
    from emodist.text.torch_encoder import SentenceEncoder  # it takes seconds to import

    return SentenceEncoder(source, device=device).encode


def embed_corpus(source: str, corpus: list[str], device: str = "auto") -> np.ndarray:
    return apply_to_distinct(open_features(source, corpus, device), corpus)


class ParagraphVectors:
    """doc2vec (Le & Mikolov 2014).

    The corpus's own are the same in every run. gensim infers any others from a start that depends
    on Python's `hash`, and so on the process.
    """

    def __init__(self, corpus: list[str]) -> None:
        require_gensim("doc2vec", "take doc2vec out of your methods and settings")
        from gensim.models.doc2vec import Doc2Vec, TaggedDocument

        self._rows = {text: row for row, text in enumerate(sorted(set(corpus)))}
        documents = [TaggedDocument(split_words(text), [row]) for text, row in self._rows.items()]
        if not any(document.words for document in documents):
            raise InputError("doc2vec needs at least one text that is not blank.")
        # gensim's defaults would drop most words of a small corpus, and hardly move its vectors.
        self._model = Doc2Vec(documents, dm=0, min_count=1, epochs=100, workers=1, seed=0)

    def encode(self, texts: list[str]) -> np.ndarray:
        return np.stack([self._embed(text) for text in texts])

    def _embed(self, text: str) -> np.ndarray:
        if text in self._rows:
            return self._model.dv[self._rows[text]]
        self._model.random.seed(0)  # or a vector would depend on the texts before it
        return self._model.infer_vector(split_words(text))
