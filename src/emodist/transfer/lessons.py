"""What static token vectors learn from: a teacher's vectors for texts, and for each token alone."""

from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from emodist.text.features import Features
from emodist.text.static import token_counts, vocabulary_of

_VARIANT_WORDS, _REPLACED = 8, 3


class Lessons(NamedTuple):
    tokens: np.ndarray  # of all the texts, end to end
    ends: np.ndarray  # 0, and then where each text's tokens end
    vectors: np.ndarray  # (texts, width)
    alone: np.ndarray  # (vocabulary, width)


def lessons(
    teacher: Features, tokenizer: Tokenizer, texts: list[str], variants: int, seed: int
) -> Lessons:
    """The corpora lack most of the vocabulary, so `variants` put random words in real phrases."""
    vocabulary = vocabulary_of(tokenizer)
    words = np.array([x for x in vocabulary if x.isascii() and x.isalpha()], np.object_)
    odds = 1 / (np.arange(len(words)) + len(words) / 10)  # WordPiece lists the commonest first
    rng = np.random.default_rng(seed)
    drawn = rng.choice(words, (variants, _REPLACED), p=odds / odds.sum())

    def variant(text: str, new: np.ndarray) -> str:
        own = text.split()
        start = rng.integers(max(1, len(own) - _VARIANT_WORDS + 1))
        own = own[start : start + _VARIANT_WORDS]
        for place, word in zip(rng.permutation(len(own)), new, strict=False):
            own[place] = word
        return " ".join(own)

    texts = texts + list(map(variant, rng.choice(np.array(texts, object), variants), drawn))
    counts, alone = token_counts(tokenizer, texts), [x.removeprefix("##") for x in vocabulary]
    return Lessons(counts.indices, counts.indptr, teacher(texts), teacher(alone))
