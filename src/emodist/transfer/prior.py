"""A prior: what other corpora teach about emotion, as an adapter and heads for one encoder."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file
from scipy.special import expit, softmax

from emodist.transfer.emotions import SIX

FOLDER = Path(__file__).with_name("priors")


@dataclass(frozen=True, eq=False)
class Prior:
    arrays: dict[str, np.ndarray]  # the heads' `weights` and `bias`, and the encoder's own
    about: dict[str, Any]  # encoder, revision, fingerprint, english_only, heads, credits

    @classmethod
    def read(cls, path: Path) -> Self:
        with safe_open(path, "numpy") as file:
            names = file.keys()
            return cls({x: file.get_tensor(x) for x in names}, json.loads(file.metadata()["about"]))

    @property
    def is_static(self) -> bool:
        """Whether it has token vectors that replace the encoder, and not an adapter for it."""
        return "tokens/vectors" in self.arrays

    def write(self, path: Path) -> None:
        save_file(self.arrays, path, {"about": json.dumps(self.about)})

    def heads(self, embeddings: np.ndarray) -> np.ndarray:
        """A column for each of `about["heads"]`, from 0 to 1. The first six are a distribution."""
        logits = embeddings @ self.arrays["weights"].T.astype(np.float64) + self.arrays["bias"]
        return np.hstack([softmax(logits[:, : len(SIX)], axis=1), expit(logits[:, len(SIX) :])])
