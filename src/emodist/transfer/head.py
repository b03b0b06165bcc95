"""All that a model learns from a user's rows: the mix, its intensity and its uncertainty."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import entr, rel_entr, softmax
from sklearn import config_context
from sklearn.linear_model import RidgeCV

from emodist.corpus.emotions import BASIC_EMOTIONS, canonical_emotion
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
        centre, scale = fit_standardiser(prior.features, embedding_size, weights)
        features, totals = (prior.features - centre) * scale, scores.sum(axis=1)
        intensity, neutral_below = _fit_intensity(features, prior.intensity, totals, weights)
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
        rest = intensity, covariance, error_scale, np.array(neutral_below)
        return cls(centre, scale, *regression, *rest), predicted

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
            self.error_scale * _estimate_error(mix, predict_variances(features, self.covariance)),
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


def _fit_intensity(
    features: np.ndarray, expected: np.ndarray, totals: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, float]:
    """Ridge regression on what the prior's `expected` intensity, rescaled, misses of each total.

    And the intensity below which a text has no emotion: as many rows fall below it, each left out
    of the fit, as were rated all zero.
    """
    inputs = np.column_stack([features, expected])
    if np.ptp(totals) <= settings.MIN_RANGE_OF_TOTALS * totals.max():
        return np.zeros(inputs.shape[1] + 1), 0
    full = np.quantile(totals[totals > 0], settings.FULL_INTENSITY_QUANTILE)
    wanted = (totals / full).clip(max=1)
    slope = (weights * expected) @ wanted / ((weights * expected) @ expected)
    # With a scorer, it keeps the predictions that it makes of each row left out.
    ridge = RidgeCV(
        settings.INTENSITY_PENALTIES, scoring="neg_mean_squared_error", store_cv_results=True
    )
    with config_context(enable_metadata_routing=False):  # a caller's routing is not for this
        ridge.fit(inputs, wanted - slope * expected, weights)
    linear_map = np.r_[ridge.coef_[:-1], ridge.coef_[-1] + slope - 1, ridge.intercept_]
    if totals.all():
        return linear_map, 0
    best = settings.INTENSITY_PENALTIES.index(ridge.alpha_)
    left_out = (slope * expected + ridge.cv_results_[:, best]).clip(0, 1)
    order = np.argsort(left_out)
    ranks = weights[order].cumsum() - weights[order] / 2
    threshold = np.interp(weights[totals == 0].sum(), ranks, left_out[order])
    return linear_map, max(threshold, settings.MIN_NEUTRAL_BELOW)


def _estimate_error(mix: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """Errors are large where the mix is undecided, and where the text is unlike those labelled."""
    return entr(mix).sum(axis=1) * np.sqrt(variance)
