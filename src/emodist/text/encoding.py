"""What the sentence encoders share: their files, and chunking of long texts."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from itertools import pairwise
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np
from tokenizers import Tokenizer
from tqdm import tqdm

from emodist.batches import batch_in_order
from emodist.corpus.surrogates import replace_surrogates
from emodist.text.hub import Snapshot, open_snapshot

_TEXTS_AT_ONCE = 1 << 13  # tokenised and sorted by length together

Spans = list[tuple[int, int]]  # where each token of a text starts and ends
Chunk = TypeVar("Chunk")  # a text that fits in the window, as the network is given it


class ChunkingEncoder(ABC, Generic[Chunk]):  # noqa: UP046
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
        chunks, lengths, counts = self._split_into_chunks([*map(replace_surrogates, texts)])
        weights, order, parts = 1 / counts.repeat(counts).astype(np.float32), [], []
        for batch, embeddings in self._encode_batches(chunks, lengths + 4):
            order.append(batch)
            parts.append(embeddings)
            bar.update(round(weights[batch].sum()))
        vectors = np.vstack(parts)[np.concatenate(order).argsort()]
        if len(chunks) == len(texts):
            return vectors
        return np.add.reduceat(vectors * weights[:, None], counts.cumsum() - counts)

    def _split_into_chunks(self, texts: list[str]) -> tuple[list[Chunk], np.ndarray, np.ndarray]:
        """All the chunks in order, their lengths in tokens, and how many each text has."""
        (_, *chunks), lengths = self.tokenise([self.prompt, *texts])
        # For the prompt, the special tokens, and a word that a cut tokenises anew.
        reserved, lengths = max(lengths[0], 4) + 8, lengths[1:]
        room = max(self.window - reserved, self.window // 2) if self.window else np.inf
        counts = np.ceil(lengths / room).astype(int).clip(min=1)
        if not len(long := np.flatnonzero(counts > 1)):
            return chunks, lengths, counts
        pieces = []
        for row, spans in zip(long, self._find_token_spans([texts[x] for x in long]), strict=True):
            cuts = [spans[len(spans) * i // counts[row]][0] for i in range(1, counts[row])]
            pieces += [texts[row][start:end] for start, end in pairwise([0, *cuts, None])]
        cut, owners = iter(self.tokenise(pieces)[0]), np.arange(len(texts)).repeat(counts)
        chunks = [next(cut) if counts[row] > 1 else chunks[row] for row in owners]
        return chunks, (lengths // counts)[owners], counts

    @abstractmethod
    def tokenise(self, texts: list[str]) -> tuple[list[Chunk], np.ndarray]:
        """And each text's own number of tokens: without the prompt and the special ones."""

    @abstractmethod
    def _find_token_spans(self, texts: list[str]) -> list[Spans]: ...

    @abstractmethod
    def _encode_batches(
        self, chunks: list[Chunk], sizes: np.ndarray
    ) -> Iterable[tuple[np.ndarray, np.ndarray]]:
        """Positions in `chunks`, and their vectors. `sizes` are about their lengths in tokens."""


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
