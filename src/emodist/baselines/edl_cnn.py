"""EDL-CNN (Zhang et al. 2018): EDL-Meta's network, trained in the ordinary way."""

from itertools import islice
from math import ceil

import numpy as np
import torch

from emodist.batches import batch_by_size
from emodist.corpus.arguments import Texts, as_texts
from emodist.estimator import DistributionEstimator
from emodist.hardware import pick_device, reporting_gpu_memory
from emodist.meta.adaptation import draw_batches, pool_features, run_sgd
from emodist.meta.cnn import CNN, OutputLayer, make_loss_targets, require_finite
from emodist.meta.filters import PrimalFilters, make_trainable
from emodist.meta.sentences import Sentences
from emodist.seeds import resolve_seed
from emodist.settings import (
    Count,
    Device,
    Dropout,
    FilterCount,
    LearningRate,
    PositiveCount,
    RandomState,
    Share,
    Widths,
)
from emodist.text.tokens import tokenize
from emodist.text.vector_sources import DEFAULT_VECTORS, VectorSource, open_vectors
from emodist.text.vectors import lookup_corpus_words

_TEXTS_AT_ONCE, _TOKENS_AT_ONCE = 1 << 14, 1 << 12


class EDLCNN(DistributionEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """A text CNN over frozen word vectors. docs/reference/settings.md explains each setting."""

    def __init__(
        self,
        vectors: VectorSource = DEFAULT_VECTORS,
        *,
        widths: Widths = (3, 4, 5),
        filters: FilterCount = 100,
        dropout: Dropout = 0.5,
        kl_weight: Share = 0.7,
        epochs: Count = 25,
        batch_size: PositiveCount = 50,
        learning_rate: LearningRate = 0.1,
        device: Device = "auto",
        random_state: RandomState = 0,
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

    @reporting_gpu_memory()
    @torch.inference_mode()
    def _fit(self, texts: list[str], distributions: np.ndarray, unlabelled: list[str]) -> None:
        trainer = CNNTrainer(self, texts, distributions, np.arange(len(texts))[None], len(texts))
        trainer.advance(self.epochs)
        self.cnn_, self.vectors_ = (
            CNN(trainer.trainable.to_filters()[0], trainer.head),
            trainer.vectors,
        )

    @reporting_gpu_memory()
    @torch.inference_mode()
    def transform(self, X: Texts) -> np.ndarray:
        """What the output layer sees of each text: every filter's highest activation, or 0."""
        texts = as_texts(X)
        tokens, filters = tokenize(texts), self.cnn_.filters
        sentences = self.cnn_.make_sentences(tokens, self.vectors_.lookup(tokens.words))
        trainable = PrimalFilters(sentences, [filters])
        features = np.empty((len(texts), len(filters.bias)), np.float32)
        for rows in batch_by_size(tokens.lengths, _TOKENS_AT_ONCE):
            features[rows] = (
                pool_features(trainable, sentences.index_windows(rows))[0].cpu().numpy()
            )
        return features

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        return np.array([f"filter_{i}" for i in range(len(self.cnn_.filters.bias))], object)

    @torch.inference_mode()
    def predict_from_features(self, features: np.ndarray) -> np.ndarray:
        """`predict`, for texts that have been through `transform`."""
        head = self.cnn_.head
        return head.distributions(head.bias.new_tensor(features[None]))[0]

    def _predict(self, texts: list[str]) -> np.ndarray:
        parts = (texts[at : at + _TEXTS_AT_ONCE] for at in range(0, len(texts), _TEXTS_AT_ONCE))
        return np.vstack([self.predict_from_features(self.transform(part)) for part in parts])


class CNNTrainer:
    """A copy of one new CNN for each of `orders`, which learns from that order's first `rows`."""

    def __init__(
        self, cnn: EDLCNN, texts: list[str], truth: np.ndarray, orders: np.ndarray, rows: int
    ) -> None:
        device, seed = pick_device(cnn.device), resolve_seed(cnn.random_state)
        tokens, self.vectors = tokenize(texts), open_vectors(cnn.vectors, cnn.device)
        matrix = lookup_corpus_words(self.vectors, tokens)
        self._sentences = Sentences.from_tokens(tokens, matrix, max(cnn.widths), device).take(
            orders
        )
        start = CNN.initialise(
            self._sentences.vectors, truth.shape[1], cnn.widths, cnn.filters, seed
        )
        self.trainable = make_trainable(self._sentences, [start.filters] * len(orders))
        self.head = OutputLayer(*(part.expand(len(orders), -1, -1) for part in start.head))
        self._targets = make_loss_targets(truth[orders], cnn.kl_weight, device)
        self._schedule = draw_batches(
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
        self.head = run_sgd(
            self.trainable, self.head, self._sentences, self._targets, steps, self._rate
        )
        require_finite(*self.head)

    def predict_held_out(self) -> list[np.ndarray]:
        """Each copy's predictions for the rest of its order."""
        indices = self._sentences.index_windows(slice(self._rows, None))
        return list(self.head.distributions(pool_features(self.trainable, indices)))


ESTIMATOR = EDLCNN
