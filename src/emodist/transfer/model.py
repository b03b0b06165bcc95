"""`EmotionModel`: the default for users."""

import hashlib
import os
from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import cache
from itertools import compress
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.preprocessing import normalize
from threadpoolctl import ThreadpoolController

from emodist.corpus.arguments import Texts, as_texts
from emodist.corpus.repeats import group_repeats, normalise_text
from emodist.corpus.scores import MAX_LABELS, as_distributions, has_mix
from emodist.errors import InputError
from emodist.estimator import Details, Estimator, accept_x_and_y
from emodist.evaluation.scores import judge_scores
from emodist.evaluation.splits import Folds, Split
from emodist.evaluation.verdict import compare_with_mean
from emodist.settings import (
    DEFAULT_ENCODER,
    Device,
    EncoderName,
    PositiveCount,
    RandomState,
    ScaleEnd,
    check_setting,
    check_settings,
)
from emodist.storage import Arrays, Metadata
from emodist.text.features import OptionalFeatures
from emodist.text.language import detect_languages
from emodist.transfer.active_learning import pick_informative_rows, update_covariance
from emodist.transfer.backbone import Backbone
from emodist.transfer.head import fit_standardiser
from emodist.transfer.head_fitting import fit_emotion_head
from emodist.transfer.predictor import Predictor
from emodist.transfer.prior import PriorFeatures
from emodist.transfer.score_head import ScoredRows, guess_scores

MIN_LABELLED, MAX_LABELLED = 3, 200_000
MAX_POOL = 10_000  # texts that `suggest` weighs; a sample of so many stands for any more
_get_thread_pools = cache(ThreadpoolController)


class _Design(NamedTuple):
    """What `suggest` needs of the labelled rows, in a model that has no `EmotionHead` to say it."""

    centre: np.ndarray
    covariance: np.ndarray


class EmotionModel(Predictor, Estimator):
    """A sentence encoder fine-tuned on other corpora, with a Bayesian head for your labels.

    The encoder's LoRA update and its emotion heads are the *prior*. `fit` trains a softmax
    regression on the embedding, which starts from the prior's guesses and tunes itself by
    cross-validation, and a linear regression for each label's score. With one label, or a `floor`
    below 0, there are scores and no mix. docs/reference/transfer.md has the method and accuracy.

    Parameters
    ----------
    encoder : str or path, default="small"
        "small", "large", "multilingual" or "fast", each with its prior; or any sentence encoder's
        hub name or folder, without one.
    features : callable, optional
        From a list of texts to that encoder's embeddings, of shape (n_texts, n_features). It
        saves encoding them again. For a preset they are its own, from `make_backbone().embed`.
    floor, ceiling : float, optional
        The ends of the rating scale. The floor means "not at all", unless it is below 0. Scores are
        predicted between them, or else within the ratings' own range.
    device : str, default="auto"
        "auto", "cpu", "cuda" or "cuda:N".
    random_state : int or None, default=0
        For the folds of the cross-validation, and the pool of `suggest`.

    Attributes
    ----------
    labels_ : list of str, of length n_labels
    validation_ : dict
        Under `labels`, each one's cross-validated `pearson` r with its 95% interval from `low` to
        `high`, its mean absolute error `mae`, the `mae_of_mean` and whether it `beats_mean`, on so
        many `rated_rows`. For the mix, the metrics of the `model` and of always predicting the
        `mean`, on so many `rows` in so many `groups` of near-duplicates; the model's KL less the
        mean's, as a `difference` and its 95% `interval`; and whether it `beats_mean`: that is all
        below 0. Without a mix, `rows`, `groups` and `beats_mean` are about the scores.
    out_of_fold_ : ndarray of shape (rows, n_labels)
        The mixes behind `validation_`.
    out_of_fold_mix_, out_of_fold_scores_ : ndarray of shape (n_rated_texts, n_labels)
        The mix and the scores of each rated text, as learned from the others; NaN for one that was
        not tested. None of these three is saved.

    Examples
    --------
    >>> from emodist import EmotionModel
    >>> from emodist.corpus import sample
    >>> table = sample.read()
    >>> model = EmotionModel().fit(table["text"][:40], table.drop(columns=["id", "text"])[:40])
    >>> model.labels_[model.predict(["Village celebrates its first gold medal"])[0].argmax()]
    'joy'
    >>> model.validation_["beats_mean"]
    True
    """

    _learns_scores = True
    validation_: dict[str, Any]

    def __init__(
        self,
        encoder: EncoderName = DEFAULT_ENCODER,
        *,
        features: OptionalFeatures = None,
        floor: ScaleEnd = None,
        ceiling: ScaleEnd = None,
        device: Device = "auto",
        random_state: RandomState = 0,
    ) -> None:
        self.encoder = encoder
        self.features = features
        self.floor = floor
        self.ceiling = ceiling
        self.device = device
        self.random_state = random_state

    @classmethod
    def pretrained(
        cls,
        encoder: str = DEFAULT_ENCODER,
        device: str = "auto",
        labels: Sequence[str] | None = None,
    ) -> Self:
        """Make a zero-shot model: the prior, with no ratings of yours.

        Parameters
        ----------
        encoder : {"small", "large", "multilingual", "fast"}, default="small"
        device : str, default="auto"
        labels : list of str, optional
            Emotions that the prior knows, such as "worry" and "hope". By default, the basic six.
            One alone has a score and no mix.

        Returns
        -------
        EmotionModel
            Ready to predict.

        Examples
        --------
        >>> from emodist import EmotionModel
        >>> model = EmotionModel.pretrained()
        >>> model.labels_[model.predict(["I am terrified"])[0].argmax()]
        'fear'
        """
        self = cls(encoder, device=device)
        self._start_from_prior(self.make_backbone(), labels)
        self.digests_ = _hash_texts([])
        self.validation_ = {}
        return self

    def _fit_scores(
        self, texts: list[str], labels: list[str], scores: np.ndarray, unlabelled: list[str]
    ) -> None:
        self._fit_weighted(texts, labels, scores, np.ones(len(texts)))

    def _fit_weighted(
        self, texts: list[str], labels: list[str], scores: np.ndarray, weights: np.ndarray
    ) -> None:
        if len(labels) > MAX_LABELS or len(texts) > MAX_LABELLED:
            raise InputError(
                f"There are {len(labels):,} labels and {len(texts):,} labelled texts; "
                f"the limits are {MAX_LABELS} and {MAX_LABELLED:,}."
            )
        self.backbone_, digests = self.make_backbone(), _hash_texts(texts)
        readable = self.backbone_.check_readable(texts)
        texts, scores, weights = [*compress(texts, readable)], scores[readable], weights[readable]
        mixed = has_mix(labels, self.floor)
        has_emotion = self._find_mixes(scores) | (not mixed)
        with_emotion = list(compress(texts, has_emotion))
        if (distinct := len(set(map(normalise_text, with_emotion)))) < MIN_LABELLED:
            raise InputError(
                f"At least {MIN_LABELLED} different texts need a score{' above 0' * mixed}; "
                f"{distinct} have."
            )

        known, rated = self._read_rated(texts, labels, scores, weights)
        folds, places = Folds.draw(texts, self.random_state), np.flatnonzero(readable)
        with _limit_threads(len(texts)):
            self.score_head_, predicted = rated.fit(), rated.predict_out_of_fold(folds.numbers)
            tested, size = folds.tested, rated.embedding_size
            self.out_of_fold_scores_ = _spread_over(len(readable), places[tested], predicted)
            truth = rated.scores[tested]
            self.validation_ = judge_scores(labels, truth, predicted, folds, weights[tested])

            if mixed:
                if not has_emotion.all():
                    folds = Folds.draw(with_emotion, self.random_state)
                tested = np.flatnonzero(has_emotion)[folds.tested]
                self.head_, predicted = fit_emotion_head(
                    known, size, scores, weights, folds.numbers
                )
                self.out_of_fold_ = predicted
                self.out_of_fold_mix_ = _spread_over(len(readable), places[tested], predicted)
                truth = as_distributions(scores[tested])[1]
                self.validation_ |= compare_with_mean(truth, predicted, folds, weights[tested])
            else:
                centre, scale = fit_standardiser(known.features, size, weights)
                covariance = update_covariance((known.features - centre) * scale, counts=weights)
                self.head_, self.design_ = None, _Design(centre, covariance)
        self.digests_ = np.unique(digests)

    def _read_rated(
        self, texts: list[str], labels: list[str], scores: np.ndarray, weights: np.ndarray
    ) -> tuple[PriorFeatures, ScoredRows]:
        """What the mix is learned from, and what the scores are."""
        embeddings, prior = self._embed(self.backbone_, texts), self.backbone_.prior
        known = PriorFeatures.compute(embeddings, prior, labels)
        guesses = guess_scores(known.features, prior, labels)
        ratings = scores + (self.floor or 0)
        # Shares are counted from 0. Of a single score, only the ratings say where the scale starts.
        low = ratings.min() if self.floor is None and len(labels) == 1 else self.floor or 0
        bounds = np.array([low, ratings.max() if self.ceiling is None else self.ceiling], float)
        size = embeddings.shape[1]
        return known, ScoredRows(known.features, size, guesses, ratings, weights, bounds)

    def predict_split_scores(
        self, texts: list[str], scores: np.ndarray, splits: list[Split]
    ) -> list[np.ndarray]:
        """The scores of each split's test rows, had `fit_unchecked` seen its labelled ones."""
        _, rated = self._read_rated(texts, self.labels_, scores, np.ones(len(texts)))
        with _limit_threads(len(texts)):
            return [rated.predict_held_out(x.labelled, x.test) for x in splits]

    def _find_mixes(self, scores: np.ndarray) -> np.ndarray:
        return np.asarray(scores.any(axis=1))

    @accept_x_and_y
    def predict_details(self, texts: Texts) -> Details:
        """Predict each text's mix, how strong its emotion is, and how far off the mix may be.

        Parameters
        ----------
        texts : list or Series of str, of length n_texts

        Returns
        -------
        mix : ndarray of shape (n_texts, n_labels)
            As from `predict`.
        intensity : ndarray of shape (n_texts,)
            From 0, no emotion, to 1.
        uncertainty : ndarray of shape (n_texts,)
            The KL divergence to expect between people's ratings and the mix.

        Examples
        --------
        >>> from emodist import EmotionModel
        >>> texts = ["I am absolutely furious", "The meeting is in room four"]
        >>> mix, intensity, uncertainty = EmotionModel.pretrained().predict_details(texts)
        >>> bool(intensity[0] > intensity[1])
        True
        """
        self._require_fitted()
        if not self.has_mix_:
            raise InputError("This model has scores and no mix. Use predict_scores.")
        texts = as_texts(texts)
        records = self.predict_rows(texts, self.backbone_.check_readable(texts))
        return Details(*(records[field].copy() for field in Details._fields))

    def predict_records(self, texts: Texts) -> np.ndarray:
        self._require_fitted()
        languages = detect_languages(texts := as_texts(texts))
        records = self.predict_rows(texts, self.backbone_.check_readable(texts, languages))
        records["language"] = languages
        return records

    def _predict(self, texts: list[str]) -> np.ndarray:
        return self.predict_details(texts).mix

    def was_fitted_on(self, texts: list[str]) -> np.ndarray:
        """Which texts were rated for `fit`, in any letter case and spacing."""
        return np.isin(_hash_texts(texts), self.digests_)

    def suggest(self, texts: Texts, n: int = 20, labelled: Texts = ()) -> list[int]:
        """Pick the texts most worth labelling next (active learning). It works before `fit` too.

        Parameters
        ----------
        texts : list or Series of str
            The pool to pick from. Repeats, and the texts of `fit`, are skipped.
        n : int, default=20
        labelled : list or Series of str, optional
            More texts that have labels already.

        Returns
        -------
        list of int, of length n at most
            Positions in `texts`, the best first.

        Examples
        --------
        >>> from emodist import EmotionModel
        >>> texts = ["We won the cup", "My dog died", "we won the CUP", "A lovely day"]
        >>> sorted(EmotionModel().suggest(texts, labelled=["My dog died"]))
        [0, 3]
        """
        check_setting("n", n, PositiveCount)
        texts, labelled = as_texts(texts), as_texts(labelled, "labelled")
        fitted = hasattr(self, "labels_")
        backbone = self.backbone_ if fitted else self.make_backbone()
        seen = self.digests_ if fitted else _hash_texts([])

        def sample_unseen(texts: list[str], skipped: np.ndarray) -> np.ndarray:
            rows = np.unique(group_repeats(texts), return_index=True)[1]
            rows = rows[~np.isin(_hash_texts([texts[row] for row in rows]), skipped)]
            rows = np.random.default_rng(self.random_state).permutation(rows)[: max(MAX_POOL, n)]
            return np.sort(rows[backbone.check_readable([texts[row] for row in rows])])

        pool = sample_unseen(texts, np.append(seen, _hash_texts(labelled)))
        done = sample_unseen(labelled, seen)
        if not len(pool):
            return []
        embeddings = self._embed(backbone, [texts[i] for i in pool] + [labelled[i] for i in done])
        centre, before = embeddings.mean(axis=0), None
        if len(seen):  # the head's first features are the embedding, and its last the intercept
            kept, design = np.r_[: len(centre), -1], self.head_ or self.design_
            centre, before = design.centre[kept[:-1]], design.covariance[np.ix_(kept, kept)]
        # At unit length, or the oddest texts would be picked for their length alone.
        candidates, known = np.split(normalize(embeddings - centre), [len(pool)])
        return pool[pick_informative_rows(candidates, update_covariance(known, before), n)].tolist()

    def _export(self) -> tuple[Metadata, Arrays]:
        """With its own copy of the prior, and none of the texts."""
        self._require_fitted()
        backbone, prior = self.backbone_, self.backbone_.prior
        metadata = {
            "labels": self.labels_,
            "settings": {"encoder": os.fspath(self.encoder)}
            | {name: getattr(self, name) for name in ("floor", "ceiling", "random_state")},
            "encoder": backbone.export(),
            "prior": prior and prior.metadata,
            "validation": self.validation_,
        }
        parts = {name: getattr(self, f"{name}_", None) for name in ("head", "score_head", "design")}
        arrays = {name: part._asdict() for name, part in parts.items() if part}
        arrays |= {"labelled": {"digests": self.digests_}, "prior": prior.arrays if prior else {}}
        return metadata, arrays

    @classmethod
    def _restore(cls, metadata: Metadata, arrays: Arrays, device: str, **moved: Any) -> Self:
        self = cls(**metadata["settings"], device=device)
        check_settings(self)
        self._restore_parts(metadata, arrays, device, moved.get("encoder"))
        if "design" in arrays:
            self.design_ = _Design(**arrays["design"])
        self.digests_ = arrays["labelled"]["digests"]
        self.validation_ = metadata["validation"]
        return self

    def make_backbone(self) -> Backbone:
        check_settings(self)
        return Backbone.from_name(self.encoder, self.device)

    def _embed(self, backbone: Backbone, texts: list[str]) -> np.ndarray:
        embeddings = (self.features or backbone.embed)(texts)
        if backbone.prior and embeddings.shape[1] != (
            width := backbone.prior.arrays["weights"].shape[1]
        ):
            raise InputError(
                f"features gave {embeddings.shape[1]} numbers a text, and the embeddings of "
                f"{self.encoder} have {width}. For other embeddings, name their own encoder."
            )
        return embeddings


def _limit_threads(rows: int) -> AbstractContextManager[Any]:
    """On small matrices, BLAS's threads spend longer waiting for each other than working."""
    return _get_thread_pools().limit(limits=1 if rows < 5000 else None, user_api="blas")


def _spread_over(count: int, rows: np.ndarray, values: np.ndarray) -> np.ndarray:
    spread = np.full((count, values.shape[1]), np.nan)
    spread[rows] = values
    return spread


def _hash_texts(texts: list[str]) -> np.ndarray:
    """Enough to know a text again, and not to read it."""
    encoded = (normalise_text(text).encode(errors="replace") for text in texts)
    return np.frombuffer(b"".join(hashlib.sha256(x).digest()[:8] for x in encoded), "<u8")
