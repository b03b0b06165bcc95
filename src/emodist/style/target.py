"""The mix of emotions that a rewrite aims for."""

import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from emodist.corpus.emotions import canonical_emotion
from emodist.corpus.tables import normalise_name
from emodist.errors import InputError

Target = str | Mapping[str, float]


def measure_mix_overlap(mixes: np.ndarray, target: np.ndarray) -> np.ndarray:
    """How much of each mix is the target's. For one label, that is the label's share."""
    return np.minimum(mixes, target).sum(1)


def parse_target(to: Target, labels: list[str]) -> np.ndarray:
    """A share for each of `labels`. The shares given may be on any scale."""
    pairs: list[tuple[Any, Any]]
    if isinstance(to, str):
        # A comma between two digits is a decimal one, unless a label's name follows it.
        parts = [to] if to in labels else re.split(r";|(?<!\d),|,(?!\d+\s*(?:[,;%]|$))", to)
        pairs = [(*part.split("=", 1), None)[:2] for part in parts if part.strip()]
    elif hasattr(to, "items"):
        pairs = list(to.items())
    else:
        raise InputError(f"The target must be a label or a mapping of labels to shares: {to!r}.")
    if len({share is None for _, share in pairs}) > 1:
        raise InputError(f"Give a share for every label of the target {to!r}, or for none.")
    shares: dict[int, float] = {}
    for name, share in pairs:
        if (place := _find_label(str(name), labels)) in shares:
            raise InputError(f"The target names {labels[place]} twice.")
        shares[place] = 1.0 if share is None else _parse_share(name, share)
    if not 0 < (total := sum(shares.values())) < math.inf:
        raise InputError(f"The target needs a share above 0 for one of {', '.join(labels)}.")
    return np.array([shares.get(place, 0) / total for place in range(len(labels))])


def _find_label(name: str, labels: list[str]) -> int:
    for normalise in str, normalise_name, canonical_emotion:
        matches = [
            place for place, label in enumerate(labels) if normalise(label) == normalise(name)
        ]
        if len(matches) == 1:
            return matches[0]
    raise InputError(f"The model has no label {name.strip()!r}. It has {', '.join(labels)}.")


def _parse_share(name: object, share: object) -> float:
    try:
        if (value := float(str(share).strip(" %").replace(",", "."))) >= 0:
            return value
    except ValueError:
        pass
    raise InputError(f"The share of {name} must be a number from 0 up, not {share!r}.")
