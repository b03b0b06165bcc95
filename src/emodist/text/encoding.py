"""What the sentence encoders share: their files, their fingerprints, and chunking of long texts."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from hashlib import sha256
from itertools import pairwise
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer
from tqdm import tqdm

from emodist.batches import batch_in_order
from emodist.errors import InputError

_TEXTS_AT_ONCE = 1 << 13  # tokenised and sorted by length together

Spans = list[tuple[int, int]]  # where each token of a text starts and ends


class ChunkingEncoder(ABC):
    """A text longer than the window is cut into equal chunks, whose embeddings are averaged."""

    window: int  # tokens

    def encode(self, texts: list[str]) -> np.ndarray:
        quiet = {"delay": 3, "leave": False, "disable": None}  # None: only on a terminal
        with tqdm(desc="Encoding", total=len(texts), unit="text", **quiet) as bar:
            return np.vstack(
                [self._encode(x, bar) for x in batch_in_order(texts, _TEXTS_AT_ONCE, len)]
            )

    def _encode(self, texts: list[str], bar: tqdm) -> np.ndarray:
        owners, chunks, sizes = zip(*self._split_into_chunks(texts), strict=True)
        rows = np.array(owners)
        weights, order, vectors = 1 / np.bincount(rows)[rows], [], []
        for batch, embeddings in self._encode_batches(list(chunks), np.array(sizes)):
            order.append(batch)
            vectors.append(embeddings * weights[batch, None].astype(np.float32))
            bar.update(round(weights[batch].sum()))
        sums = np.zeros((len(texts), vectors[0].shape[1]), np.float32)
        np.add.at(sums, rows[np.concatenate(order)], np.vstack(vectors))
        return sums

    def _split_into_chunks(self, texts: list[str]) -> Iterator[tuple[int, str, int]]:
        """Each chunk's row, its text, and about how many tokens it has."""
        # Room for the prompt, the special tokens, and a word that a cut tokenises anew.
        room = max(self.window - 12, self.window // 2)
        for row, (text, spans) in enumerate(zip(texts, self._find_token_spans(texts), strict=True)):
            count = max(1, -(-len(spans) // room))
            cuts = [spans[len(spans) * i // count][0] for i in range(1, count)]
            for start, end in pairwise([0, *cuts, len(text)]):
                yield row, text[start:end], len(spans) // count + 4

    @abstractmethod
    def _find_token_spans(self, texts: list[str]) -> Iterable[Spans]: ...

    @abstractmethod
    def _encode_batches(
        self, chunks: list[str], sizes: np.ndarray
    ) -> Iterable[tuple[np.ndarray, np.ndarray]]:
        """Positions in `chunks`, and their vectors."""


def hash_weights(weights: Iterable[tuple[str, np.ndarray]]) -> str:
    """Of the values alone: their names and order may change with a library's version."""
    digests = [
        sha256(values.data).digest()
        for name, values in weights
        if "pooler" not in name.split(".")  # unused, and random where a checkpoint lacks it
    ]
    return sha256(b"".join(sorted(digests))).hexdigest()


def fetch_encoder_file(encoder: str, revision: str | None, name: str) -> Path:
    """From a folder or the hub. A file at a fixed commit is read offline once it is cached."""
    try:
        if Path(encoder).is_dir():
            return (Path(encoder) / name).resolve(strict=True)
        return Path(hf_hub_download(encoder, name, revision=revision))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot load the sentence encoder {encoder!r}: {error}") from error


def load_tokenizer(encoder: str, revision: str | None) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(fetch_encoder_file(encoder, revision, "tokenizer.json")))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def require_same_weights(what: str, fingerprint: str, expected: str) -> None:
    if fingerprint != expected:
        raise InputError(f"{what} has other weights than this model was fitted with.")
