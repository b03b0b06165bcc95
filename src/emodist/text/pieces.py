"""What every encoder with a window does: it reads a long text in pieces, and averages them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from hashlib import sha256
from itertools import pairwise

import numpy as np
from tqdm import tqdm

from emodist.batches import batches

_TEXTS_AT_ONCE = 1 << 13  # tokenised and sorted by length together

Spans = list[tuple[int, int]]  # where each token of a text starts and ends


class PieceEncoder(ABC):
    window: int  # tokens

    def encode(self, texts: list[str]) -> np.ndarray:
        quiet = {"delay": 3, "leave": False, "disable": None}  # None: only on a terminal
        with tqdm(desc="Encoding", total=len(texts), unit="text", **quiet) as bar:
            return np.vstack([self._encode(x, bar) for x in batches(texts, _TEXTS_AT_ONCE, len)])

    def _encode(self, texts: list[str], bar: tqdm) -> np.ndarray:
        owners, pieces, sizes = zip(*self._pieces(texts), strict=True)
        rows = np.array(owners)
        shares, order, vectors = 1 / np.bincount(rows)[rows], [], []
        for batch, found in self._batches(list(pieces), np.array(sizes)):
            order.append(batch)
            vectors.append(found * shares[batch, None].astype(np.float32))
            bar.update(round(shares[batch].sum()))
        sums = np.zeros((len(texts), vectors[0].shape[1]), np.float32)
        np.add.at(sums, rows[np.concatenate(order)], np.vstack(vectors))
        return sums

    def _pieces(self, texts: list[str]) -> Iterator[tuple[int, str, int]]:
        """Each piece's row, its text, and about how many tokens it has. A text's are equal."""
        # Room for the prompt, the special tokens, and a word that a cut tokenises anew.
        room = max(self.window - 12, self.window // 2)
        for row, (text, spans) in enumerate(zip(texts, self._spans(texts), strict=True)):
            count = max(1, -(-len(spans) // room))
            cuts = [spans[len(spans) * i // count][0] for i in range(1, count)]
            for start, end in pairwise([0, *cuts, len(text)]):
                yield row, text[start:end], len(spans) // count + 4

    @abstractmethod
    def _spans(self, texts: list[str]) -> Iterable[Spans]: ...

    @abstractmethod
    def _batches(
        self, pieces: list[str], sizes: np.ndarray
    ) -> Iterable[tuple[np.ndarray, np.ndarray]]:
        """Positions in `pieces`, and their vectors."""


def fingerprint_of(weights: Iterable[tuple[str, np.ndarray]]) -> str:
    """Of the values alone: their names and order may change with a library's version."""
    digests = [
        sha256(values.data).digest()
        for name, values in weights
        if "pooler" not in name.split(".")  # unused, and random where a checkpoint lacks it
    ]
    return sha256(b"".join(sorted(digests))).hexdigest()
