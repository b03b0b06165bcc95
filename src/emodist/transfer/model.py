"""`EmotionModel`: the default for users."""

import hashlib
import os
from collections.abc import Sequence
from functools import cache
from itertools import compress
from typing import Any, Self

import numpy as np
from sklearn.preprocessing import normalize
from threadpoolctl import ThreadpoolController

from emodist.corpus.arguments import Texts, as_texts
from emodist.corpus.emotions import BASIC_EMOTIONS
from emodist.corpus.repeats import group_repeats, normalise_text
from emodist.corpus.scores import MAX_LABELS, as_distributions
from emodist.errors import InputError
from emodist.estimator import Details, Estimator, accept_x_and_y
from emodist.evaluation.splits import Folds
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
from emodist.storage import Arrays, Metadata, Storable
from emodist.text.features import OptionalFeatures
from emodist.transfer.active_learning import pick_informative_rows, update_covariance
from emodist.transfer.backbone import Backbone
from emodist.transfer.head import EmotionHead
from emodist.transfer.prior import PRESETS, Prior, PriorFeatures

MIN_LABELLED, MAX_LABELLED = 3, 200_000
MAX_POOL = 10_000  # texts that `suggest` weighs; a sample of so many stands for any more
_TEXTS_AT_ONCE = 1 << 13
_get_thread_pools = cache(ThreadpoolController)


class EmotionModel(Estimator, Storable):
    """A sentence encoder fine-tuned on other corpora, with a Bayesian head for your labels.

    The encoder's LoRA update and its emotion heads are the *prior*. `fit` trains a softmax
    regression on the embedding, which starts from the prior's guesses and tunes itself by
    cross-validation. docs/transfer.md has the method and its accuracy.

    Parameters
    ----------
    encoder : str or path, default="small"
        "small", "large", "multilingual" or "fast", each with its prior; or any sentence encoder's
        hub name or folder, without one.
    features : callable, optional
        From a list of texts to that encoder's embeddings, of shape (n_texts, n_features). It
        saves encoding them again.
    floor, ceiling : float, optional
        The ends of the rating scale. The floor means "not at all".
    device : str, default="auto"
        "auto", "cpu", "cuda" or "cuda:N".
    random_state : int or None, default=0
        For the folds of the cross-validation, and the pool of `suggest`.

    Attributes
    ----------
    labels_ : list of str, of length n_labels
    validation_ : dict
        The cross-validated metrics of the `model` and of always predicting the `mean`, on so many
        `rows` in so many `groups` of near-duplicates; the model's KL less the mean's, as a
        `difference` and its 95% `interval`; and whether it `beats_mean`: that is all below 0.
    out_of_fold_ : ndarray of shape (rows, n_labels)
        The predictions behind `validation_`. They are not saved.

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

    method = "transfer"
    movable = ("encoder",)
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
        self.backbone_ = self.make_backbone()
        if not (prior := self.backbone_.prior):
            raise InputError(f"Without labels, the encoder must be one of {', '.join(PRESETS)}.")
        names = list(BASIC_EMOTIONS if labels is None else labels)
        self.head_, self.labels_ = EmotionHead.from_prior(prior, names), names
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
        with_emotion = list(compress(texts, has_mix := self._has_mix(scores)))
        if (distinct := len(set(map(normalise_text, with_emotion)))) < MIN_LABELLED:
            raise InputError(
                f"At least {MIN_LABELLED} different texts need a score above 0; {distinct} have."
            )
        folds = Folds.draw(with_emotion, self.random_state)

        embeddings = self._embed(self.backbone_, texts)
        features = PriorFeatures.compute(embeddings, self.backbone_.prior, labels)
        # On small matrices, BLAS's threads spend longer waiting for each other than working.
        with _get_thread_pools().limit(limits=1 if len(texts) < 5000 else None, user_api="blas"):
            self.head_, self.out_of_fold_ = EmotionHead.fit(
                features, embeddings.shape[1], scores, weights, folds.numbers
            )
        tested = np.flatnonzero(has_mix)[folds.tested]
        truth = as_distributions(scores[tested])[1]
        self.validation_ = compare_with_mean(truth, self.out_of_fold_, folds, weights[tested])
        self.digests_ = np.unique(digests)

    @property
    def neutral_below(self) -> float:
        return float(self.head_.neutral_below)

    def _has_mix(self, scores: np.ndarray) -> np.ndarray:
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
        texts = as_texts(texts)
        return self.predict_rows(texts, self.backbone_.check_readable(texts))

    def predict_rows(self, texts: list[str], wanted: np.ndarray) -> Details:
        """For a caller that has checked the texts itself. Those not `wanted` get zeros."""
        count, rows = len(texts), np.flatnonzero(wanted)
        details = Details(np.zeros((count, len(self.labels_))), np.zeros(count), np.zeros(count))
        for at in range(0, len(rows), _TEXTS_AT_ONCE):
            batch = rows[at : at + _TEXTS_AT_ONCE]
            embeddings = self._embed(self.backbone_, [texts[row] for row in batch])
            features = PriorFeatures.compute(embeddings, self.backbone_.prior, self.labels_)
            for column, values in zip(details, self.head_.predict(features), strict=True):
                column[batch] = values
        return details

    def _predict(self, texts: list[str]) -> np.ndarray:
        return self.predict_details(texts).mix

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
            kept = np.r_[: len(centre), -1]
            centre, before = self.head_.centre[kept[:-1]], self.head_.covariance[np.ix_(kept, kept)]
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
        arrays = {"head": self.head_._asdict(), "labelled": {"digests": self.digests_}}
        return metadata, arrays | {"prior": prior.arrays if prior else {}}

    @classmethod
    def _restore(cls, metadata: Metadata, arrays: Arrays, device: str, **moved: Any) -> Self:
        self = cls(**metadata["settings"], device=device)
        check_settings(self)
        prior = metadata["prior"] and Prior(arrays["prior"], metadata["prior"])
        new_place = moved.get("encoder") if moved.get("encoder") != self.encoder else None
        self.backbone_ = Backbone.restore(metadata["encoder"], prior, new_place, device)
        self.head_, self.digests_ = EmotionHead(**arrays["head"]), arrays["labelled"]["digests"]
        self.labels_, self.validation_ = metadata["labels"], metadata["validation"]
        return self

    def make_backbone(self) -> Backbone:
        check_settings(self)
        return Backbone.from_name(self.encoder, self.device)

    def _embed(self, backbone: Backbone, texts: list[str]) -> np.ndarray:
        return (self.features or backbone.embed)(texts)


def _hash_texts(texts: list[str]) -> np.ndarray:
    """Enough to know a text again, and not to read it."""
    encoded = (normalise_text(text).encode(errors="replace") for text in texts)
    return np.frombuffer(b"".join(hashlib.sha256(x).digest()[:8] for x in encoded), "<u8")
