"""An encoder with its prior, if it has one: texts to the embeddings that the heads read."""

import os
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any, Protocol, Self

import numpy as np

from emodist.batches import apply_to_distinct
from emodist.corpus.arguments import find_written
from emodist.errors import InputError
from emodist.files import resolve_location
from emodist.hardware import is_cpu
from emodist.settings import DEFAULT_ENCODER
from emodist.text.cleaning import CLEANING_VERSION, clean_text
from emodist.text.language import (
    COMMON_LANGUAGES,
    ForeignTextCounter,
    detect_languages,
    list_commonest,
)
from emodist.text.record import FLOAT_TOLERANCE, PROBE_TEXT, QUANTISED_TOLERANCE, Record
from emodist.transfer.prior import PRESETS, Prior, read_preset

MAX_CHARACTERS = 1_000_000
SAMPLED_TEXTS = 4000  # from all over an input, whose languages are found before any work
_MAX_FOREIGN = 0.03  # of the texts, for which the default encoder is still the better choice


class Encoder(Protocol):
    def encode(self, texts: list[str]) -> np.ndarray: ...


class Backbone:
    """The encoder is loaded when it is first needed, and must then agree with the record."""

    def __init__(
        self,
        name: str,
        prior: Prior | None,
        record: Record | None,
        device: str,
        cleaning: int | None = CLEANING_VERSION,  # None in a model of format 1 or 2
    ) -> None:
        self.name, self.prior, self._device, self._cleaning = name, prior, device, cleaning
        self._record = (record or (prior.record if prior else Record(name))).move_to(name)

    def __getstate__(self) -> dict[str, Any]:
        """joblib stores the record, and not the encoder: ONNX Runtime's cannot be stored."""
        return {key: x for key, x in vars(self).items() if key != "_encoder"}

    @classmethod
    def from_name(cls, encoder: str | os.PathLike[str], device: str) -> Self:
        """A preset, or any encoder's hub name or folder."""
        if encoder not in PRESETS:
            return cls(resolve_location(encoder), None, None, device)
        prior = read_preset(str(encoder))
        return cls(prior.metadata["encoder"], prior, None, device)

    def export(self) -> dict[str, Any]:
        """What a saved model records of its encoder."""
        if self._record.output is None:
            self.embed([PROBE_TEXT])  # loading it completes the record
        return self._record.export() | {"cleaning": self._cleaning}

    @classmethod
    def restore(
        cls, record: dict[str, Any], prior: Prior | None, new_place: str | None, device: str
    ) -> Self:
        known = Record.parse_encoder(record)
        if prior and known.output is None:  # format 1 left the rest to the prior
            known = prior.record.move_to(known.name)._replace(fingerprint=record["fingerprint"])
        name = cls.from_name(new_place, device).name if new_place else known.name
        return cls(name, prior, known, device, record.get("cleaning"))

    @property
    def is_static(self) -> bool:
        return bool(self.prior and self.prior.is_static)

    def embed(self, texts: list[str]) -> np.ndarray:
        require_short(texts)
        texts = [*map(clean_text, texts)] if self._cleaning else texts
        pooled = apply_to_distinct(self._encoder.encode, texts)
        return self.prior.project(pooled) if self.prior else pooled

    @property
    def languages(self) -> list[str] | None:
        """Those that the encoder was trained on, if that is known."""
        about = self.prior.metadata if self.prior else {}
        # A prior of format 1 or 2 says only whether it is English.
        return about.get("languages", ["en"] if about.get("english_only") else None)

    def is_readable(self, texts: list[str], languages: np.ndarray | None = None) -> np.ndarray:
        """Which texts are not blank, nor in another language. Their `languages` may be known."""
        if not self.languages:
            return find_written(texts)
        languages = detect_languages(texts) if languages is None else languages
        return find_written(texts) & np.isin(languages, ["", *self.languages])

    def check_readable(self, texts: list[str], languages: np.ndarray | None = None) -> np.ndarray:
        """`is_readable`, but foreign texts are reported, and refused if most are."""
        readable, foreign = self.is_readable(texts, languages), ForeignTextCounter()
        foreign.count(texts, readable)
        foreign.refuse_if_most()
        foreign.warn()
        return readable

    @cached_property
    def _encoder(self) -> Encoder:
        encoder, self._record = _load_encoder(self._record, self.prior, self._device)
        return encoder


def choose_encoder(texts: Sequence[str]) -> tuple[str, str]:
    """The preset that suits the texts' languages, and if that is not the default, why."""
    rows = np.random.default_rng(0).choice(len(texts), min(len(texts), SAMPLED_TEXTS), False)
    languages = [x for x in detect_languages(texts[row] for row in rows).tolist() if x]
    foreign = Counter(x for x in languages if x != "en")
    if sum(foreign[x] for x in COMMON_LANGUAGES) <= _MAX_FOREIGN * len(languages):
        return DEFAULT_ENCODER, ""
    return "multilingual", (
        f"About {foreign.total() / len(languages):.0%} of the texts are not in English "
        f"({list_commonest(foreign)}), so the multilingual encoder is used. "
        "To choose for yourself, give --encoder."
    )


def require_short(texts: list[str]) -> None:
    if len(longest := max(texts, key=len)) > MAX_CHARACTERS:
        raise InputError(
            f"The text that starts {longest[:40]!r} has {len(longest):,} characters; "
            f"the limit is {MAX_CHARACTERS:,}."
        )


def open_bert(record: Record, arrays: dict[str, np.ndarray], device: str) -> Encoder:
    """A calibrated prior's encoder: in 8 bits on a CPU, and in half precision on a GPU."""
    if is_cpu(device):
        from emodist.text.quantised import QuantisedBert

        return QuantisedBert(record, arrays)
    from emodist.text.torch_bert import TorchBert

    return TorchBert(record, arrays, device)


@lru_cache(maxsize=2)  # cross-validation makes many models of one encoder
def _load_encoder(record: Record, prior: Prior | None, device: str) -> tuple[Encoder, Record]:
    """And its whole record. Each kind imports its own libraries, which take up to seconds."""
    encoder: Encoder
    if prior and prior.is_static:
        from emodist.text.static import StaticEncoder

        encoder = StaticEncoder(record.name, record.revision, prior.arrays)
        record.check_weights("encoder", encoder.fingerprint())
        return encoder, record.check_output("encoder", encoder.encode([PROBE_TEXT])[0])

    is_calibrated = bool(prior and "reading" in prior.metadata)
    if prior and is_calibrated:
        encoder = open_bert(record, prior.arrays, device)
    else:
        from emodist.text.torch_encoder import SentenceEncoder

        encoder = SentenceEncoder.from_record(record, device)
        record = encoder.record
        encoder.merge_lora(prior.arrays if prior else {})
    tolerance = QUANTISED_TOLERANCE if is_calibrated else FLOAT_TOLERANCE
    return encoder, record.check_output("encoder", encoder.encode([PROBE_TEXT])[0], tolerance)
