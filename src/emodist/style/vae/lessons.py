"""The training rows, dealt in batches of one length."""

from itertools import chain

import numpy as np
import torch
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

from emodist.style.vae.losses import Batch
from emodist.style.vae.vocabulary import Vocabulary
from emodist.style.words import is_plain, is_stop_word

_MAX_TOPICS = 2000


class Lessons:
    """The first rows have `mixes`, and are half of what is dealt, if there are more unlabelled."""

    def __init__(self, vocabulary: Vocabulary, texts: list[str], mixes: np.ndarray) -> None:
        self.ids = [vocabulary.read(text).ids for text in texts]
        lengths, labelled = np.array([*map(len, self.ids)]), len(mixes)
        self._labels = np.zeros((len(texts), mixes.shape[1]), np.float32)
        self._labels[:labelled] = mixes / mixes.mean(0) / mixes.shape[1]

        flat = np.fromiter(chain.from_iterable(self.ids), np.int64)
        shape = len(texts), len(vocabulary.words)
        counts = csr_array((np.ones(len(flat)), flat, np.append(0, lengths.cumsum())), shape)
        topics = _topic_words(vocabulary.words, counts[:labelled], mixes)
        self._topics, self.topics = normalize(counts[:, topics], "l1"), len(topics)

        odds = np.where(np.arange(len(texts)) < labelled, max(1, len(texts) / labelled - 1), 1)
        self._buckets = [np.flatnonzero(lengths == x) for x in np.unique(lengths)]
        self._odds = [np.cumsum(odds[rows]) for rows in self._buckets]

    def deal(self, size: int, rng: np.random.Generator, device: torch.device) -> Batch:
        totals = np.array([odds[-1] for odds in self._odds])
        bucket = rng.choice(len(totals), p=totals / totals.sum())
        drawn = np.searchsorted(self._odds[bucket], rng.random(size) * totals[bucket])
        return self.batch(self._buckets[bucket][np.unique(drawn)], device)

    def batch(self, rows: np.ndarray, device: torch.device) -> Batch:
        return Batch(
            torch.tensor([self.ids[row] for row in rows], device=device).T,
            torch.tensor(self._labels[rows], device=device),
            torch.tensor(self._topics[rows].toarray(), dtype=torch.float32, device=device),
        )


def _topic_words(words: list[str], counts: csr_array, mixes: np.ndarray) -> list[int]:
    """Frequent words that are neither stop words nor plainly of one label."""
    seen = counts.T @ mixes
    total = seen.sum(1, keepdims=True)
    expected = total * seen.sum(0) / seen.sum()
    emotional = (((seen - expected) ** 2 / (expected + 1)).sum(1) > 10 + total[:, 0] / 5).tolist()
    usable = (is_plain(x) and not is_stop_word(x) for x in words)
    return [i for i, x in enumerate(usable) if x and not emotional[i]][:_MAX_TOPICS] or [0]
