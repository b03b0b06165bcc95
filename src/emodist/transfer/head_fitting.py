"""How an `EmotionHead` is learned. Scoring needs none of this, nor its libraries."""

import numpy as np
from scipy.special import rel_entr
from sklearn import config_context
from sklearn.linear_model import RidgeCV

from emodist.transfer import settings
from emodist.transfer.active_learning import predict_variances, update_covariance
from emodist.transfer.head import EmotionHead, estimate_error, fit_standardiser
from emodist.transfer.prior import PriorFeatures
from emodist.transfer.regression import fit_blended_regression


def fit_emotion_head(
    prior: PriorFeatures,
    embedding_size: int,
    scores: np.ndarray,
    weights: np.ndarray,
    folds: np.ndarray,
) -> tuple[EmotionHead, np.ndarray]:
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
    expected = estimate_error(predicted, variances / (1 - weights * variances))  # left out
    found = rel_entr(mixes[tested], predicted) * weights[:, None]
    error_scale = np.array(found.sum() / (expected * weights).sum())
    rest = intensity, covariance, error_scale, np.array(neutral_below)
    return EmotionHead(centre, scale, *regression, *rest), predicted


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
