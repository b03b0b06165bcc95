"""What a fitted model remembers of a pretrained one, to get the same answers from it anywhere."""

from collections.abc import Iterable, Mapping
from hashlib import sha256
from typing import Any, NamedTuple, Self

import numpy as np

from emodist.errors import InputError

# Short, so that a prompt weighs on it; and with the capitals and accent that a tokeniser may fold.
PROBE_TEXT = "Oh no, Zoë LOST it!"
E5_PROMPT = "query: "
# How far the output may move, as a share of its length. The presets' moves by up to 0.06 in 8 bits,
# and by 0.22 or more with another prompt, pooling or normalisation.
FLOAT_TOLERANCE, QUANTISED_TOLERANCE = 0.01, 0.12


class EncoderConfig(NamedTuple):
    """How a sentence encoder is run. What is None is left to its own files."""

    prompt: str | None = None
    pooling: str | None = None  # sentence-transformers' modes, joined by "+"
    pool_prompt: bool | None = None  # whether the prompt's tokens are pooled with the text's
    unit: bool | None = None  # whether a vector is normalised
    window: int | None = None  # tokens
    layers: int | None = None  # how many of a BERT's are run, from the lowest


class Record(NamedTuple):
    """What is None is not known yet. It is filled in when the model is first loaded."""

    name: str  # on the hub, or a folder
    revision: str | None = None
    fingerprint: str | None = None  # of the weights
    config: EncoderConfig = EncoderConfig()
    output: tuple[float, ...] | None = None  # for `PROBE_TEXT`

    def export(self) -> dict[str, Any]:
        fields = self._asdict() | self.config._asdict()
        return {key: x for key, x in fields.items() if x is not None and key != "config"}

    @classmethod
    def parse(cls, saved: Mapping[str, Any]) -> Self:
        config = EncoderConfig(*map(saved.get, EncoderConfig._fields))
        output = tuple(saved["output"]) if "output" in saved else None
        return cls(saved["name"], saved.get("revision"), saved.get("fingerprint"), config, output)

    @classmethod
    def parse_encoder(cls, saved: Mapping[str, Any]) -> Self:
        """Format 1 has no prompt: it went by the name that the encoder had in `fit`."""
        return cls.parse({"prompt": E5_PROMPT if "e5-" in saved["name"].lower() else "", **saved})

    def move_to(self, name: str) -> Self:
        return self if name == self.name else self._replace(name=name, revision=None)

    def check_weights(self, kind: str, fingerprint: str) -> Self:
        if self.fingerprint not in (None, fingerprint):
            raise InputError(
                f"The {kind} {self.name} has other weights than this model was fitted with."
            )
        return self._replace(fingerprint=fingerprint)

    def check_output(
        self, kind: str, output: np.ndarray, tolerance: float = FLOAT_TOLERANCE
    ) -> Self:
        """It shows what the weights do not: another tokeniser, setting or library."""
        if not np.isfinite(output).all():
            raise InputError(f"The {kind} {self.name} gives numbers that are not finite.")
        if self.output is None:
            return self._replace(output=tuple(float(f"{x:.5g}") for x in output))
        if len(output) != len(self.output) or (
            np.linalg.norm(output - self.output) > tolerance * np.linalg.norm(self.output)
        ):
            raise InputError(
                f"The {kind} {self.name} gives other answers than when this model was fitted. "
                "Some of its files, such as the tokeniser's, are missing or changed."
            )
        return self


def hash_weights(weights: Iterable[tuple[str, np.ndarray]]) -> str:
    """Of the values alone: their names and order may change with a library's version."""
    digests = [
        sha256(values.data).digest()
        for name, values in weights
        if "pooler" not in name.split(".")  # unused, and random where a checkpoint lacks it
    ]
    return sha256(b"".join(sorted(digests))).hexdigest()
