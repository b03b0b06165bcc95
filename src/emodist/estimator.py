"""The interface that every method shares. It follows scikit-learn's conventions."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Set
from itertools import compress
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from emodist.corpus.scores import as_distributions, as_scores
from emodist.errors import InputError
from emodist.evaluation.metrics import mean_metrics
from emodist.settings import check_settings


class Estimator(BaseEstimator, ABC):
    """Texts in, a distribution over `labels_` out. Blank texts are neither learned nor guessed."""

    def fit(self, texts: Iterable[str], scores: ArrayLike, unlabelled: Iterable[str] = ()) -> Self:
        """Learn from rated texts.

        Parameters
        ----------
        texts : list or Series of str, of length n_texts
        scores : DataFrame or array of shape (n_texts, n_labels)
            Ratings on any scale from 0. A DataFrame's columns name the labels.
        unlabelled : list or Series of str, optional
            More texts of the same kind, for the methods that can use them.

        Returns
        -------
        self

        Examples
        --------
        >>> import pandas as pd
        >>> from emodist import EmotionModel
        >>> texts = ["We won the cup", "My dog died", "A lovely day", "I miss her"]
        >>> scores = pd.DataFrame({"joy": [4, 0, 3, 0], "sadness": [0, 4, 0, 3]})
        >>> EmotionModel().fit(texts, scores).labels_
        ['joy', 'sadness']
        """
        for learned in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, learned)
        check_settings(self)
        texts, labels, values = _check_labelled(texts, scores)
        others = [text for text in as_texts(unlabelled, "unlabelled") if text.strip()]
        self._fit_scores(texts, labels, values, others)
        self.labels_ = labels
        return self

    def predict(self, texts: Iterable[str]) -> np.ndarray:
        """Predict each text's mix of labels.

        Parameters
        ----------
        texts : list or Series of str, of length n_texts

        Returns
        -------
        ndarray of shape (n_texts, n_labels)
            Shares that sum to 1, in the order of `labels_`. A text without a prediction, such as
            a blank one, has a row of zeros.

        Examples
        --------
        >>> from emodist import EmotionModel
        >>> mixes = EmotionModel.pretrained().predict(["We won the cup", ""])
        >>> mixes.shape, mixes.sum(axis=1).round(6).tolist()
        ((2, 6), [1.0, 0.0])
        """
        self._require_fitted()
        texts = as_texts(texts)
        mixes = np.zeros((len(texts), len(self.labels_)))
        if any(written := _is_written(texts)):
            mixes[written] = self._predict(list(compress(texts, written)))
        return mixes

    def score(self, texts: Iterable[str], scores: ArrayLike) -> float:
        """Measure how near the predictions are to people's ratings.

        Parameters
        ----------
        texts : list or Series of str, of length n_texts
        scores : DataFrame or array of shape (n_texts, n_labels)
            A DataFrame's columns are matched to `labels_` by name.

        Returns
        -------
        float
            The mean KL divergence, negated, since scikit-learn takes higher to be better.

        Examples
        --------
        >>> from emodist import EmotionModel
        >>> model, joy, fear = EmotionModel.pretrained(), [0, 0, 0, 1, 0, 0], [0, 0, 1, 0, 0, 0]
        >>> model.score(["A lovely day"], [joy]) > model.score(["A lovely day"], [fear])
        True
        """
        self._require_fitted()
        texts, labels, values = _check_labelled(texts, scores)
        if sorted(labels) == sorted(self.labels_):
            values = values[:, [labels.index(label) for label in self.labels_]]
        elif hasattr(scores, "columns") or len(labels) != len(self.labels_):
            raise InputError(f"The scores are for {labels}, but the model has {self.labels_}.")
        predicted = self.predict(texts)
        judged = self._has_mix(values) & predicted.any(axis=1)
        return -mean_metrics(as_distributions(values[judged])[1], predicted[judged])["kl"]

    def _require_fitted(self) -> None:
        check_is_fitted(self, "labels_")

    def _has_mix(self, scores: np.ndarray) -> np.ndarray:
        return np.ones(len(scores), bool)

    @abstractmethod
    def _fit_scores(
        self, texts: list[str], labels: list[str], scores: np.ndarray, unlabelled: list[str]
    ) -> None: ...

    @abstractmethod
    def _predict(self, texts: list[str]) -> np.ndarray: ...


class DistributionEstimator(Estimator):
    """Under the paper's protocol: only the shares count, and an all-zero row is uniform.

    A method supplies `_fit` and `_predict`.
    """

    def _fit_scores(
        self, texts: list[str], labels: list[str], scores: np.ndarray, unlabelled: list[str]
    ) -> None:
        self._fit(texts, as_distributions(scores)[1], unlabelled)

    @abstractmethod
    def _fit(self, texts: list[str], distributions: np.ndarray, unlabelled: list[str]) -> None: ...


def as_texts(texts: Iterable[str], name: str = "texts") -> list[str]:
    # These would iterate without complaint: over letters, keys or column names, or in no order.
    misleading = isinstance(texts, str | Mapping | Set) or getattr(texts, "ndim", 1) != 1
    if misleading or not isinstance(texts, Iterable):
        raise InputError(f"{name} must be a list or one column of strings.")
    listed = list(texts)
    for row, text in enumerate(listed):
        if not isinstance(text, str):
            raise InputError(f"{name}[{row}] is {text!r}, not a string.")
    return listed


def _is_written(texts: list[str]) -> list[bool]:
    return [bool(text.strip()) for text in texts]


def _check_labelled(
    texts: Iterable[str], scores: ArrayLike
) -> tuple[list[str], list[str], np.ndarray]:
    texts, (labels, values) = as_texts(texts), as_scores(scores)
    if len(texts) != len(values):
        raise InputError(f"There are {len(texts)} texts but {len(values)} rows of scores.")
    if not any(written := _is_written(texts)):
        raise InputError("Every labelled text is blank.")
    return list(compress(texts, written)), labels, values[written]
