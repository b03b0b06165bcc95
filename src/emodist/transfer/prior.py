"""A prior: what other corpora teach about emotion, as a LoRA update and heads for one encoder."""

import json
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

from emodist.corpus.emotions import BASIC_EMOTIONS, FAMILIES, canonical_emotion
from emodist.text.record import EncoderConfig, Record
from emodist.transfer.activations import expit, softmax

PRESETS = ("small", "large", "multilingual", "fast")
FOLDER = Path(__file__).with_name("priors")


@dataclass(frozen=True, eq=False)
class Prior:
    arrays: dict[str, np.ndarray]  # the heads' `weights` and `bias`, and the encoder's own
    metadata: dict[str, Any]  # encoder, revision, fingerprint, languages, heads, credits

    @classmethod
    def read(cls, path: Path) -> Self:
        with safe_open(path, "numpy") as file:
            names = file.keys()
            return cls({x: file.get_tensor(x) for x in names}, json.loads(file.metadata()["about"]))

    @property
    def is_static(self) -> bool:
        """Whether it has static embeddings that replace the encoder, and no LoRA update for it."""
        return "tokens/vectors" in self.arrays

    @property
    def record(self) -> Record:
        """What it says of its encoder. One that runs in 8 bits says everything but the output."""
        about = self.metadata
        record = Record.parse_encoder(about | {"name": about["encoder"]})
        if self.is_static:
            return record._replace(config=EncoderConfig(prompt=""))
        if "reading" not in about:
            return record
        return record._replace(
            config=EncoderConfig(pooling="mean", pool_prompt=True, **about["reading"])
        )

    def write(self, path: Path) -> None:
        save_file(self.arrays, path, {"about": json.dumps(self.metadata)})

    @cached_property
    def emotions(self) -> dict[str, int]:
        """The head that rates each emotion. A prior of format 1 or 2 has GoEmotions' alone."""
        heads = {name: column for column, name in enumerate(self.metadata["heads"])}

        def find(prefix: str) -> dict[str, int]:
            return {x.removeprefix(prefix): heads[x] for x in heads if x.startswith(prefix)}

        ticked = {x: head for x, head in find("goemotions:").items() if x not in BASIC_EMOTIONS}
        return find("rated:") or ticked

    def project(self, pooled: np.ndarray) -> np.ndarray:
        """The encoder's vectors as embeddings. A student's are mapped into its teacher's space."""
        return pooled @ self.arrays["projection"].T if "projection" in self.arrays else pooled

    def compute_logits(self, embeddings: np.ndarray) -> np.ndarray:
        return embeddings @ self.arrays["weights"].T + self.arrays["bias"]

    def apply_heads(self, embeddings: np.ndarray) -> np.ndarray:
        """A column for each of `metadata["heads"]`, from 0 to 1. The first six sum to 1."""
        logits = self.compute_logits(embeddings.astype(np.float64))
        basic, others = np.hsplit(logits, [len(BASIC_EMOTIONS)])
        return np.hstack([softmax(basic, axis=1), expit(others)])


@cache
def read_preset(name: str) -> Prior:
    return Prior.read(FOLDER / f"{name}.safetensors")


class PriorFeatures(NamedTuple):
    """What the encoder and its prior make of some texts, before any label."""

    features: np.ndarray  # (texts, embedding + heads)
    logits: np.ndarray  # (texts, labels, 2)
    intensity: np.ndarray  # (texts,)

    @classmethod
    def compute(cls, embeddings: np.ndarray, prior: Prior | None, labels: list[str]) -> Self:
        count = len(embeddings)
        if not prior:
            return cls(embeddings.astype(float), np.zeros((count, len(labels), 2)), np.ones(count))
        outputs = prior.apply_heads(embeddings)
        features = np.hstack([embeddings, np.sqrt(outputs)])
        logits = _match_labels_to_heads(labels, prior.emotions, outputs)
        return cls(features, logits, outputs[:, prior.metadata["heads"].index("intensity")])


def _match_labels_to_heads(
    labels: list[str], heads: dict[str, int], outputs: np.ndarray
) -> np.ndarray:
    """Two pretrained logits for each of a user's labels, going by its name.

    The first is from its family among the six emotions, the second from a head for that very
    emotion. Each is 0 where the prior has no such head.
    """
    logits = np.zeros((len(outputs), len(labels), 2))
    for column, name in enumerate(map(canonical_emotion, labels)):
        if families := [i for i, x in enumerate(BASIC_EMOTIONS) if name in FAMILIES[x].split()]:
            share = outputs[:, families].mean(axis=1)
            logits[:, column, 0] = np.log(len(BASIC_EMOTIONS) * share + 1e-3)
        if name in heads:
            logits[:, column, 1] = np.log(outputs[:, heads[name]] + 1e-4)
    return logits
