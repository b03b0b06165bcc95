"""Texts in, a vector for each out."""

from collections.abc import Callable

import numpy as np

Features = Callable[[list[str]], np.ndarray]


def open_features(source: str, corpus: list[str]) -> Features:
    """`doc2vec`, trained here on `corpus`, or a sentence encoder's hub name or folder."""
    # Each of these takes seconds to import, and only one is needed.
    if source == "doc2vec":
        from emodist.text.doc2vec import train_doc2vec

        return train_doc2vec(corpus)
    from emodist.text.encoder import SentenceEncoder

    return SentenceEncoder(source).encode


def embed(source: str, corpus: list[str]) -> np.ndarray:
    """A row for each text of `corpus`. A repeated text is encoded once."""
    rows = {text: row for row, text in enumerate(dict.fromkeys(corpus))}
    return open_features(source, corpus)(list(rows))[[rows[text] for text in corpus]]
