"""py3langid's model (Lui & Baldwin 2012), quick to load and quick on many texts.

It is naive Bayes on byte sequences, which a finite automaton finds in one walk along a text.
"""

import unicodedata
from collections.abc import Mapping
from functools import cached_property

import numpy as np
import py3langid
from py3langid.langid import MODEL_FILE, RAW_FLOOR, LanguageIdentifier

from emodist.text.cache import load_or_make

_TEXTS_AT_ONCE = 1 << 12  # so that a text's number and a sequence's fit in 32 bits together


class Detector:
    """A text with no sequence that it knows gets the `default` language."""

    def __init__(self, log_odds: Mapping[str, float], default: str) -> None:
        self._arrays = arrays = load_or_make(f"py3langid-{py3langid.__version__}", _unpack_model)
        codes = ["nb" if x == "no" else x for x in arrays["languages"].tolist()]
        self._codes, self._default = np.array(codes), default
        self._prior = arrays["prior"] + np.array([log_odds.get(x, 0) for x in codes], np.float32)
        self._identifier = LanguageIdentifier(
            arrays["likelihoods"],
            self._prior,
            codes,
            arrays["moves"].data,
            arrays["sequences"].data,
            tk_row=arrays["rows"].tolist(),
        )

    def classify(self, text: str) -> str:
        code, log_likelihood = self._identifier.classify(text)
        return code if log_likelihood > RAW_FLOOR else self._default

    def classify_many(self, texts: list[str]) -> np.ndarray:
        """`classify` of each, in lower case already, but with the walks made side by side."""
        starts = range(0, max(len(texts), 1), _TEXTS_AT_ONCE)
        return np.concatenate([self._classify(texts[x : x + _TEXTS_AT_ONCE]) for x in starts])

    def _classify(self, texts: list[str]) -> np.ndarray:
        from scipy.sparse import csr_array  # not at the top: a few texts need not wait for it

        encoded = [unicodedata.normalize("NFC", x).encode(errors="surrogatepass") for x in texts]
        rows, sequences = self._walk(encoded)
        width = len(self._likelihoods)
        pairs = np.sort((rows * width + sequences)[sequences >= 0])
        firsts = np.flatnonzero(np.diff(pairs, prepend=-1))
        counts, pairs = np.diff(firsts, append=len(pairs)).astype(np.float32), pairs[firsts]
        ends = np.searchsorted(pairs, np.arange(len(texts) + 1, dtype=np.int32) * width)
        evidence = csr_array((np.log1p(counts), pairs % width, ends), (len(texts), width))
        best = (evidence @ self._likelihoods + self._prior).argmax(axis=1)
        return np.where(np.diff(ends) > 0, self._codes[best], self._default)

    def _walk(self, texts: list[bytes]) -> tuple[np.ndarray, np.ndarray]:
        """For each byte, its text's number, and the known sequence that ends there, or -1."""
        lengths = np.fromiter(map(len, texts), int, len(texts))
        data = np.frombuffer(b"".join(texts), np.uint8)
        order = np.argsort(-lengths).astype(np.int32)
        places, states = (lengths.cumsum() - lengths)[order], np.zeros(len(texts), np.uint32)
        numbers, visited = [order[:0]], [states[:0]]
        for unfinished in len(texts) - np.bincount(lengths).cumsum()[:-1]:
            places = places[:unfinished]
            moves = self._first_moves.take(states[:unfinished]) + data.take(places)
            visited.append(states := self._arrays["moves"].take(moves))
            numbers.append(order[:unfinished])
            places += 1
        return np.concatenate(numbers), self._arrays["sequences"].take(np.concatenate(visited))

    @cached_property
    def _first_moves(self) -> np.ndarray:
        """Where each state's 256 moves start."""
        return self._arrays["rows"].astype(int) * 256

    @cached_property
    def _likelihoods(self) -> np.ndarray:
        return self._arrays["likelihoods"].astype(np.float32)


def _unpack_model() -> dict[str, np.ndarray]:
    """It is shipped compressed, and unpacking it takes longer than all the rest of the start."""
    model = LanguageIdentifier.from_model_file(MODEL_FILE)
    model.set_languages([x for x in model.labels if len(x) == 2])  # the rest are dialects
    return {
        "languages": np.array(model.nb_classes),
        "prior": model.nb_pc,
        "likelihoods": np.ascontiguousarray(model.nb_ptc),
        "moves": np.array(model.tk_nextmove),
        "rows": np.array(model.tk_row),
        "sequences": np.array(model.tk_output, np.int32),
    }
