"""A trained prior's two opinions on whether a text has any emotion, pooled into one head."""

import numpy as np

from emodist.transfer.prior import Prior

# Both were chosen on the development files of GoEmotions, BRIGHTER and SemEval-2018.
_NEUTRAL_WEIGHT = 0.6
_NEUTRAL_SHIFT = 1.0  # in logits: people tick `neutral` only for some of the texts without emotion


def pool_intensity(prior: Prior) -> dict[str, np.ndarray]:
    """Its arrays, where intensity's logit is averaged with that of not being called neutral.

    Intensity is learned from model-labelled ratings, which find a mild emotion in much of what
    people call neutral.
    """
    own, neutral = map(prior.metadata["heads"].index, ["intensity", "goemotions:neutral"])
    weights, bias = prior.arrays["weights"].copy(), prior.arrays["bias"].copy()
    for array, shift in (weights, 0), (bias, _NEUTRAL_SHIFT):
        array[own] += _NEUTRAL_WEIGHT * (-array[neutral] - shift - array[own])
    return prior.arrays | {"weights": weights, "bias": bias}
