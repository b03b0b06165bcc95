"""The interface that every method shares. It follows scikit-learn's conventions."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Set
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from emodist.corpus.scores import as_distributions
from emodist.errors import InputError
from emodist.evaluation.metrics import mean_metrics
from emodist.settings import RULES


class DistributionEstimator(BaseEstimator, ABC):
    """Texts in, a distribution over `labels_` out. A method supplies `_fit` and `_predict`."""

    def fit(self, texts: Iterable[str], scores: ArrayLike, unlabelled: Iterable[str] = ()) -> Self:
        """Learn from `scores`: a row a text and a column a label, on any scale from 0.

        An all-zero row counts as uniform. Methods that can use `unlabelled` texts do.
        """
        for learned in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, learned)
        for name, value in self.get_params(deep=False).items():
            if not RULES[name].holds(value):
                raise InputError(RULES[name].complaint(name, value))
        texts = _as_texts(texts, "texts")
        labels, distributions = _labelled(texts, scores)
        self._fit(texts, distributions, _as_texts(unlabelled, "unlabelled"))
        self.labels_ = labels
        return self

    def predict(self, texts: Iterable[str]) -> np.ndarray:
        """A row for each text, summing to 1, in the order of `labels_`."""
        check_is_fitted(self, "labels_")
        texts = _as_texts(texts, "texts")
        return self._predict(texts) if texts else np.empty((0, len(self.labels_)))

    def score(self, texts: Iterable[str], scores: ArrayLike) -> float:
        """The mean KL divergence, negated: scikit-learn takes higher to be better."""
        texts = _as_texts(texts, "texts")
        predicted = self.predict(texts)
        labels, truth = _labelled(texts, scores)
        if sorted(labels) == sorted(self.labels_):
            truth = truth[:, [labels.index(label) for label in self.labels_]]
        elif hasattr(scores, "columns") or len(labels) != len(self.labels_):
            raise InputError(f"The scores are for {labels}, but the model has {self.labels_}.")
        return -mean_metrics(truth, predicted)["kl"]

    @abstractmethod
    def _fit(self, texts: list[str], distributions: np.ndarray, unlabelled: list[str]) -> None: ...

    @abstractmethod
    def _predict(self, texts: list[str]) -> np.ndarray: ...


def _as_texts(texts: Iterable[str], name: str) -> list[str]:
    # These would iterate without complaint: over letters, keys or column names, or in no order.
    misleading = isinstance(texts, str | Mapping | Set) or getattr(texts, "ndim", 1) != 1
    if misleading or not isinstance(texts, Iterable):
        raise InputError(f"{name} must be a list or one column of strings.")
    listed = list(texts)
    for row, text in enumerate(listed):
        if not isinstance(text, str):
            raise InputError(f"{name}[{row}] is {text!r}, not a string.")
    return listed


def _labelled(texts: list[str], scores: ArrayLike) -> tuple[list[str], np.ndarray]:
    labels, distributions = as_distributions(scores)
    if len(texts) != len(distributions):
        raise InputError(f"There are {len(texts)} texts but {len(distributions)} rows of scores.")
    return labels, distributions
