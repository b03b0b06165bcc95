"""Word vectors read off a sentence encoder, for corpora that have no vector file."""

from collections.abc import Sequence

import numpy as np

from emodist.text.encoder import SentenceEncoder

_REFERENCE_WORDS = 256
_NORM = 3.0  # about that of Google News word2vec, for which the paper set its learning rates


class EncoderVectors:
    """Each word is encoded as a sentence of its own, then centred and scaled.

    An encoder's vectors all point nearly the same way, which leaves the CNN little to learn from.
    The centre comes from the encoder's own vocabulary, so that a word's vector does not depend on
    the corpus.
    """

    def __init__(self, name: str) -> None:
        self._encoder = SentenceEncoder(name)
        vocabulary = sorted(filter(str.isalpha, self._encoder.model.tokenizer.get_vocab()))
        reference = self._encoder.encode(vocabulary[:: max(1, len(vocabulary) // _REFERENCE_WORDS)])
        self._centre = reference.mean(axis=0)
        self._scale = _NORM / np.linalg.norm(reference - self._centre, axis=1).mean()
        self._known = {"": np.zeros_like(self._centre)}

    def lookup(self, words: Sequence[str]) -> np.ndarray:
        if new := [word for word in words if word not in self._known]:
            vectors = (self._encoder.encode(new) - self._centre) * self._scale
            self._known.update(zip(new, vectors, strict=True))
        return np.stack([self._known[word] for word in words])
