"""An encoder with its prior, if it has one: texts to the embeddings that the heads read."""

import os
from functools import cached_property, lru_cache
from typing import Any, Protocol, Self

import numpy as np

from emodist.batches import apply_to_distinct
from emodist.errors import InputError
from emodist.files import resolve_location
from emodist.hardware import is_cpu
from emodist.text.encoding import require_same_weights
from emodist.text.language import ForeignTextCounter, is_foreign
from emodist.transfer.prior import PRESETS, Prior, read_preset

MAX_CHARACTERS = 1_000_000


class Encoder(Protocol):
    def encode(self, texts: list[str]) -> np.ndarray: ...


class Backbone:
    """The encoder is loaded when it is first needed, and must then have the weights expected."""

    def __init__(
        self, name: str, prior: Prior | None, fingerprint: str | None, device: str
    ) -> None:
        self.name, self.prior, self._device = name, prior, device
        self._expected = prior.metadata["fingerprint"] if prior else fingerprint

    @classmethod
    def from_name(cls, encoder: str | os.PathLike[str], device: str) -> Self:
        """A preset, or any encoder's hub name or folder."""
        if encoder not in PRESETS:
            return cls(resolve_location(encoder), None, None, device)
        prior = read_preset(str(encoder))
        return cls(prior.metadata["encoder"], prior, None, device)

    def export(self) -> dict[str, Any]:
        """What a saved model records of its encoder."""
        return {"name": self.name, "fingerprint": self.fingerprint}

    @classmethod
    def restore(
        cls, record: dict[str, Any], prior: Prior | None, new_place: str | None, device: str
    ) -> Self:
        name = cls.from_name(new_place, device).name if new_place else record["name"]
        return cls(name, prior, record["fingerprint"], device)

    @cached_property
    def fingerprint(self) -> str:
        return self._expected or self._load()[1]

    @property
    def is_static(self) -> bool:
        return bool(self.prior and self.prior.is_static)

    def embed(self, texts: list[str]) -> np.ndarray:
        require_short(texts)
        return apply_to_distinct(self._load()[0].encode, texts)

    def is_readable(self, texts: list[str]) -> np.ndarray:
        """Which texts are not blank, and are in a language that the encoder knows."""
        english = bool(self.prior and self.prior.metadata["english_only"])
        return np.array([bool(x.strip()) and not (english and is_foreign(x)) for x in texts], bool)

    def check_readable(self, texts: list[str]) -> np.ndarray:
        """`is_readable`, but foreign texts are reported, and refused if most are."""
        readable, foreign = self.is_readable(texts), ForeignTextCounter()
        foreign.count(texts, readable)
        foreign.refuse_if_most()
        foreign.warn()
        return readable

    def _load(self) -> tuple[Encoder, str]:
        return _load_encoder(self.name, self.prior, self._expected, self._device)


def require_short(texts: list[str]) -> None:
    if len(longest := max(texts, key=len)) > MAX_CHARACTERS:
        raise InputError(
            f"The text that starts {longest[:40]!r} has {len(longest):,} characters; "
            f"the limit is {MAX_CHARACTERS:,}."
        )


@lru_cache(maxsize=2)  # cross-validation makes many models of one encoder
def _load_encoder(
    name: str, prior: Prior | None, expected: str | None, device: str
) -> tuple[Encoder, str]:
    """And its fingerprint. Each kind imports its own libraries, which take up to seconds."""
    revision = prior.metadata["revision"] if prior else None

    def check(fingerprint: str) -> str:
        require_same_weights(f"The encoder {name}", fingerprint, expected or fingerprint)
        return fingerprint

    if prior and prior.is_static:
        from emodist.text.static import StaticEncoder

        static = StaticEncoder(name, revision, prior.arrays)
        return static, check(static.fingerprint())
    if prior and "reading" in prior.metadata and is_cpu(device):
        from emodist.text.quantised import QuantisedEncoder, read_weights

        weights, fingerprint = read_weights(name, revision)
        check(fingerprint)
        preprocessing = prior.metadata["reading"]
        return QuantisedEncoder(name, revision, weights, prior.arrays, preprocessing), fingerprint

    from emodist.text.torch_encoder import SentenceEncoder

    encoder = SentenceEncoder(name, revision, device)
    fingerprint = check(encoder.fingerprint())
    if prior:
        encoder.merge_lora(prior.arrays)
    return encoder, fingerprint
