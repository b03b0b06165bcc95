"""The interface that every method shares. It follows scikit-learn's conventions."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from functools import wraps
from itertools import compress
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.metadata_routing import UNUSED
from sklearn.utils.validation import check_is_fitted

from emodist.corpus.arguments import (
    RatedTexts,
    Scale,
    Scores,
    Texts,
    as_texts,
    find_written,
    read_rated_texts,
)
from emodist.corpus.predictions import Details, PredictionSchema
from emodist.corpus.scale import require_variation
from emodist.corpus.scores import as_distributions, as_scores, require_mix
from emodist.errors import InputError
from emodist.evaluation.metrics import mean_metrics
from emodist.settings import check_settings
from emodist.text.language import detect_languages

if TYPE_CHECKING:
    import pandas as pd


def accept_x_and_y[**P, T](method: Callable[P, T]) -> Callable[P, T]:
    """Let `texts` and `scores` be passed by scikit-learn's names too."""

    @wraps(method)
    def call(*arguments: P.args, **keywords: P.kwargs) -> T:
        for theirs, ours in ("X", "texts"), ("y", "scores"):
            if theirs in keywords and ours not in keywords:
                keywords[ours] = keywords.pop(theirs)
        return method(*arguments, **keywords)

    return call


class Estimator(PredictionSchema, TransformerMixin, BaseEstimator, ABC):
    """Texts in, a distribution over `labels_` out. Blank texts are neither learned nor guessed."""

    # scikit-learn takes every parameter but X and y for metadata, unless it is told otherwise.
    __metadata_request__fit: ClassVar = {"texts": UNUSED, "scores": UNUSED}
    __metadata_request__score: ClassVar = {"texts": UNUSED, "scores": UNUSED}
    __metadata_request__predict: ClassVar = {"texts": UNUSED}

    _learns_scores: ClassVar = False  # or else it needs two labels or more, to learn their mix

    @accept_x_and_y
    def fit(
        self,
        texts: Texts,
        scores: Scores,
        unlabelled: Texts = (),
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Learn from rated texts.

        Parameters
        ----------
        texts : list, Series or one-column DataFrame of str, of length n_texts
            Or `X`. Missing and blank texts are left out.
        scores : DataFrame or array of shape (n_texts, n_labels), or n_texts label names
            Or `y`. Ratings from `floor`, or else from 0, with a DataFrame's columns as the labels;
            or for each text, the name of its label or a list of them. A text with no score at all
            is unlabelled, and any other NaN is "no answer", as NA is in a file. One column of
            numbers is one score, unless they are whole, the estimator has no `floor` or `ceiling`,
            and the column has no name, or one such as `label`: then they stand for classes.
        unlabelled : list or Series of str, optional
            More texts of the same kind, for the methods that can use them.
        sample_weight : array of shape (n_texts,), optional
            Only their ratios matter, and 0 leaves a text out. A method that cannot weigh texts
            refuses any that differ otherwise.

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
        self._reset()
        has_scale = hasattr(self, "floor")  # or nothing could answer a question about it
        scale = self._get_scale(ask=has_scale)
        is_score = self._learns_scores and scale != (None, None)
        rated = read_rated_texts(texts, scores, sample_weight, scale, is_score)
        if rated.are_names or not self._learns_scores:
            require_mix(rated.labels)
        if has_scale:
            require_variation(rated.scores, scale.floor if self._learns_scores else 0)
        others = as_texts(unlabelled, "unlabelled")
        if (rated.weights == 1).all():
            others = rated.unrated + list(compress(others, find_written(others)))
            self._fit_scores(rated.texts, rated.labels, rated.scores, others)
        else:
            self._fit_weighted(rated.texts, rated.labels, rated.scores, rated.weights)
        self.labels_ = rated.labels
        return self

    def fit_unchecked(
        self, texts: Iterable[str], scores: ArrayLike, unlabelled: Iterable[str] = ()
    ) -> Self:
        """`fit`, for rows that have been read already: no text is blank, and scores start from 0.

        It asks nothing about their scale, which a part of the rows could not answer.
        """
        self._reset()
        labels, values = as_scores(scores)
        if not self._learns_scores:
            require_mix(labels)
        self._fit_scores(list(texts), labels, values, list(unlabelled))
        self.labels_ = labels
        return self

    @accept_x_and_y
    def predict(self, texts: Texts) -> np.ndarray:
        """Predict each text's mix of labels.

        Parameters
        ----------
        texts : list, Series or one-column DataFrame of str, of length n_texts

        Returns
        -------
        ndarray of shape (n_texts, n_labels)
            Shares that sum to 1, in the order of `labels_`. A text without a prediction, such as
            a blank or missing one, has a row of zeros. From a model without a mix, it is
            `predict_scores`.

        Examples
        --------
        >>> from emodist import EmotionModel
        >>> mixes = EmotionModel.pretrained().predict(["We won the cup", ""])
        >>> mixes.shape, mixes.sum(axis=1).round(6).tolist()
        ((2, 6), [1.0, 0.0])
        """
        self._require_fitted()
        if not self.has_mix_:
            return self.predict_scores(texts)
        texts = as_texts(texts)
        mixes = np.zeros((len(texts), len(self.labels_)))
        if (written := find_written(texts)).any():
            mixes[written] = self._predict(list(compress(texts, written)))
        return mixes

    @accept_x_and_y
    def predict_details(self, texts: Texts) -> Details:
        """`predict`, with NaN for the intensity and uncertainty that this method does not know."""
        mix = self.predict(texts)
        return Details(mix, *np.full((2, len(mix)), np.nan))

    @accept_x_and_y
    def predict_scores(self, texts: Texts) -> np.ndarray:
        """Predict the rating that people would give each text for each label.

        Parameters
        ----------
        texts : list, Series or one-column DataFrame of str, of length n_texts

        Returns
        -------
        ndarray of shape (n_texts, n_labels)
            From `floor` to `ceiling`, or from 0 to 1 for a `pretrained` model. A text without a
            prediction has NaN.

        Examples
        --------
        >>> from emodist import EmotionModel
        >>> texts = ["We won the cup", "A lovely day", "The test is tomorrow", "I may lose my job"]
        >>> model = EmotionModel(floor=1, ceiling=9).fit(texts, [1, 1, 6, 9])
        >>> calm, worried = model.predict_scores(["A lovely cup", "I may fail the test"])[:, 0]
        >>> bool(1 <= calm < worried <= 9)
        True
        """
        self._require_fitted()
        if not self.has_scores_:
            raise InputError(
                "This model has a mix and no scores. An EmotionModel has both, unless an earlier "
                "release saved it: then fit it again."
            )
        return self.predict_records(texts)["scores"].copy()

    def predict_records(self, texts: Texts) -> np.ndarray:
        """All that the model predicts, from one reading of the texts, as a structured array.

        Its fields are `mix`, `intensity`, `uncertainty`, `scores`, `language` and `scored`: whether
        the text has a prediction. `mix` or `scores` has no columns if the model has none.
        """
        self._require_fitted()
        records = self.make_records(len(texts := as_texts(texts)))
        records["mix"], records["intensity"], records["uncertainty"] = self.predict_details(texts)
        records["scored"], records["language"] = records["mix"].any(axis=1), detect_languages(texts)
        return records

    @accept_x_and_y
    def predict_frame(self, texts: Texts) -> "pd.DataFrame":
        """Predict the columns that `emodist predict` adds to a file.

        Parameters
        ----------
        texts : list, Series or one-column DataFrame of str, of length n_texts

        Returns
        -------
        DataFrame
            With a mix, `p_<label>` for each label, `dominant`, `intensity` and `uncertainty`; with
            scores, `score_<label>`; and `language`. It has the index of `texts`. Where there is no
            prediction, there is NaN.

        Examples
        --------
        >>> import pandas as pd
        >>> from emodist import EmotionModel
        >>> posts = pd.DataFrame({"text": ["I am terrified", None]}, index=["a", "b"])
        >>> scored = posts.join(EmotionModel.pretrained().predict_frame(posts["text"]))
        >>> scored.loc["a", "dominant"], bool(scored.loc["b"].isna().all())
        ('fear', True)
        """
        import pandas as pd  # not at the top: the numerical core imports without it

        index = texts.index if isinstance(texts, pd.Series | pd.DataFrame) else None
        return self.tabulate(self.predict_records(texts), index)

    def explain(self, texts: Texts, measure: str | None = None) -> "pd.DataFrame":
        """Measure what each word adds to each label's prediction, by leaving it out.

        Parameters
        ----------
        texts : list, Series or one-column DataFrame of str
        measure : {"share", "score"}, optional
            Shares by default, where the model has a mix.

        Returns
        -------
        DataFrame
            A row a word: `row`, the text's position; `start` and `end`, the word's place in the
            text; `word`; and `effect_<label>` for each label.

        Examples
        --------
        >>> from emodist import EmotionModel
        >>> words = EmotionModel.pretrained().explain(["The storm terrified us"])
        >>> words.loc[words["effect_fear"].idxmax(), "word"]
        'terrified'
        """
        from emodist.text.occlusion import explain_words, is_of_scores  # it imports pandas

        self._require_fitted()
        return explain_words(self, as_texts(texts), is_of_scores(self, measure))

    def transform(self, X: Texts) -> np.ndarray:
        """`predict`, as features for the next step of a scikit-learn `Pipeline`."""
        return self.predict(X)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        """The names of `transform`'s columns: `p_<label>`, or without a mix `score_<label>`."""
        self._require_fitted()
        prefix = "p" if self.has_mix_ else "score"
        return np.array([f"{prefix}_{label}" for label in self.labels_], object)

    @accept_x_and_y
    def score(self, texts: Texts, scores: Scores, sample_weight: ArrayLike | None = None) -> float:
        """Measure how near the predictions are to people's ratings.

        Parameters
        ----------
        texts, scores, sample_weight
            As for `fit`. A DataFrame's columns are matched to `labels_` by name.

        Returns
        -------
        float
            The mean KL divergence, or without a mix the mean absolute error. It is negated, since
            scikit-learn takes higher to be better.

        Examples
        --------
        >>> from emodist import EmotionModel
        >>> model, joy, fear = EmotionModel.pretrained(), [0, 0, 0, 1, 0, 0], [0, 0, 1, 0, 0, 0]
        >>> model.score(["A lovely day"], [joy]) > model.score(["A lovely day"], [fear])
        True
        """
        self._require_fitted()
        scale = self._get_scale(ask=False)
        rated = read_rated_texts(texts, scores, sample_weight, scale, not self.has_mix_)
        values = _align_scores(rated, self.labels_, by_name=hasattr(scores, "columns"))
        predicted = self.predict(rated.texts)
        if not self.has_mix_:
            errors = np.abs(values + (scale.floor or 0) - predicted).mean(axis=1)
            return -float(np.ma.average(np.ma.masked_invalid(errors), weights=rated.weights))
        if not (judged := self._find_mixes(values) & predicted.any(axis=1)).any():
            raise InputError("No text has both a prediction and a score above the floor.")
        truth = as_distributions(values[judged])[1]
        return -mean_metrics(truth, predicted[judged], rated.weights[judged])["kl"]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.target_tags.required = True
        return tags

    def _reset(self) -> None:
        for learned in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, learned)
        check_settings(self)

    def _get_scale(self, *, ask: bool) -> Scale:
        """An end that is None is asked about, where the scores leave it in doubt."""
        floor, ceiling = getattr(self, "floor", None), getattr(self, "ceiling", None)
        if ask:
            return Scale(floor, ceiling)
        return Scale(floor or 0, np.inf if ceiling is None else ceiling)

    def _require_fitted(self) -> None:
        check_is_fitted(self, "labels_")

    def _find_mixes(self, scores: np.ndarray) -> np.ndarray:
        return np.ones(len(scores), bool)

    def _fit_weighted(
        self, texts: list[str], labels: list[str], scores: np.ndarray, weights: np.ndarray
    ) -> None:
        raise InputError(
            f"{type(self).__name__} cannot weigh texts, so a sample_weight that is not 0 must be "
            "the same for all. EmotionModel can."
        )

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


def _align_scores(rated: RatedTexts, labels: list[str], by_name: bool) -> np.ndarray:
    """The scores, with a column for each of a model's `labels`."""
    names = [label.lower() for label in labels] if rated.are_names else labels
    if set(rated.labels) == set(names) or (rated.are_names and set(rated.labels) < set(names)):
        aligned = np.zeros((len(rated.scores), len(names)))
        aligned[:, [names.index(label) for label in rated.labels]] = rated.scores
        return aligned
    if by_name or rated.are_names or len(rated.labels) != len(labels):
        raise InputError(f"The scores are for {rated.labels}, but the model has {labels}.")
    return rated.scores
