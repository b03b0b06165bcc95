"""Bayesian softmax regression that starts from pretrained logits, and tunes its own prior.

A row's logits are `offsets + prior_logits @ trust + features @ weights`. Gaussian priors pull the
weights and offsets to 0, and the trust to its usual value, so the rows outvote them as they grow in
number. A row's `counts` are its frequency weight: it counts as so many rows.
"""

from typing import NamedTuple

import numpy as np

from emodist.transfer import settings
from emodist.transfer.activations import softmax


class SoftmaxRegression(NamedTuple):
    offsets: np.ndarray  # (labels,): the intercepts
    trust: np.ndarray  # (2,): the coefficient of each kind of pretrained logit
    weights: np.ndarray  # (features, labels)

    def logits(self, features: np.ndarray, prior_logits: np.ndarray) -> np.ndarray:
        return self.offsets + prior_logits @ self.trust + features @ self.weights


def fit_blended_regression(
    features: np.ndarray,
    prior_logits: np.ndarray,
    mixes: np.ndarray,
    counts: np.ndarray,
    folds: np.ndarray,
) -> tuple[SoftmaxRegression, np.ndarray]:
    """Model averaging over `PRIOR_SCALES`, by how well each predicts the `folds` (-1: in none).

    And the out-of-fold prediction for each row that is in one.
    """
    from scipy.special import log_softmax, rel_entr  # not at the top: scoring starts without SciPy

    rows, labels = np.flatnonzero(folds >= 0), mixes.shape[1]
    scales = np.array(settings.PRIOR_SCALES)
    deviance = (rel_entr(mixes, np.average(mixes, 0, counts)) * counts[:, None]).sum()
    dispersion = max(deviance / (counts.sum() - min(counts.mean(), 1)), 1e-6)

    # In the features' principal axes there are no more weights than rows, and they are uncoupled.
    axes = _find_principal_axes(features)
    rotated = features @ axes

    def fit_each(train: np.ndarray | slice, scales: np.ndarray) -> list[SoftmaxRegression]:
        data = rotated[train], prior_logits[train], mixes[train], counts[train]
        return [fit_softmax_regression(*data, scale, dispersion) for scale in scales]

    logits = np.empty((len(scales), len(rows), labels))
    held_out = [folds[rows] == fold for fold in np.unique(folds[rows])]
    for held in held_out:
        test, models = rows[held], fit_each(rows[~held], scales)
        logits[:, held] = [model.logits(rotated[test], prior_logits[test]) for model in models]
    losses = -(mixes[rows] * log_softmax(logits, axis=2)).sum(axis=2) * counts[rows]

    def weigh_models(evidence: np.ndarray | slice) -> np.ndarray:
        log_odds = np.log(settings.PRIOR_SCALE_ODDS)
        return softmax(log_odds - losses[:, evidence].sum(axis=1) / (2 * dispersion))

    predicted = np.empty_like(logits[0])
    for held in held_out:  # a fold has no say in the blend that it tests
        predicted[held] = softmax(np.tensordot(weigh_models(~held), logits[:, held], 1), axis=1)

    blend = weigh_models(slice(None))
    used = blend > settings.MIN_BLEND_WEIGHT
    parts = zip(*fit_each(slice(None), scales[used]), strict=True)
    offsets, trust, weights = (np.average(part, axis=0, weights=blend[used]) for part in parts)
    return SoftmaxRegression(offsets, trust, axes @ weights), predicted


def fit_softmax_regression(
    features: np.ndarray,
    prior_logits: np.ndarray,
    mixes: np.ndarray,
    counts: np.ndarray,
    prior_scale: float,
    dispersion: float,
) -> SoftmaxRegression:
    """The MAP estimate under Gaussian priors, by L-BFGS. A `prior_scale` of 0 fits offsets alone.

    The inputs are scaled so that every unknown has a standard normal prior, and the unknowns so
    that the curvature is near 1 for all (a diagonal preconditioner).
    """
    from scipy.optimize import minimize

    labels, relative = mixes.shape[1], dispersion / settings.REFERENCE_DISPERSION
    sharpness = min(relative, settings.MAX_RELATIVE_DISPERSION) ** 0.5
    trust_mean = np.array(settings.TRUST_MEANS) * sharpness * (prior_scale > 0)
    trust_scale = settings.TRUST_SCALE * (prior_scale > 0)
    design = np.column_stack(
        [
            np.full(len(mixes), settings.INTERCEPT_SCALE / min(relative, 1) ** 0.5),
            features * prior_scale * (labels / 2) ** 0.5,
        ]
    )
    trust_design = prior_logits.reshape(-1, prior_logits.shape[2]) * trust_scale
    counts = counts[:, None]
    weight_steps = (1 + (np.square(design) * counts).sum(axis=0)[:, None] / labels) ** -0.5
    trust_curvature = (np.square(trust_design) * counts.repeat(labels, axis=0)).sum(axis=0)
    trust_steps = (1 + trust_curvature / labels) ** -0.5
    start, targets = prior_logits @ trust_mean, mixes * counts

    def unpack(point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        count = len(trust_mean)
        return point[:count] * trust_steps, point[count:].reshape(-1, labels) * weight_steps

    def loss_and_gradient(point: np.ndarray) -> tuple[float, np.ndarray]:
        trust, weights = unpack(point)
        logits = start + (trust_design @ trust).reshape(-1, labels) + design @ weights
        logits -= logits.max(axis=1, keepdims=True)
        odds = np.exp(logits)
        total = odds.sum(axis=1, keepdims=True)
        error = odds / total * counts - targets
        cross_entropy = (np.log(total) * counts).sum() - np.vdot(targets, logits)
        gradients = (
            (error.ravel() @ trust_design + trust) * trust_steps,
            ((design.T @ error + weights) * weight_steps).ravel(),
        )
        penalty = (trust @ trust + np.vdot(weights, weights)) / 2
        return cross_entropy + penalty, np.concatenate(gradients)

    options = {"gtol": 3e-3 * dispersion**0.5, "ftol": 0}
    zero = np.zeros(len(trust_mean) + design.shape[1] * labels)
    optimum = minimize(loss_and_gradient, zero, jac=True, method="L-BFGS-B", options=options).x
    trust, weights = unpack(optimum)
    return SoftmaxRegression(
        weights[0] * design[0, 0],
        trust_mean + trust * trust_scale,
        weights[1:] * prior_scale * (labels / 2) ** 0.5,
    )


def _find_principal_axes(features: np.ndarray) -> np.ndarray:
    tall = features if len(features) <= features.shape[1] else features.T @ features
    return np.linalg.svd(tall, full_matrices=False)[2].T
