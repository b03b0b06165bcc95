"""A text's vector as the weighted mean of fixed token vectors: no network runs at all."""

from collections.abc import Mapping
from hashlib import sha256
from itertools import chain

import numpy as np
from scipy.sparse import csr_array
from tokenizers import Tokenizer

from emodist.batches import batch_in_order
from emodist.corpus.surrogates import replace_surrogates
from emodist.text.encoding import load_tokenizer

_TEXTS_AT_ONCE = 1 << 12


def count_tokens(tokenizer: Tokenizer, texts: list[str]) -> csr_array:
    """(texts, vocabulary). With the special tokens, so that no row is empty."""
    ids = [x.ids for x in tokenizer.encode_batch_fast([*map(replace_surrogates, texts)])]
    ends = np.cumsum([0, *map(len, ids)])
    tokens = np.fromiter(chain.from_iterable(ids), np.int64, ends[-1])
    shape = len(texts), tokenizer.get_vocab_size()
    return csr_array((np.ones(len(tokens), np.float32), tokens, ends), shape)


def list_vocabulary(tokenizer: Tokenizer) -> list[str]:
    ids = tokenizer.get_vocab()
    return sorted(ids, key=ids.__getitem__)


def hash_vocabulary(tokenizer: Tokenizer) -> str:
    return sha256("\n".join(list_vocabulary(tokenizer)).encode()).hexdigest()


class StaticEncoder:
    """`arrays` has `tokens/vectors` in 8 bits, their `tokens/scales`, and `tokens/weights`.

    The encoder that is named gives its tokeniser alone.
    """

    def __init__(self, name: str, revision: str | None, arrays: Mapping[str, np.ndarray]) -> None:
        self._tokenizer = load_tokenizer(name, revision)
        self._weights = arrays["tokens/weights"].astype(np.float32)[:, None]
        self._weighted = self._weights * arrays["tokens/scales"][:, None] * arrays["tokens/vectors"]

    def fingerprint(self) -> str:
        return hash_vocabulary(self._tokenizer)

    def encode(self, texts: list[str]) -> np.ndarray:
        counts = (
            count_tokens(self._tokenizer, x) for x in batch_in_order(texts, _TEXTS_AT_ONCE, len)
        )
        return np.vstack([(x @ self._weighted) / (x @ self._weights) for x in counts])
