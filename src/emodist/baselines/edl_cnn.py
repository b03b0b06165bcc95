"""EDL-CNN (Zhang et al. 2018): EDL-Meta's network, trained in the ordinary way."""

from collections.abc import Sequence

import numpy as np
import torch

from emodist.estimator import DistributionEstimator
from emodist.meta.cnn import CNN, loss_targets, require_finite
from emodist.meta.forms import WeightForm, trainable
from emodist.meta.seeds import fixed_seed
from emodist.meta.sentences import Sentences, chunks_by_size, pick_device
from emodist.meta.sgd import batches, descend, infer
from emodist.text.sources import DEFAULT_VECTORS, VectorSource, open_vectors
from emodist.text.tokens import tokenize
from emodist.text.vectors import covering

_TOKENS_AT_ONCE = 1 << 12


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
        device, seed = pick_device(self.device), fixed_seed(self.random_state)
        tokens, vectors = tokenize(texts), open_vectors(self.vectors)
        sentences = Sentences.of(tokens, covering(vectors, tokens), max(self.widths), device)
        start = CNN.random(
            sentences.vectors, distributions.shape[1], self.widths, self.filters, seed
        )
        schedule = batches(
            len(texts),
            len(start.filters.bias),
            epochs=self.epochs,
            batch_size=self.batch_size,
            dropout=self.dropout,
            seed=seed,
        )
        form = trainable(sentences, [start.filters])
        targets = loss_targets(distributions[None], self.kl_weight, device)
        head = descend(form, start.head, sentences, targets, schedule, self.learning_rate)
        require_finite(*head)
        self.cnn_, self.vectors_ = CNN(form.filters()[0], head), vectors

    @torch.inference_mode()
    def _predict(self, texts: list[str]) -> np.ndarray:
        tokens, (filters, head) = tokenize(texts), self.cnn_
        vectors = self.vectors_.lookup(tokens.words)
        sentences = Sentences.of(tokens, vectors, max(filters.widths), filters.bias.device)
        form = WeightForm(sentences, [filters])
        predictions = np.empty((len(texts), len(self.labels_)))
        for rows in chunks_by_size(tokens.lengths, _TOKENS_AT_ONCE):
            predictions[rows] = infer(form, head, sentences.slots(rows))[0]
        return predictions
