"""EDL-CNN (Zhang et al. 2018): EDL-Meta's network, trained in the ordinary way."""

from collections.abc import Sequence
from itertools import islice
from math import ceil

import numpy as np
import torch

from emodist.estimator import DistributionEstimator
from emodist.hardware import chunks_by_size, pick_device
from emodist.meta.cnn import CNN, Head, loss_targets, require_finite
from emodist.meta.forms import WeightForm, trainable
from emodist.meta.seeds import fixed_seed
from emodist.meta.sentences import Sentences
from emodist.meta.sgd import batches, descend, pooled
from emodist.text.sources import DEFAULT_VECTORS, VectorSource, open_vectors
from emodist.text.tokens import tokenize
from emodist.text.vectors import covering

_TEXTS_AT_ONCE, _TOKENS_AT_ONCE = 1 << 14, 1 << 12


class EDLCNN(DistributionEstimator):
    """A text CNN over frozen word vectors. docs/settings.md explains each setting."""

    def __init__(
        self,
        vectors: VectorSource = DEFAULT_VECTORS,
        *,
        widths: Sequence[int] = (3, 4, 5),
        filters: int = 100,
        dropout: float = 0.5,
        kl_weight: float = 0.7,
        epochs: int = 25,
        batch_size: int = 50,
        learning_rate: float = 0.1,
        device: str = "auto",
        random_state: int | None = 0,
    ) -> None:
        self.vectors = vectors
        self.widths = widths
        self.filters = filters
        self.dropout = dropout
        self.kl_weight = kl_weight
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.device = device
        self.random_state = random_state

    @torch.inference_mode()
    def _fit(self, texts: list[str], distributions: np.ndarray, unlabelled: list[str]) -> None:
        training = Training(self, texts, distributions, np.arange(len(texts))[None], len(texts))
        training.advance(self.epochs)
        self.cnn_, self.vectors_ = CNN(training.form.filters()[0], training.head), training.vectors

    @torch.inference_mode()
    def transform(self, texts: list[str]) -> np.ndarray:
        """What the output layer sees of each text: every filter's highest activation, or 0."""
        tokens, filters = tokenize(texts), self.cnn_.filters
        vectors = self.vectors_.lookup(tokens.words)
        sentences = Sentences.of(tokens, vectors, max(filters.widths), filters.bias.device)
        form = WeightForm(sentences, [filters])
        features = np.empty((len(texts), len(filters.bias)), np.float32)
        for rows in chunks_by_size(tokens.lengths, _TOKENS_AT_ONCE):
            features[rows] = pooled(form, sentences.slots(rows))[0].cpu().numpy()
        return features

    @torch.inference_mode()
    def from_features(self, features: np.ndarray) -> np.ndarray:
        """`predict`, for texts that have been through `transform`."""
        head = self.cnn_.head
        return head.distributions(head.bias.new_tensor(features[None]))[0]

    def _predict(self, texts: list[str]) -> np.ndarray:
        parts = (texts[at : at + _TEXTS_AT_ONCE] for at in range(0, len(texts), _TEXTS_AT_ONCE))
        return np.vstack([self.from_features(self.transform(part)) for part in parts])


class Training:
    """A copy of one new CNN for each of `orders`, which learns from that order's first `rows`."""

    def __init__(
        self, cnn: EDLCNN, texts: list[str], truth: np.ndarray, orders: np.ndarray, rows: int
    ) -> None:
        device, seed = pick_device(cnn.device), fixed_seed(cnn.random_state)
        tokens, self.vectors = tokenize(texts), open_vectors(cnn.vectors)
        matrix = covering(self.vectors, tokens)
        self._sentences = Sentences.of(tokens, matrix, max(cnn.widths), device).take(orders)
        start = CNN.random(self._sentences.vectors, truth.shape[1], cnn.widths, cnn.filters, seed)
        self.form = trainable(self._sentences, [start.filters] * len(orders))
        self.head = Head(*(part.expand(len(orders), -1, -1) for part in start.head))
        self._targets = loss_targets(truth[orders], cnn.kl_weight, device)
        self._schedule = batches(
            rows,
            len(start.filters.bias),
            epochs=cnn.epochs,
            batch_size=cnn.batch_size,
            dropout=cnn.dropout,
            seed=seed,
        )
        self._rows, self._steps, self._rate = rows, ceil(rows / cnn.batch_size), cnn.learning_rate

    def advance(self, epochs: int) -> None:
        steps = islice(self._schedule, epochs * self._steps)
        self.head = descend(self.form, self.head, self._sentences, self._targets, steps, self._rate)
        require_finite(*self.head)

    def held_out(self) -> list[np.ndarray]:
        """Each copy's predictions for the rest of its order."""
        slots = self._sentences.slots(slice(self._rows, None))
        return list(self.head.distributions(pooled(self.form, slots)))


ESTIMATOR = EDLCNN
