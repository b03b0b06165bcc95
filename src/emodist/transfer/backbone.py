"""An encoder with its prior, if it has one: texts to the vectors that the heads read."""

import os
import warnings
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Self

import numpy as np

from emodist.errors import InputError
from emodist.storage import findable
from emodist.text.language import is_foreign
from emodist.transfer.prior import FOLDER, Prior

if TYPE_CHECKING:
    from emodist.text.encoder import SentenceEncoder

PRESETS = ("small", "large", "multilingual")
MAX_CHARACTERS = 1_000_000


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

    def embed(self, texts: list[str]) -> np.ndarray:
        """A repeated text is encoded once."""
        if len(longest := max(texts, key=len)) > MAX_CHARACTERS:
            raise InputError(
                f"The text that starts {longest[:40]!r} has {len(longest):,} characters; "
                f"the limit is {MAX_CHARACTERS:,}."
            )
        encoder, fingerprint = self._loaded()
        if fingerprint != self.fingerprint:
            raise InputError(
                f"The encoder {self.name} has other weights than this model was fitted with."
            )
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        return encoder.encode(list(rows))[[rows[text] for text in texts]]

    def readable(self, texts: list[str]) -> np.ndarray:
        """Which texts are not blank, and are in a language that the encoder knows."""
        written = np.array([bool(text.strip()) for text in texts], bool)
        if not self.prior or not self.prior.about["english_only"]:
            return written
        foreign = np.array([is_foreign(text) for text in texts], bool)
        if foreign.any():
            found = (
                f"{foreign.sum():,} of {written.sum():,} texts are not in English, such as "
                f"{texts[foreign.argmax()][:60]!r}."
            )
            advice = 'Use --encoder multilingual (in Python, encoder="multilingual").'
            if 2 * foreign.sum() > written.sum():
                raise InputError(f"{found} {advice}")
            warnings.warn(f"{found} They are skipped. {advice}", stacklevel=2)
        return written & ~foreign

    def _loaded(self) -> tuple["SentenceEncoder", str]:
        return _open(self.name, self.prior, self._device)


@lru_cache
def _shipped(preset: str) -> Prior:
    return Prior.read(FOLDER / f"{preset}.safetensors")


@lru_cache(maxsize=2)  # cross-validation makes many models of one encoder
def _open(name: str, prior: Prior | None, device: str) -> tuple["SentenceEncoder", str]:
    from emodist.text.encoder import SentenceEncoder  # it takes seconds to import

    encoder = SentenceEncoder(name, prior.about["revision"] if prior else None, device)
    fingerprint = encoder.fingerprint()
    if prior:
        encoder.merge(prior.arrays)
    return encoder, fingerprint
