"""All that a model learns from a user's rows: the mix, its intensity and its uncertainty."""

from typing import NamedTuple, Self

import numpy as np

from emodist.corpus.emotions import BASIC_EMOTIONS, canonical_emotion
from emodist.corpus.predictions import Details
from emodist.transfer import settings
from emodist.transfer.activations import entr, softmax
from emodist.transfer.active_learning import predict_variances, update_covariance
from emodist.transfer.prior import Prior, PriorFeatures
from emodist.transfer.regression import SoftmaxRegression


class EmotionHead(NamedTuple):
    """The fields are the keys of a saved model. A linear map's last weight is its intercept."""

    centre: np.ndarray  # these two standardise the features
    scale: np.ndarray
    offsets: np.ndarray  # these three are a `SoftmaxRegression`
    trust: np.ndarray
    weights: np.ndarray
    intensity: np.ndarray  # the linear map to the residual of the prior's intensity
    covariance: np.ndarray  # of such a map's weights: what the labelled rows leave unknown
    error_scale: np.ndarray  # from `estimate_error` to KL divergence
    # A model of format 1 or 2 has neither of these.
    neutral_below: np.ndarray = np.array(0.0)  # a text with less intensity has no emotion
    intensity_cap: np.ndarray = np.array(np.inf)  # times the prior's highest rating of any label

    @classmethod
    def from_prior(cls, prior: Prior, labels: list[str]) -> Self:
        """Zero-shot: the prior's own answer, for emotions that it knows."""
        named, six = set(map(canonical_emotion, labels)), set(BASIC_EMOTIONS)
        trust = np.array([named <= six, not named <= six]) * settings.ZERO_SHOT_SHARPNESS
        zero, count = np.zeros(sum(prior.arrays["weights"].shape)), len(labels)
        regression = SoftmaxRegression(np.zeros(count), trust, np.zeros((len(zero), count)))
        intensity, covariance = np.zeros(len(zero) + 2), update_covariance(zero[None][:0])
        error_scale = settings.ZERO_SHOT_ERROR_SCALE / covariance[-1, -1] ** 0.5
        # Or a furious text would be intense, and full of hope, where only hope and pride are asked.
        cap = np.inf if named >= six else settings.ZERO_SHOT_INTENSITY_CAP
        constants = map(np.array, [error_scale, settings.ZERO_SHOT_NEUTRAL_BELOW, cap])
        return cls(zero, zero, *regression, intensity, covariance, *constants)

    def predict(self, prior: PriorFeatures) -> Details:
        features = (prior.features - self.centre) * self.scale
        regression = SoftmaxRegression(self.offsets, self.trust, self.weights)
        mix = softmax(regression.logits(features, prior.logits), axis=1)
        inputs = np.column_stack([features, prior.intensity])
        intensity = prior.intensity + inputs @ self.intensity[:-1] + self.intensity[-1]
        highest = self.intensity_cap * np.exp(prior.logits[:, :, 1].max(axis=1))
        return Details(
            mix,
            np.minimum(intensity, highest).clip(0, 1),
            self.error_scale * estimate_error(mix, predict_variances(features, self.covariance)),
        )


def fit_standardiser(
    features: np.ndarray,
    embedding_size: int,
    weights: np.ndarray,
    spreads: tuple[float, float] = (settings.EMBEDDING_SPREAD, settings.PRIOR_OUTPUT_SPREAD),
) -> tuple[np.ndarray, np.ndarray]:
    """A centre and a scale that give the embedding and the prior's outputs each their spread."""
    centre = np.average(features, 0, weights)
    variances = np.average(np.square(features - centre), 0, weights)
    blocks = zip(np.split(variances, [embedding_size]), spreads, strict=True)
    scales = [np.full(len(x), spread / max(x.sum() ** 0.5, 1e-3)) for x, spread in blocks]
    return centre, np.concatenate(scales)


def estimate_error(mix: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """Errors are large where the mix is undecided, and where the text is unlike those labelled."""
    return entr(mix).sum(axis=1) * np.sqrt(variance)
