"""The few-label head: softmax regression that starts from the prior's guesses and tunes itself.

A row's logits are `offsets + hints @ trust + features @ weights`. Gaussian priors pull the weights
and offsets to 0, and the trust to its usual value, so the rows outvote them as they grow in number.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, rel_entr, softmax

FOLDS = 5
MAX_VALIDATED = 2000  # rows; more would cost time and not change the choice

# How far the weights may stray, and the odds of each before any row is seen. 0 is the mean.
_FREEDOMS = np.array([0, 0.5, 1, 2, 4])
_ODDS = np.array([0.25, 1, 4, 4, 0.5])
_USUAL_TRUST, _TRUST_SPREAD = np.array([0.65, 0.3]), 0.5
_USUAL_DISPERSION = 0.7
_OFFSET_SPREAD = 0.8


class Mix(NamedTuple):
    offsets: np.ndarray  # (labels,)
    trust: np.ndarray  # (hints,)
    weights: np.ndarray  # (features, labels)

    def logits(self, features: np.ndarray, hints: np.ndarray) -> np.ndarray:
        return self.offsets + hints @ self.trust + features @ self.weights


class Validation(NamedTuple):
    """Predictions for the rows in folds, each by a head that had not seen it."""

    truth: np.ndarray
    predicted: np.ndarray
    folds: np.ndarray


def fit_mix(
    features: np.ndarray, hints: np.ndarray, mixes: np.ndarray, folds: np.ndarray
) -> tuple[Mix, Validation]:
    """Blend the heads of every freedom, by how well each predicts the `folds` (-1: in none)."""
    rows, labels = np.flatnonzero(folds >= 0), mixes.shape[1]
    # How unlike the rows are: near 0 for mild Likert ratings, above 1 for single labels.
    dispersion = max(rel_entr(mixes, mixes.mean(axis=0)).sum() / (len(mixes) - 1), 1e-6)

    # In the features' principal axes there are no more weights than rows, and they are uncoupled.
    axes = _principal_axes(features)
    rotated = features @ axes

    def heads(some: np.ndarray | slice, freedoms: np.ndarray) -> list[Mix]:
        return [_solve(rotated[some], hints[some], mixes[some], x, dispersion) for x in freedoms]

    logits = np.empty((len(_FREEDOMS), len(rows), labels))
    held_out = [folds[rows] == fold for fold in np.unique(folds[rows])]
    for held in held_out:
        test, train = rows[held], rows[~held]
        logits[:, held] = [x.logits(rotated[test], hints[test]) for x in heads(train, _FREEDOMS)]
    losses = -(mixes[rows] * log_softmax(logits, axis=2)).sum(axis=2)

    def shares(judges: np.ndarray | slice) -> np.ndarray:
        return softmax(np.log(_ODDS) - losses[:, judges].sum(axis=1) / (2 * dispersion))

    predicted = np.empty_like(logits[0])
    for held in held_out:  # a fold has no say in the blend that it tests
        predicted[held] = softmax(np.tensordot(shares(~held), logits[:, held], 1), axis=1)

    blend = shares(slice(None))
    used = blend > 1e-3
    parts = zip(*heads(slice(None), _FREEDOMS[used]), strict=True)
    offsets, trust, weights = (np.average(part, axis=0, weights=blend[used]) for part in parts)
    return Mix(offsets, trust, axes @ weights), Validation(mixes[rows], predicted, folds[rows])


def _principal_axes(features: np.ndarray) -> np.ndarray:
    tall = features if len(features) <= features.shape[1] else features.T @ features
    return np.linalg.svd(tall, full_matrices=False)[2].T


def _solve(
    features: np.ndarray, hints: np.ndarray, mixes: np.ndarray, freedom: float, dispersion: float
) -> Mix:
    """The most probable head. The unknowns are scaled so that the curvature is near 1 for all."""
    labels, mildness = mixes.shape[1], dispersion / _USUAL_DISPERSION
    usual = _USUAL_TRUST * min(mildness, 1.5) ** 0.5 * (freedom > 0)
    columns = np.column_stack(
        [
            np.full(len(mixes), _OFFSET_SPREAD / min(mildness, 1) ** 0.5),
            features * freedom * (labels / 2) ** 0.5,
        ]
    )
    guesses = hints.reshape(-1, hints.shape[2]) * _TRUST_SPREAD * (freedom > 0)
    column_scale = (1 + np.square(columns).sum(axis=0)[:, None] / labels) ** -0.5
    guess_scale = (1 + np.square(guesses).sum(axis=0) / labels) ** -0.5
    start = hints @ usual

    def unpack(point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        count = len(usual)
        return point[:count] * guess_scale, point[count:].reshape(-1, labels) * column_scale

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        change, weights = unpack(point)
        logits = start + (guesses @ change).reshape(-1, labels) + columns @ weights
        logits -= logits.max(axis=1, keepdims=True)
        odds = np.exp(logits)
        total = odds.sum(axis=1, keepdims=True)
        error = odds / total - mixes
        value = np.log(total).sum() - np.vdot(mixes, logits)
        slopes = (
            (error.ravel() @ guesses + change) * guess_scale,
            ((columns.T @ error + weights) * column_scale).ravel(),
        )
        return value + (change @ change + np.vdot(weights, weights)) / 2, np.concatenate(slopes)

    options = {"gtol": 3e-3 * dispersion**0.5, "ftol": 0}
    zero = np.zeros(len(usual) + columns.shape[1] * labels)
    change, weights = unpack(minimize(loss, zero, jac=True, method="L-BFGS-B", options=options).x)
    return Mix(
        weights[0] * columns[0, 0],
        usual + change * _TRUST_SPREAD * (freedom > 0),
        weights[1:] * freedom * (labels / 2) ** 0.5,
    )
