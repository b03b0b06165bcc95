"""`EmotionModel`: the default for users."""

import hashlib
import os
from collections.abc import Iterable
from functools import cache
from itertools import compress
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.preprocessing import normalize
from threadpoolctl import ThreadpoolController

from emodist import storage
from emodist.corpus.repeats import assign_folds, groups_of, plain
from emodist.corpus.scores import MAX_LABELS
from emodist.errors import InputError
from emodist.estimator import Estimator, as_texts
from emodist.evaluation.validation import against_mean
from emodist.settings import check_settings, whole
from emodist.text.features import Features
from emodist.transfer.backbone import PRESETS, Backbone
from emodist.transfer.choice import covariance_given, most_informative
from emodist.transfer.emotions import SIX
from emodist.transfer.head import Details, Head, Reading
from emodist.transfer.mix import FOLDS, MAX_VALIDATED
from emodist.transfer.prior import Prior

MIN_LABELLED, MAX_LABELLED = 3, 200_000
MAX_POOL = 10_000  # texts that `suggest` weighs; a sample of so many stands for any more
_TEXTS_AT_ONCE = 1 << 13
_thread_pools = cache(ThreadpoolController)


class EmotionModel(Estimator):
    """A sentence encoder, a prior learned from other corpora, and a head for your labels.

    `encoder` is `small`, `large`, `multilingual` or `fast`, each with its prior, or any sentence
    encoder's hub name or folder, without one. `features`, a function from texts to that encoder's
    vectors, saves encoding them again.

    After `fit`: `labels_`, and `validation_`, with the cross-validated metrics of the `model` and
    of always predicting the `mean`, and whether it `beats_mean`.
    """

    validation_: dict[str, Any]
    movable = ("encoder",)  # what `load` may be told the new place of

    def __init__(
        self,
        encoder: str | os.PathLike[str] = "small",
        *,
        features: Features | None = None,
        device: str = "auto",
        random_state: int | None = 0,
    ) -> None:
        self.encoder = encoder
        self.features = features
        self.device = device
        self.random_state = random_state

    @classmethod
    def pretrained(cls, encoder: str = "small", device: str = "auto") -> Self:
        """A model of the six emotions that needs no labels: the prior itself."""
        self = cls(encoder, device=device)
        self.backbone_ = self.backbone()
        if not self.backbone_.prior:
            raise InputError(f"Without labels, the encoder must be one of {', '.join(PRESETS)}.")
        self.head_, self.labels_ = Head.of_prior(self.backbone_.prior), list(SIX)
        self.digests_ = _digests([])
        self.validation_ = {}
        return self

    def _fit_scores(
        self, texts: list[str], labels: list[str], scores: np.ndarray, unlabelled: list[str]
    ) -> None:
        if len(labels) > MAX_LABELS or len(texts) > MAX_LABELLED:
            raise InputError(
                f"There are {len(labels):,} labels and {len(texts):,} labelled texts; "
                f"the limits are {MAX_LABELS} and {MAX_LABELLED:,}."
            )
        self.backbone_, digests = self.backbone(), _digests(texts)
        readable = self.backbone_.readable(texts)
        texts, scores = list(compress(texts, readable)), scores[readable]
        felt = list(compress(texts, self._has_mix(scores)))
        if (distinct := len(set(map(plain, felt)))) < MIN_LABELLED:
            raise InputError(
                f"At least {MIN_LABELLED} different texts need a score above 0; {distinct} have."
            )
        # Where there are many rows, most fall in folds that are never validated.
        parts = max(FOLDS, FOLDS * len(felt) // MAX_VALIDATED)
        folds = assign_folds(felt, min(parts, distinct), self.random_state)
        folds[folds >= FOLDS] = -1

        embeddings = self._embed(self.backbone_, texts)
        reading = Reading.of(embeddings, self.backbone_.prior, labels)
        # On small matrices, BLAS's threads spend longer waiting for each other than working.
        with _thread_pools().limit(limits=1 if len(texts) < 5000 else None, user_api="blas"):
            self.head_, checked = Head.fit(reading, embeddings.shape[1], scores, folds)
        self.validation_ = against_mean(*checked)
        self.digests_ = np.unique(digests)

    def _has_mix(self, scores: np.ndarray) -> np.ndarray:
        return np.asarray(scores.any(axis=1))

    def predict_details(self, texts: Iterable[str]) -> Details:
        """`predict`'s mix, with each text's intensity and uncertainty."""
        self._require_fitted()
        texts = as_texts(texts)
        return self.details_where(texts, self.backbone_.readable(texts))

    def details_where(self, texts: list[str], wanted: np.ndarray) -> Details:
        """For a caller that has checked the texts itself. Those not `wanted` get zeros."""
        count, rows = len(texts), np.flatnonzero(wanted)
        found = Details(np.zeros((count, len(self.labels_))), np.zeros(count), np.zeros(count))
        for at in range(0, len(rows), _TEXTS_AT_ONCE):
            some = rows[at : at + _TEXTS_AT_ONCE]
            embeddings = self._embed(self.backbone_, [texts[row] for row in some])
            reading = Reading.of(embeddings, self.backbone_.prior, self.labels_)
            for whole_column, part in zip(found, self.head_.details(reading), strict=True):
                whole_column[some] = part
        return found

    def _predict(self, texts: list[str]) -> np.ndarray:
        return self.predict_details(texts).mix

    def suggest(self, texts: Iterable[str], n: int = 20, labelled: Iterable[str] = ()) -> list[int]:
        """The positions of the `n` texts most worth labelling next, the best first.

        It works before `fit` too. It skips repeats, the texts in `labelled`, and those of `fit`.
        """
        if not whole(1).holds(n):
            raise InputError(whole(1).complaint("n", n))
        texts, labelled = as_texts(texts), as_texts(labelled, "labelled")
        fitted = hasattr(self, "labels_")
        backbone = self.backbone_ if fitted else self.backbone()
        seen = self.digests_ if fitted else _digests([])

        def fresh(some: list[str], skipped: np.ndarray) -> np.ndarray:
            rows = np.unique(groups_of(some), return_index=True)[1]
            rows = rows[~np.isin(_digests([some[row] for row in rows]), skipped)]
            rows = np.random.default_rng(self.random_state).permutation(rows)[: max(MAX_POOL, n)]
            return np.sort(rows[backbone.readable([some[row] for row in rows])])

        pool, done = fresh(texts, np.append(seen, _digests(labelled))), fresh(labelled, seen)
        if not len(pool):
            return []
        embeddings = self._embed(backbone, [texts[i] for i in pool] + [labelled[i] for i in done])
        centre, before = embeddings.mean(axis=0), None
        if len(seen):  # the head's first features are the embedding, and its last the constant
            own = np.r_[: len(centre), -1]
            centre, before = self.head_.centre[own[:-1]], self.head_.covariance[np.ix_(own, own)]
        # At unit length, or the oddest texts would be picked for their length alone.
        candidates, known = np.split(normalize(embeddings - centre), [len(pool)])
        return pool[most_informative(candidates, covariance_given(known, before), n)].tolist()

    def save(self, folder: str | os.PathLike[str]) -> None:
        """The folder holds its own copy of the prior, and none of the texts."""
        storage.write(Path(folder), "transfer", *self.contents())

    def contents(self) -> tuple[storage.About, storage.Arrays]:
        """What is saved, here or as a part of a style model."""
        self._require_fitted()
        backbone, prior = self.backbone_, self.backbone_.prior
        about = {
            "labels": self.labels_,
            "settings": {"encoder": os.fspath(self.encoder), "random_state": self.random_state},
            "encoder": {"name": backbone.name, "fingerprint": backbone.fingerprint},
            "prior": prior and prior.about,
            "validation": self.validation_,
        }
        arrays = {"head": self.head_._asdict(), "labelled": {"digests": self.digests_}}
        return about, arrays | {"prior": prior.arrays if prior else {}}

    @classmethod
    def _restore(
        cls, about: storage.About, arrays: storage.Arrays, device: str, encoder: str | None = None
    ) -> Self:
        self = cls(**about["settings"], device=device)
        check_settings(self.get_params())
        prior = about["prior"] and Prior(arrays["prior"], about["prior"])
        name = about["encoder"]["name"]
        if encoder and encoder != self.encoder:
            name = Backbone.named(encoder, device).name
        self.backbone_ = Backbone(name, prior, about["encoder"]["fingerprint"], device)
        self.head_, self.digests_ = Head(**arrays["head"]), arrays["labelled"]["digests"]
        self.labels_, self.validation_ = about["labels"], about["validation"]
        return self

    def backbone(self) -> Backbone:
        check_settings(self.get_params())
        return Backbone.named(self.encoder, self.device)

    def _embed(self, backbone: Backbone, texts: list[str]) -> np.ndarray:
        return (self.features or backbone.embed)(texts)


def _digests(texts: list[str]) -> np.ndarray:
    """Enough to know a text again, and not to read it."""
    encoded = (plain(text).encode(errors="replace") for text in texts)
    return np.frombuffer(b"".join(hashlib.sha256(x).digest()[:8] for x in encoded), "<u8")
