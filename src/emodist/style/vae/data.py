"""The VAE's input: sentences as word ids, in batches of one length."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
import torch
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize
from torch import Tensor

from emodist.style.words import (
    find_words,
    fold_case,
    is_plain,
    is_punctuation,
    is_spaced,
    is_stop_word,
    mark_names,
)

END, RARE = 0, 1  # RARE is one placeholder for every name and rare word
_MAX_CONTENT_WORDS = 2000
_CHANCE_CHI_SQUARE, _EMOTIONAL_LEAN = 5, 0.2


class EncodedSentence(NamedTuple):
    ids: list[int]  # with END
    rare: list[str]  # as typed, one for each RARE


class Vocabulary:
    def __init__(self, words: list[str], keep_stop_words: bool) -> None:
        self.words, self._keep_stop_words = words, keep_stop_words
        self._ids = {word: number for number, word in enumerate(words) if number > RARE}

    @classmethod
    def from_texts(cls, texts: Iterable[str], size: int, keep_stop_words: bool) -> Self:
        """The `size` most frequent words."""
        empty = cls([], keep_stop_words)
        counts = Counter(
            fold_case(x) for text in texts for x, name in empty._split(text) if not name
        )
        return cls(["", "", *(word for word, _ in counts.most_common(size))], keep_stop_words)

    def encode(self, text: str) -> EncodedSentence:
        sentence = EncodedSentence([], [])
        for word, name in self._split(text):
            sentence.ids.append(RARE if name else self._ids.get(fold_case(word), RARE))
            if sentence.ids[-1] == RARE:
                sentence.rare.append(word)
        sentence.ids.append(END)
        return sentence

    def decode(self, ids: list[int], source: str) -> str:
        """With the source's rare words in their order, and its spacing and capitals."""
        rare = iter(self.encode(source).rare)
        words = [next(rare) if x == RARE else self.words[x] for x in ids if x != END]
        text = " ".join([*words, *rare])
        if not is_spaced(source):
            text = re.sub(r" (?=[.,;:!?)])", "", text)
        if not source.islower():
            text = re.sub(r"(?<!\S)i\b", "I", text)
        return text[:1].upper() + text[1:] if source[:1].isupper() else text

    def _split(self, text: str) -> list[tuple[str, bool]]:
        words = find_words(text)
        return [
            (word, name)
            for word, name in zip(words, mark_names(words), strict=True)
            if self._keep_stop_words or not (is_stop_word(fold_case(word)) or is_punctuation(word))
        ]


class VAEBatch(NamedTuple):
    ids: Tensor  # (length, sentences)
    labels: Tensor  # (sentences, labels): mixes, weighted to balance the labels; 0 if unlabelled
    bag_of_words: Tensor  # (sentences, content words): each one's share of those in the sentence


class BatchSampler:
    """The first rows have `mixes`, and are half of what is drawn, if more rows lack them."""

    def __init__(self, vocabulary: Vocabulary, texts: list[str], mixes: np.ndarray) -> None:
        self.ids = [vocabulary.encode(text).ids for text in texts]
        lengths, labelled = np.array([*map(len, self.ids)]), len(mixes)
        self._labels = np.zeros((len(texts), mixes.shape[1]), np.float32)
        self._labels[:labelled] = mixes / mixes.mean(0) / mixes.shape[1]

        flat = np.fromiter(chain.from_iterable(self.ids), np.int64)
        shape = len(texts), len(vocabulary.words)
        counts = csr_array((np.ones(len(flat)), flat, np.append(0, lengths.cumsum())), shape)
        self.frequencies = (counts.sum(0) + 1) / (len(flat) + shape[1])
        self._leans = _measure_leans(counts[:labelled], mixes)
        content_words = _find_content_words(vocabulary.words, self._leans)
        self._bags, self.bag_size = normalize(counts[:, content_words], "l1"), len(content_words)

        odds = np.where(np.arange(len(texts)) < labelled, max(1, len(texts) / labelled - 1), 1)
        self._buckets = [np.flatnonzero(lengths == x) for x in np.unique(lengths)]
        self._odds = [np.cumsum(odds[rows]) for rows in self._buckets]

    def mark_emotional_words(self, share: float) -> np.ndarray:
        """Those that lean furthest to a label, until they make up that `share` of the text."""
        order = np.argsort(-self._leans, kind="stable")
        marks = np.zeros(len(order), bool)
        marks[order] = np.cumsum(self.frequencies[order]) <= share
        return marks & (self._leans > 0)

    def draw(self, size: int, rng: np.random.Generator, device: torch.device) -> VAEBatch:
        totals = np.array([odds[-1] for odds in self._odds])
        bucket = rng.choice(len(totals), p=totals / totals.sum())
        drawn = np.searchsorted(self._odds[bucket], rng.random(size) * totals[bucket])
        return self.make_batch(self._buckets[bucket][np.unique(drawn)], device)

    def make_batch(self, rows: np.ndarray, device: torch.device) -> VAEBatch:
        return VAEBatch(
            torch.tensor([self.ids[row] for row in rows], device=device).T,
            torch.tensor(self._labels[rows], device=device),
            torch.tensor(self._bags[rows].toarray(), dtype=torch.float32, device=device),
        )


def _measure_leans(counts: csr_array, mixes: np.ndarray) -> np.ndarray:
    """Each word's chi-square against the labels, beyond chance, for each use of the word."""
    seen = counts.T @ mixes
    total = seen.sum(1, keepdims=True)
    expected = total * seen.sum(0) / seen.sum()
    chi_square = ((seen - expected) ** 2 / (expected + 1)).sum(1)
    chi_square[[END, RARE]] = 0
    return (chi_square - _CHANCE_CHI_SQUARE) / total[:, 0].clip(1)


def _find_content_words(words: list[str], leans: np.ndarray) -> list[int]:
    """Frequent words that are neither stop words nor plainly of one label."""
    usable = (leans < _EMOTIONAL_LEAN) & [is_plain(x) and not is_stop_word(x) for x in words]
    return np.flatnonzero(usable)[:_MAX_CONTENT_WORDS].tolist() or [0]
