"""An encoder with its prior, if it has one: texts to the vectors that the heads read."""

import os
from functools import cached_property, lru_cache
from typing import Protocol, Self

import numpy as np

from emodist.errors import InputError
from emodist.hardware import is_cpu
from emodist.storage import findable
from emodist.text.language import ForeignTexts, is_foreign
from emodist.transfer.prior import FOLDER, Prior

PRESETS = ("small", "large", "multilingual", "fast")
MAX_CHARACTERS = 1_000_000


class Encoder(Protocol):
    def encode(self, texts: list[str]) -> np.ndarray: ...


class Backbone:
    """The encoder is loaded when it is first needed, and must then have the weights expected."""

    def __init__(
        self, name: str, prior: Prior | None, fingerprint: str | None, device: str
    ) -> None:
        self.name, self.prior, self._expected, self._device = name, prior, fingerprint, device

    @classmethod
    def named(cls, encoder: str | os.PathLike[str], device: str) -> Self:
        if encoder not in PRESETS:
            return cls(findable(encoder), None, None, device)
        prior = _shipped(str(encoder))
        return cls(prior.about["encoder"], prior, prior.about["fingerprint"], device)

    @cached_property
    def fingerprint(self) -> str:
        return self._expected or self._loaded()[1]

    @property
    def is_static(self) -> bool:
        return bool(self.prior and self.prior.is_static)

    def embed(self, texts: list[str]) -> np.ndarray:
        """A repeated text is encoded once."""
        require_short(texts)
        encoder, fingerprint = self._loaded()
        _require_same(self.name, fingerprint, self.fingerprint)
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        return encoder.encode(list(rows))[[rows[text] for text in texts]]

    def understood(self, texts: list[str]) -> np.ndarray:
        """Which texts are not blank, and are in a language that the encoder knows."""
        english = bool(self.prior and self.prior.about["english_only"])
        return np.array([bool(x.strip()) and not (english and is_foreign(x)) for x in texts], bool)

    def readable(self, texts: list[str]) -> np.ndarray:
        """`understood`, but foreign texts are reported, and refused if most are."""
        understood, foreign = self.understood(texts), ForeignTexts()
        foreign.count(texts, understood)
        foreign.refuse_if_most()
        foreign.warn()
        return understood

    def _loaded(self) -> tuple[Encoder, str]:
        return _open(self.name, self.prior, self._device)


def require_short(texts: list[str]) -> None:
    if len(longest := max(texts, key=len)) > MAX_CHARACTERS:
        raise InputError(
            f"The text that starts {longest[:40]!r} has {len(longest):,} characters; "
            f"the limit is {MAX_CHARACTERS:,}."
        )


def _require_same(name: str, fingerprint: str, expected: str) -> None:
    if fingerprint != expected:
        raise InputError(f"The encoder {name} has other weights than this model was fitted with.")


@lru_cache
def _shipped(preset: str) -> Prior:
    return Prior.read(FOLDER / f"{preset}.safetensors")


@lru_cache(maxsize=2)  # cross-validation makes many models of one encoder
def _open(name: str, prior: Prior | None, device: str) -> tuple[Encoder, str]:
    """Each kind of encoder has its own libraries, which take up to seconds to import."""
    revision = prior.about["revision"] if prior else None
    if prior and prior.is_static:
        from emodist.text.static import StaticEncoder

        static = StaticEncoder(name, revision, prior.arrays)
        return static, static.fingerprint()
    if prior and "reading" in prior.about and is_cpu(device):
        from emodist.text.quantised import QuantisedEncoder, read_weights

        weights, fingerprint = read_weights(name, revision)
        _require_same(name, fingerprint, prior.about["fingerprint"])
        reading = prior.about["reading"]
        return QuantisedEncoder(name, revision, weights, prior.arrays, reading), fingerprint

    from emodist.text.encoder import SentenceEncoder

    encoder = SentenceEncoder(name, revision, device)
    fingerprint = encoder.fingerprint()
    if prior:
        _require_same(name, fingerprint, prior.about["fingerprint"])
        encoder.merge(prior.arrays)
    return encoder, fingerprint
