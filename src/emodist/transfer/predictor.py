"""The part of `EmotionModel` that scores. It imports no scikit-learn, and so opens at once."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from emodist.corpus.emotions import BASIC_EMOTIONS
from emodist.corpus.predictions import PredictionSchema
from emodist.corpus.scores import has_mix
from emodist.errors import InputError
from emodist.settings import DEFAULT_ENCODER
from emodist.storage import Arrays, Metadata, Storable
from emodist.transfer.backbone import Backbone
from emodist.transfer.head import EmotionHead
from emodist.transfer.labels import check_emotions
from emodist.transfer.prior import PRESETS, Prior, PriorFeatures
from emodist.transfer.score_head import ScoreHead, guess_scores

_TEXTS_AT_ONCE = 1 << 13
_ROWS_AT_ONCE = 1 << 9  # their features then stay in a core's cache


class Predictor(PredictionSchema, Storable):
    """An encoder and the heads that read it: from a prior alone, or from a saved model."""

    method = "transfer"
    movable = ("encoder",)
    backbone_: Backbone
    head_: EmotionHead | None
    score_head_: ScoreHead | None  # a model of format 1 or 2 has none

    @classmethod
    def pretrained(
        cls,
        encoder: str = DEFAULT_ENCODER,
        device: str = "auto",
        labels: Sequence[str] | None = None,
    ) -> Self:
        self = cls()
        self._start_from_prior(Backbone.from_name(encoder, device), labels)
        return self

    @property
    def has_mix_(self) -> bool:
        return self.head_ is not None

    @property
    def has_scores_(self) -> bool:
        return self.score_head_ is not None

    @property
    def neutral_below(self) -> float:
        return float(self.head_.neutral_below) if self.head_ else 0

    def predict_rows(self, texts: list[str], wanted: np.ndarray) -> np.ndarray:
        """The records of the `wanted`, for a caller that has checked their language."""
        records, rows = self.make_records(len(texts)), np.flatnonzero(wanted)
        records["scored"] = wanted
        for at in range(0, len(rows), _TEXTS_AT_ONCE):
            batch = rows[at : at + _TEXTS_AT_ONCE]
            embeddings = self._embed(self.backbone_, [texts[row] for row in batch.tolist()])
            for start in range(0, len(batch), _ROWS_AT_ONCE):
                block = slice(start, start + _ROWS_AT_ONCE)
                for field, values in self._apply_heads(embeddings[block]).items():
                    records[field][batch[block]] = values
        return records

    def _apply_heads(self, embeddings: np.ndarray) -> dict[str, np.ndarray]:
        prior = self.backbone_.prior
        known = PriorFeatures.compute(embeddings, prior, self.labels_)
        fields = self.head_.predict(known)._asdict() if self.head_ else {}
        if self.score_head_:
            guesses = guess_scores(known.features, prior, self.labels_)
            fields["scores"] = self.score_head_.predict(known.features, guesses)
        return fields

    def _embed(self, backbone: Backbone, texts: list[str]) -> np.ndarray:
        return backbone.embed(texts)

    def _start_from_prior(self, backbone: Backbone, labels: Sequence[str] | None) -> None:
        if not (prior := backbone.prior):
            raise InputError(f"Without labels, the encoder must be one of {', '.join(PRESETS)}.")
        names = check_emotions(BASIC_EMOTIONS if labels is None else labels, prior)
        self.backbone_, self.labels_ = backbone, names
        self.head_ = EmotionHead.from_prior(prior, names) if has_mix(names, 0) else None
        self.score_head_ = ScoreHead.from_prior(prior, names)

    @classmethod
    def _restore(cls, metadata: Metadata, arrays: Arrays, device: str, **moved: Any) -> Self:
        self = cls()
        self._restore_parts(metadata, arrays, device, moved.get("encoder"))
        return self

    def _restore_parts(
        self, metadata: Metadata, arrays: Arrays, device: str, encoder: str | None
    ) -> None:
        """`encoder` is where the model's own is now."""
        prior = metadata["prior"] and Prior(arrays["prior"], metadata["prior"])
        new_place = encoder if encoder != metadata["settings"]["encoder"] else None
        self.backbone_ = Backbone.restore(metadata["encoder"], prior, new_place, device)
        self.score_head_ = ScoreHead(**arrays["score_head"]) if "score_head" in arrays else None
        self.head_ = (
            None if self.score_head_ and "head" not in arrays else EmotionHead(**arrays["head"])
        )
        self.labels_ = metadata["labels"]
