"""All that a model learns from a user's rows: the mix, its intensity and its uncertainty."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import entr, rel_entr, softmax
from sklearn.linear_model import RidgeCV

from emodist.corpus.emotions import BASIC_EMOTIONS
from emodist.estimator import Details
from emodist.transfer import settings
from emodist.transfer.active_learning import predict_variances, update_covariance
from emodist.transfer.prior import Prior, PriorFeatures
from emodist.transfer.regression import SoftmaxRegression, fit_blended_regression


class EmotionHead(NamedTuple):
    """The fields are the keys of a saved model. A linear map's last weight is its intercept."""

    centre: np.ndarray  # these two standardise the features
    scale: np.ndarray
    offsets: np.ndarray  # these three are a `SoftmaxRegression`
    trust: np.ndarray
    weights: np.ndarray
    intensity: np.ndarray  # the linear map to the residual of the prior's intensity
    covariance: np.ndarray  # of such a map's weights: what the labelled rows leave unknown
    error_scale: np.ndarray  # from `_estimate_error` to KL divergence

    @classmethod
    def from_prior(cls, prior: Prior) -> Self:
        """Zero-shot: the prior's own answer, for the six emotions."""
        zero, labels = np.zeros(sum(prior.arrays["weights"].shape)), len(BASIC_EMOTIONS)
        trust = np.array([settings.ZERO_SHOT_SHARPNESS, 0])
        regression = SoftmaxRegression(np.zeros(labels), trust, np.zeros((len(zero), labels)))
        intensity, covariance = np.zeros(len(zero) + 2), update_covariance(zero[None][:0])
        error_scale = settings.ZERO_SHOT_ERROR_SCALE / covariance[-1, -1] ** 0.5
        return cls(zero, zero, *regression, intensity, covariance, np.array(error_scale))

    @classmethod
    def fit(
        cls,
        prior: PriorFeatures,
        embedding_size: int,
        scores: np.ndarray,
        weights: np.ndarray,
        folds: np.ndarray,
    ) -> tuple[Self, np.ndarray]:
        """And the out-of-fold predictions.

        `folds` has a fold for each row with an emotion: the others teach intensity alone.
        """
        centre, scale = _fit_standardiser(prior.features, embedding_size, weights)
        features, totals = (prior.features - centre) * scale, scores.sum(axis=1)
        intensity = _fit_intensity(features, prior.intensity, totals, weights)
        has_emotion = totals > 0
        mixes = scores[has_emotion] / totals[has_emotion, None]
        features, logits, weights = (x[has_emotion] for x in (features, prior.logits, weights))

        # A single emotion's head knows how texts differ, but not how common its label is here.
        mean_logits = np.average(logits, 0, weights) * [0, 1]
        regression, predicted = fit_blended_regression(
            features, logits - mean_logits, mixes, weights, folds
        )
        offsets = regression.offsets - mean_logits @ regression.trust
        regression = regression._replace(offsets=offsets)

        covariance, tested = update_covariance(features, counts=weights), folds >= 0
        variances, weights = predict_variances(features[tested], covariance), weights[tested]
        expected = _estimate_error(predicted, variances / (1 - weights * variances))  # left out
        found = rel_entr(mixes[tested], predicted) * weights[:, None]
        error_scale = np.array(found.sum() / (expected * weights).sum())
        return cls(centre, scale, *regression, intensity, covariance, error_scale), predicted

    def predict(self, prior: PriorFeatures) -> Details:
        features = (prior.features - self.centre) * self.scale
        regression = SoftmaxRegression(self.offsets, self.trust, self.weights)
        mix = softmax(regression.logits(features, prior.logits), axis=1)
        inputs = np.column_stack([features, prior.intensity])
        return Details(
            mix,
            (prior.intensity + inputs @ self.intensity[:-1] + self.intensity[-1]).clip(0, 1),
            self.error_scale * _estimate_error(mix, predict_variances(features, self.covariance)),
        )


def _fit_standardiser(
    features: np.ndarray, embedding_size: int, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A centre and a scale that give the embedding and the prior's outputs each their spread."""
    spreads = settings.EMBEDDING_SPREAD, settings.PRIOR_OUTPUT_SPREAD
    centre = np.average(features, 0, weights)
    variances = np.average(np.square(features - centre), 0, weights)
    blocks = zip(np.split(variances, [embedding_size]), spreads, strict=True)
    scales = [np.full(len(x), spread / max(x.sum() ** 0.5, 1e-3)) for x, spread in blocks]
    return centre, np.concatenate(scales)


def _fit_intensity(
    features: np.ndarray, expected: np.ndarray, totals: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Ridge regression on what the prior's `expected` intensity misses of each row's total."""
    inputs = np.column_stack([features, expected])
    if np.ptp(totals) <= settings.MIN_RANGE_OF_TOTALS * totals.max():
        return np.zeros(inputs.shape[1] + 1)
    full = np.quantile(totals[totals > 0], settings.FULL_INTENSITY_QUANTILE)
    residuals = (totals / full).clip(max=1) - expected
    ridge = RidgeCV(alphas=settings.INTENSITY_PENALTIES).fit(inputs, residuals, weights)
    return np.append(ridge.coef_, ridge.intercept_)


def _estimate_error(mix: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """Errors are large where the mix is undecided, and where the text is unlike those labelled."""
    return entr(mix).sum(axis=1) * np.sqrt(variance)
