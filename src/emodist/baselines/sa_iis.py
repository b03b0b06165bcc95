"""SA-IIS (Geng 2016): the maximum-entropy model, by a few rounds of improved iterative scaling."""

import numpy as np
from scipy.special import softmax

from emodist.baselines.shared.on_features import OnFeatures

ROUNDS = 10
_NEWTON_STEPS = 50
_MAX_EXPONENT = 30  # a weight whose equation has no root would otherwise run to infinity


def solve_scaling_step(
    features: np.ndarray, wanted: np.ndarray, predicted: np.ndarray
) -> np.ndarray:
    """For every feature and label at once, the change d of its weight that solves

    sum(wanted * x) = sum(predicted * x * exp(d * sign(x) * the row's total |x|)), over the rows.
    """
    totals = np.abs(features).sum(axis=1, keepdims=True)
    max_step = 1 / max(totals.max(), 1e-12)
    rates, goal = np.sign(features) * totals, features.T @ wanted
    terms = features[:, :, None] * predicted[:, None]  # (rows, features, labels)
    change = np.zeros_like(goal)
    for _ in range(_NEWTON_STEPS):
        scaled = terms * np.exp(rates[:, :, None] * change)
        slope = np.einsum("rf,rfl->fl", rates, scaled)
        step = np.divide(goal - scaled.sum(axis=0), slope, np.zeros_like(goal), where=slope > 0)
        moved = (change + step.clip(-max_step, max_step)).clip(
            *_MAX_EXPONENT * np.array([-max_step, max_step])
        )
        if np.allclose(moved, change, rtol=0, atol=1e-8 * max_step):
            break
        change = moved
    return change


class SAIIS(OnFeatures):
    def _learn(self, features: np.ndarray, distributions: np.ndarray) -> None:
        self.weights_ = np.zeros((features.shape[1], distributions.shape[1]))
        for _ in range(ROUNDS):
            self.weights_ += solve_scaling_step(features, distributions, self._infer(features))

    def _infer(self, features: np.ndarray) -> np.ndarray:
        return softmax(features @ self.weights_, axis=1)


ESTIMATOR = SAIIS
