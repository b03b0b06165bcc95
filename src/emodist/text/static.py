"""A text's vector as the weighted mean of fixed token vectors: no network runs at all."""

from array import array
from collections.abc import Mapping
from hashlib import sha256
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import compute
from scipy.sparse import csr_array
from tokenizers import Tokenizer

from emodist.batches import batch_in_order
from emodist.corpus.surrogates import replace_surrogates
from emodist.text.encoding import load_tokenizer

_TEXTS_AT_ONCE = 1 << 13
_CACHED_WORDS, _LONGEST_CACHED = 1 << 18, 40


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
        weights = arrays["tokens/weights"].astype(np.float32)[:, None]
        weighted = weights * arrays["tokens/scales"][:, None] * arrays["tokens/vectors"]
        self._terms = np.hstack([weighted, weights])  # of the mean's numerator and denominator
        self._special = self._terms[self._tokenizer.encode("").ids].sum(axis=0)
        self._tokens_of_word: dict[str, bytes] = {}

    def fingerprint(self) -> str:
        return hash_vocabulary(self._tokenizer)

    def encode(self, texts: list[str]) -> np.ndarray:
        sums = np.vstack([*map(self._sum_terms, batch_in_order(texts, _TEXTS_AT_ONCE, len))])
        return sums[:, :-1] / sums[:, -1:]

    def _sum_terms(self, texts: list[str]) -> np.ndarray:
        """`count_tokens(texts) @ terms`, but by words, as no WordPiece token has a space in it."""
        split = compute.split_pattern(pa.array([*map(replace_surrogates, texts)]), " ")
        words = split.values.dictionary_encode()
        tokens = self._tokenise(words.dictionary.to_pylist())
        ends = np.cumsum([0, *map(len, tokens)]) // 4
        of_words = _sum_rows(self._terms, np.frombuffer(b"".join(tokens), np.int32), ends)
        sums = _sum_rows(of_words, words.indices.to_numpy(), split.offsets.to_numpy())
        return sums + self._special

    def _tokenise(self, words: list[str]) -> list[bytes]:
        """Each one's ids, in 4 bytes each. Most have been met before, and are only looked up."""
        known = self._tokens_of_word
        if len(known) > _CACHED_WORDS:
            known = self._tokens_of_word = {}
        tokens: list[Any] = [*map(known.get, words)]
        new = [at for at, found in enumerate(tokens) if found is None]
        unknown = [words[at] for at in new]
        encoded = self._tokenizer.encode_batch_fast(unknown, add_special_tokens=False)
        for at, encoding in zip(new, encoded, strict=True):
            tokens[at] = array("i", encoding.ids).tobytes()
            if len(words[at]) <= _LONGEST_CACHED:
                known[words[at]] = tokens[at]
        return tokens


def _sum_rows(matrix: np.ndarray, rows: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """For each run of `rows`, from one of the `ends` to the next."""
    counts = csr_array((np.ones(len(rows), np.float32), rows, ends), (len(ends) - 1, len(matrix)))
    return np.asarray(counts @ matrix)
