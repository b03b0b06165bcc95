"""EDL-Meta as an estimator: the pipeline's steps, in memory."""

from collections.abc import Sequence

import numpy as np

from emodist.estimator import DistributionEstimator
from emodist.meta.adaptation import adapt_and_predict
from emodist.meta.cnn import CNN
from emodist.meta.cp import cp_als, fold_in
from emodist.meta.maml import Recipe
from emodist.meta.seeds import fixed_seed
from emodist.meta.sentences import Sentences, pick_device
from emodist.meta.tasks import make_tasks, nearest, require_enough_labelled
from emodist.meta.tensor import cooccurrences
from emodist.meta.training import Problem, meta_train
from emodist.text.sources import DEFAULT_VECTORS, VectorSource, open_vectors
from emodist.text.tokens import tokenize
from emodist.text.vectors import WordTable, covering


class EDLMeta(DistributionEstimator):
    """Meta-learned text CNN, adapted to each sentence's nearest labelled neighbours.

    The defaults are those of Zhao & Ma (EMNLP 2019), but for `vectors`. docs/settings.md explains
    each setting.

    After `fit`: `labels_`, `decomposition_` (the CP factors, their fit and convergence) and `cnn_`.
    """

    def __init__(
        self,
        vectors: VectorSource = DEFAULT_VECTORS,
        *,
        window: int = 5,
        rank: int = 5,
        max_sweeps: int = 200,
        tolerance: float = 1e-4,
        neighbours: int = 20,
        widths: Sequence[int] = (3, 4, 5),
        filters: int = 100,
        dropout: float = 0.5,
        kl_weight: float = 0.7,
        iterations: int = 1000,
        tasks_per_iteration: int = 5,
        inner_rate: float = 0.01,
        outer_rate: float = 0.1,
        order: int = 1,
        adapt_epochs: int = 5,
        adapt_batch_size: int = 10,
        device: str = "auto",
        random_state: int | None = 0,
    ) -> None:
        self.vectors = vectors
        self.window = window
        self.rank = rank
        self.max_sweeps = max_sweeps
        self.tolerance = tolerance
        self.neighbours = neighbours
        self.widths = widths
        self.filters = filters
        self.dropout = dropout
        self.kl_weight = kl_weight
        self.iterations = iterations
        self.tasks_per_iteration = tasks_per_iteration
        self.inner_rate = inner_rate
        self.outer_rate = outer_rate
        self.order = order
        self.adapt_epochs = adapt_epochs
        self.adapt_batch_size = adapt_batch_size
        self.device = device
        self.random_state = random_state

    def _fit(self, texts: list[str], distributions: np.ndarray, unlabelled: list[str]) -> None:
        require_enough_labelled(len(texts))
        device, seed = pick_device(self.device), fixed_seed(self.random_state)
        corpus = tokenize(texts + unlabelled)
        vectors, tokens = open_vectors(self.vectors), tokenize(texts)
        sentences = Sentences.of(tokens, covering(vectors, tokens), max(self.widths), device)

        decomposition = cp_als(
            cooccurrences(corpus, self.window),
            rank=self.rank,
            max_sweeps=self.max_sweeps,
            tolerance=self.tolerance,
        )
        tasks = make_tasks(decomposition.sentence_factors[: len(texts)], self.neighbours, seed)

        start = CNN.random(
            sentences.vectors, distributions.shape[1], self.widths, self.filters, seed
        )
        problem = Problem(start, np.arange(len(texts)), distributions, tasks, seed)
        recipe = Recipe(*(getattr(self, name) for name in Recipe._fields))
        (self.cnn_,) = meta_train(sentences, [problem], recipe)

        self.decomposition_ = decomposition
        self.word_factors_ = WordTable.of(corpus.words, decomposition.word_factors)
        self.vectors_, self.seed_ = vectors, seed
        self.texts_, self.distributions_ = texts, distributions

    def _predict(self, texts: list[str]) -> np.ndarray:
        tokens, filters = tokenize(self.texts_ + texts), self.cnn_.filters
        labelled, wanted = np.split(np.arange(len(tokens.lengths)), [len(self.texts_)])
        embeddings = fold_in(tokens, self.word_factors_, self.window)
        vectors = self.vectors_.lookup(tokens.words)
        return adapt_and_predict(
            self.cnn_,
            Sentences.of(tokens, vectors, max(filters.widths), filters.bias.device),
            labelled,
            self.distributions_,
            wanted,
            nearest(embeddings[labelled], embeddings[wanted], self.neighbours),
            epochs=self.adapt_epochs,
            batch_size=self.adapt_batch_size,
            learning_rate=self.inner_rate,
            kl_weight=self.kl_weight,
            dropout=self.dropout,
            seed=self.seed_,
        )
