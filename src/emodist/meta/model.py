"""EDL-Meta as an estimator: the pipeline's steps, in memory."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np

from emodist import storage
from emodist.errors import InputError
from emodist.estimator import DistributionEstimator
from emodist.hardware import pick_device
from emodist.meta.adaptation import adapt_and_predict
from emodist.meta.cnn import CNN
from emodist.meta.cp import Decomposition
from emodist.meta.embeddings import TensorEmbeddings
from emodist.meta.maml import Recipe
from emodist.meta.seeds import fixed_seed
from emodist.meta.sentences import Sentences
from emodist.meta.tasks import make_tasks, nearest, require_enough_labelled
from emodist.meta.training import Problem, meta_train
from emodist.text.features import Features
from emodist.text.sources import DEFAULT_VECTORS, VectorSource, open_vectors
from emodist.text.tokens import tokenize
from emodist.text.vectors import WordTable, covering


class EDLMeta(DistributionEstimator):
    """Meta-learned text CNN, adapted to each sentence's nearest labelled neighbours.

    The defaults are those of Zhao & Ma (EMNLP 2019), but for `vectors`. docs/settings.md explains
    each setting.

    After `fit`: `labels_`, `decomposition_` (the CP factors, their fit and convergence) and `cnn_`.
    """

    movable = ("vectors",)  # what `load` may be told the new place of

    def __init__(
        self,
        vectors: VectorSource = DEFAULT_VECTORS,
        *,
        features: Features | None = None,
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
        self.features = features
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
        vectors, tokens = open_vectors(self.vectors), tokenize(texts)
        sentences = Sentences.of(tokens, covering(vectors, tokens), max(self.widths), device)

        if self.features:
            self.features_ = self.features
        else:
            self.features_ = tensor = TensorEmbeddings.of(
                texts + unlabelled, self.window, self.rank, self.max_sweeps, self.tolerance
            )
            self.decomposition_ = tensor.decomposition
        self.embeddings_ = self.features_(texts)
        tasks = make_tasks(self.embeddings_, self.neighbours, seed)

        start = CNN.random(
            sentences.vectors, distributions.shape[1], self.widths, self.filters, seed
        )
        problem = Problem(start, np.arange(len(texts)), distributions, tasks, seed)
        recipe = Recipe(*(getattr(self, name) for name in Recipe._fields))
        (self.cnn_,) = meta_train(sentences, [problem], recipe)

        self.vectors_, self.seed_ = vectors, seed
        self.texts_, self.distributions_ = texts, distributions

    def _predict(self, texts: list[str]) -> np.ndarray:
        tokens, filters = tokenize(self.texts_ + texts), self.cnn_.filters
        labelled, wanted = np.split(np.arange(len(tokens.lengths)), [len(self.texts_)])
        vectors = self.vectors_.lookup(tokens.words)
        return adapt_and_predict(
            self.cnn_,
            Sentences.of(tokens, vectors, max(filters.widths), filters.bias.device),
            labelled,
            self.distributions_,
            wanted,
            nearest(self.embeddings_, self.features_(texts), self.neighbours),
            epochs=self.adapt_epochs,
            batch_size=self.adapt_batch_size,
            learning_rate=self.inner_rate,
            kl_weight=self.kl_weight,
            dropout=self.dropout,
            seed=self.seed_,
        )

    def save(self, folder: str | os.PathLike[str]) -> None:
        """The folder holds the labelled texts and the corpus's words: adaptation needs them."""
        self._require_fitted()
        if not isinstance(tensor := self.features_, TensorEmbeddings):
            raise InputError("A model whose `features` are a function cannot be saved.")
        about: storage.About = {"labels": self.labels_, "seed": self.seed_, "texts": self.texts_}
        about |= {"settings": self.get_params(deep=False), "words": list(tensor.words.index)}
        arrays: storage.Arrays = {
            "cnn": self.cnn_.arrays(),
            "decomposition": vars(tensor.decomposition),
            "labelled": {"distributions": self.distributions_, "vectors": self._own_vectors()},
        }
        if isinstance(self.vectors, WordTable):  # it has no other home
            about["vectors"] = list(self.vectors.index)
            arrays["vectors"] = {"matrix": self.vectors.lookup(about["vectors"])}
            about["settings"]["vectors"] = None
        elif isinstance(self.vectors, str | os.PathLike):
            about["settings"]["vectors"] = storage.findable(self.vectors)
        else:
            raise InputError("Only word vectors from a file, a name or a WordTable can be saved.")
        storage.write(Path(folder), "edl_meta", about, arrays)

    @classmethod
    def _restore(cls, about: storage.About, arrays: storage.Arrays, **changes: object) -> Self:
        self = cls(**about["settings"] | changes)
        if self.vectors is None:
            self.vectors = WordTable.of(about["vectors"], arrays["vectors"]["matrix"])
        self.labels_, self.seed_, self.texts_ = about["labels"], about["seed"], about["texts"]
        self.vectors_ = open_vectors(self.vectors)
        now, then = self._own_vectors(), arrays["labelled"]["vectors"]
        if now.shape != then.shape or not np.allclose(now, then, atol=1e-3):
            raise InputError(f"{self.vectors} has other word vectors than the model was fitted on.")
        self.cnn_ = CNN.from_arrays(arrays["cnn"], pick_device(self.device))
        self.decomposition_ = Decomposition(**arrays["decomposition"])
        self.features_ = TensorEmbeddings(self.decomposition_, about["words"], self.window)
        self.embeddings_ = self.features_(self.texts_)
        self.distributions_ = arrays["labelled"]["distributions"]
        return self

    def _own_vectors(self) -> np.ndarray:
        return self.vectors_.lookup(tokenize(self.texts_).words)
