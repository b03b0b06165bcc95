"""Sentences as the CNN reads them: a window of words at each token, and no padding."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from emodist.text.tokens import Tokens


@dataclass(frozen=True)
class Sentences:
    """Groups of sentences that are trained side by side: splits, tasks or neighbourhoods.

    A group's windows lie end to end, and short groups are filled with windows that no sentence
    points to. Windows and sentences are numbered across the groups.
    """

    vectors: Tensor  # (1 + words, dimension); row 0 is zero, for the places past a sentence's end
    words: Tensor  # (groups, windows, widest filter): rows of `vectors`
    origin: Tensor  # (groups, windows): each window's number in the sentences it was taken from
    starts: np.ndarray  # (groups, sentences): the number of each sentence's first window
    lengths: np.ndarray  # (groups, sentences)

    @classmethod
    def from_tokens(
        cls, tokens: Tokens, vectors: np.ndarray, width: int, device: torch.device
    ) -> Self:
        """A corpus as one group. `vectors` has a row for each of `tokens.words`."""
        runs = np.lib.stride_tricks.sliding_window_view(np.pad(tokens.ids + 1, (0, width)), width)
        words = runs[:-1] * (np.arange(width) <= tokens.remaining[:, None])
        return cls(
            torch.as_tensor(np.pad(vectors, ((1, 0), (0, 0))), dtype=torch.float32, device=device),
            torch.as_tensor(words, device=device)[None],
            torch.arange(len(words), device=device)[None],
            (tokens.lengths.cumsum() - tokens.lengths)[None],
            tokens.lengths[None],
        )

    @property
    def device(self) -> torch.device:
        return self.vectors.device

    def get_lengths(self, members: np.ndarray) -> np.ndarray:
        return np.where(members < 0, 0, self.lengths.ravel()[members])

    def take(self, members: np.ndarray) -> Self:
        """A group for each row of sentence numbers. A row may be padded with -1s."""
        lengths = self.get_lengths(members)
        ends = lengths.cumsum(axis=1)
        size = ends[:, -1].max()
        starts = ends - lengths + size * np.arange(len(members))[:, None]
        used = np.flatnonzero(np.arange(size) < ends[:, -1:])
        moved_by = self.starts.ravel()[members] - starts
        numbers = np.zeros(len(members) * size, dtype=np.int64)
        numbers[used] = used + np.repeat(moved_by.ravel(), lengths.ravel())
        origin = torch.as_tensor(numbers, device=self.device).view(-1, size)
        words = gather_rows(self.words, origin)
        return type(self)(self.vectors, words, origin, starts, lengths)

    def index_windows(self, positions: np.ndarray | slice = slice(None)) -> Tensor:
        """Window numbers (groups, sentences, longest) of those at `positions` in each group.

        A short sentence repeats its last window, which a maximum does not notice.
        """
        starts, lengths = self.starts[:, positions, None], self.lengths[:, positions, None]
        indices = starts + np.minimum(np.arange(lengths.max()), lengths - 1)
        return torch.as_tensor(np.ascontiguousarray(indices), device=self.device)


def gather_rows(table: Tensor, numbers: Tensor) -> Tensor:
    """Rows of `table`, counted across all but its last dimension. Faster than indexing."""
    return torch.embedding(table.flatten(end_dim=-2), numbers)
