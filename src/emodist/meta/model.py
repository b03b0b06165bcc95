"""EDL-Meta as an estimator: Algorithm 1 of the paper, by the same functions as the pipeline."""

import os
from typing import Any, Self

import numpy as np

from emodist.errors import InputError
from emodist.estimator import DistributionEstimator
from emodist.files import resolve_location
from emodist.hardware import pick_device
from emodist.meta.adaptation import adapt_and_predict
from emodist.meta.cnn import CNN
from emodist.meta.cp import Decomposition, TensorEmbeddings
from emodist.meta.maml import MAMLSettings, Problem, meta_train
from emodist.meta.tasks import find_neighbours, make_tasks, require_enough_labelled
from emodist.seeds import resolve_seed
from emodist.settings import (
    Count,
    Device,
    Dropout,
    FilterCount,
    LearningRate,
    Neighbours,
    Order,
    PositiveCount,
    RandomState,
    Rank,
    ScaleEnd,
    Share,
    TaskCount,
    Widths,
    Window,
)
from emodist.storage import Arrays, Metadata, Storable
from emodist.text.features import OptionalFeatures
from emodist.text.record import Record
from emodist.text.tokens import tokenize
from emodist.text.vector_sources import DEFAULT_VECTORS, EncoderVectors, VectorSource, open_vectors
from emodist.text.vectors import WordTable, lookup_corpus_words


class EDLMeta(DistributionEstimator, Storable):
    """A text CNN, meta-learned by MAML and adapted to each sentence's nearest labelled neighbours.

    This is the method of Zhao & Ma (EMNLP 2019), with their settings but for `vectors`. The
    capital and Greek letters below are theirs.

    Parameters
    ----------
    vectors : str or path, default="intfloat/e5-small-v2"
        Word vectors: a word2vec or GloVe file, a name in gensim's downloader, or a sentence
        encoder.
    features : callable, optional
        From a list of texts to an array of shape (n_texts, n_features). Neighbours are then found
        among these, and no tensor is decomposed.
    window : int, default=5
        H: two words co-occur if they fit in a run of so many tokens.
    rank : int, default=5
        R: the rank of the CP decomposition, and so the size of a sentence's embedding.
    max_sweeps : int, default=200
        Of alternating least squares.
    tolerance : float, default=1e-4
        The decomposition stops when a sweep raises its fit by less than this share.
    neighbours : int, default=20
        K: the sentences in a task, and those that a prediction adapts to.
    widths : sequence of int, default=(3, 4, 5)
        Of the filters, in words.
    filters : int, default=100
        Of each width.
    dropout : float, default=0.5
    kl_weight : float, default=0.7
        Gamma: the KL divergence's share of the loss. The rest is cross-entropy with the dominant
        label.
    iterations : int, default=1000
        Outer updates of MAML.
    tasks_per_iteration : int, default=5
        L: their meta-gradients are averaged.
    inner_rate : float, default=0.01
        Alpha: the learning rate of the inner step, and of adaptation.
    outer_rate : float, default=0.1
        Beta: the learning rate of the outer update.
    order : {1, 2}, default=1
        Of the meta-gradient. 2 differentiates through the inner step.
    adapt_epochs : int, default=5
        Over a sentence's neighbours. 0 turns adaptation off.
    adapt_batch_size : int, default=10
    floor, ceiling : float, optional
        The ends of the rating scale. The floor means "not at all".
    device : str, default="auto"
        "auto", "cpu", "cuda" or "cuda:N".
    random_state : int or None, default=0

    Attributes
    ----------
    labels_ : list of str, of length n_labels
    decomposition_ : Decomposition
        The CP factors, as `cp_tensor`; the `fits` after each sweep; and whether it `converged`.

    Examples
    --------
    >>> from emodist import EDLMeta
    >>> from emodist.corpus import sample
    >>> table = sample.read()
    >>> texts, scores = table["text"], table.drop(columns=["id", "text"])
    >>> model = EDLMeta(iterations=50).fit(texts[:30], scores[:30], unlabelled=texts[30:40])
    >>> model.predict(texts[30:40]).shape
    (10, 6)
    """

    method = "edl_meta"
    movable = ("vectors",)

    def __init__(
        self,
        vectors: VectorSource = DEFAULT_VECTORS,
        *,
        features: OptionalFeatures = None,
        window: Window = 5,
        rank: Rank = 5,
        max_sweeps: PositiveCount = 200,
        tolerance: Share = 1e-4,
        neighbours: Neighbours = 20,
        widths: Widths = (3, 4, 5),
        filters: FilterCount = 100,
        dropout: Dropout = 0.5,
        kl_weight: Share = 0.7,
        iterations: Count = 1000,
        tasks_per_iteration: TaskCount = 5,
        inner_rate: LearningRate = 0.01,
        outer_rate: LearningRate = 0.1,
        order: Order = 1,
        adapt_epochs: Count = 5,
        adapt_batch_size: PositiveCount = 10,
        floor: ScaleEnd = None,
        ceiling: ScaleEnd = None,
        device: Device = "auto",
        random_state: RandomState = 0,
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
        self.floor = floor
        self.ceiling = ceiling
        self.device = device
        self.random_state = random_state

    def _fit(self, texts: list[str], distributions: np.ndarray, unlabelled: list[str]) -> None:
        require_enough_labelled(len(texts))
        seed = resolve_seed(self.random_state)
        vectors, tokens = open_vectors(self.vectors, self.device), tokenize(texts)
        matrix = lookup_corpus_words(vectors, tokens)

        if self.features:
            self.features_ = self.features
        else:
            self.features_ = tensor = TensorEmbeddings.from_corpus(
                texts + unlabelled, self.window, self.rank, self.max_sweeps, self.tolerance
            )
            self.decomposition_ = tensor.decomposition
        self.embeddings_ = self.features_(texts)
        tasks = make_tasks(self.embeddings_, self.neighbours, seed)

        problem = Problem(np.arange(len(texts)), distributions, tasks, seed)
        settings = MAMLSettings(*(getattr(self, name) for name in MAMLSettings._fields))
        (self.cnn_,) = meta_train(tokens, matrix, [problem], settings, self.device)

        self.vectors_, self.seed_ = vectors, seed
        self.texts_, self.distributions_ = texts, distributions

    def _predict(self, texts: list[str]) -> np.ndarray:
        tokens = tokenize(self.texts_ + texts)
        labelled, wanted = np.split(np.arange(len(tokens.lengths)), [len(self.texts_)])
        return adapt_and_predict(
            self.cnn_,
            tokens,
            self.vectors_.lookup(tokens.words),
            labelled,
            self.distributions_,
            wanted,
            find_neighbours(self.embeddings_, self.features_(texts), self.neighbours),
            epochs=self.adapt_epochs,
            batch_size=self.adapt_batch_size,
            inner_rate=self.inner_rate,
            kl_weight=self.kl_weight,
            dropout=self.dropout,
            seed=self.seed_,
        )

    def _export(self) -> tuple[Metadata, Arrays]:
        """With the labelled texts and the corpus's words: adaptation needs them."""
        self._require_fitted()
        if not isinstance(tensor := self.features_, TensorEmbeddings):
            raise InputError("A model whose `features` are a function cannot be saved.")
        metadata: Metadata = {"labels": self.labels_, "seed": self.seed_, "texts": self.texts_}
        metadata |= {"settings": self.get_params(deep=False), "words": list(tensor.words.index)}
        arrays: Arrays = {
            "cnn": self.cnn_.to_arrays(),
            "decomposition": vars(tensor.decomposition),
            "labelled": {"distributions": self.distributions_, "vectors": self._lookup_labelled()},
        }
        if isinstance(self.vectors, WordTable):  # it has no other home
            metadata["vectors"] = list(self.vectors.index)
            arrays["vectors"] = {"matrix": self.vectors.lookup(metadata["vectors"])}
            metadata["settings"]["vectors"] = None
        elif isinstance(self.vectors, str | os.PathLike):
            metadata["settings"]["vectors"] = resolve_location(self.vectors)
            if isinstance(self.vectors_, EncoderVectors):
                metadata["encoder"] = self.vectors_.record.export()
                metadata["settings"]["vectors"] = self.vectors_.record.name
        else:
            raise InputError("Only word vectors from a file, a name or a WordTable can be saved.")
        return metadata, arrays

    @classmethod
    def _restore(cls, metadata: Metadata, arrays: Arrays, device: str, **moved: Any) -> Self:
        self = cls(**metadata["settings"] | moved | {"device": device})
        if self.vectors is None:
            self.vectors = WordTable.from_words(metadata["vectors"], arrays["vectors"]["matrix"])
        self.labels_, self.seed_, self.texts_ = (metadata[x] for x in ("labels", "seed", "texts"))
        encoder = metadata.get("encoder", {"name": metadata["settings"]["vectors"] or ""})
        self.vectors_ = open_vectors(self.vectors, device, Record.parse_encoder(encoder))
        current, saved = self._lookup_labelled(), arrays["labelled"]["vectors"]
        if current.shape != saved.shape or not np.allclose(current, saved, atol=1e-3):
            raise InputError(f"{self.vectors} has other word vectors than the model was fitted on.")
        self.cnn_ = CNN.from_arrays(arrays["cnn"], pick_device(self.device))
        self.decomposition_ = Decomposition(**arrays["decomposition"])
        self.features_ = TensorEmbeddings(self.decomposition_, metadata["words"], self.window)
        self.embeddings_ = self.features_(self.texts_)
        self.distributions_ = arrays["labelled"]["distributions"]
        return self

    def _lookup_labelled(self) -> np.ndarray:
        """The vectors of the labelled texts' words."""
        return self.vectors_.lookup(tokenize(self.texts_).words)
