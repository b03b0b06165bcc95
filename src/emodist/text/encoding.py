"""What the sentence encoders share: their files, and chunking of long texts."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import pairwise
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer
from tqdm import tqdm

from emodist.batches import batch_in_order
from emodist.corpus.surrogates import replace_surrogates
from emodist.text.hub import Snapshot, open_snapshot

_TEXTS_AT_ONCE = 1 << 13  # tokenised and sorted by length together

Spans = list[tuple[int, int]]  # where each token of a text starts and ends


class ChunkingEncoder(ABC):
    """A text longer than the window is cut into equal chunks, whose embeddings are averaged."""

    prompt: str
    window: int | None  # tokens; static embeddings have none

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
        texts = [*map(replace_surrogates, texts)]
        token_spans = iter(self._find_token_spans([self.prompt, *texts]))
        # For the prompt, the special tokens, and a word that a cut tokenises anew.
        reserved = max(len(next(token_spans)), 4) + 8
        room = self.window and max(self.window - reserved, self.window // 2)
        for row, (text, spans) in enumerate(zip(texts, token_spans, strict=True)):
            count = max(1, -(-len(spans) // room)) if room else 1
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


def open_encoder_files(
    name: str, revision: str | None, enough: Sequence[str]
) -> AbstractContextManager[Snapshot]:
    return open_snapshot("sentence encoder", name, revision, enough)


def load_tokenizer(encoder: str, revision: str | None) -> Tokenizer:
    with open_encoder_files(encoder, revision, ["tokenizer.json"]) as (folder, _):
        return read_tokenizer(folder)


def read_tokenizer(folder: Path) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str((folder / "tokenizer.json").resolve(strict=True)))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer
