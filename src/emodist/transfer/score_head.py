"""Each label's score on the user's scale: a Bayesian linear regression from the prior's guess."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import softmax

from emodist.corpus.emotions import BASIC_EMOTIONS, FAMILIES, canonical_emotion
from emodist.transfer.prior import Prior

# These were chosen on the BBC's posts and on development files. The ratings are standardised.
_SIGNAL_TO_NOISE = np.array([0.03, 0.1, 0.3, 1, 3, 10, 30])  # of the features' weights; averaged
_SLOPE_MEAN, _SLOPE_VARIANCE = 0.4, 0.1  # the Gaussian prior on the standardised guess's weight
_MIN_GUESS_SPREAD = 0.05

_HEAD_OF_SCALE = {"valence": "valence", "sentiment": "valence", "intensity": "intensity"}


def guess_scores(features: np.ndarray, prior: Prior | None, labels: list[str]) -> np.ndarray:
    """The prior's own rating of each label, from 0 to 1, going by its name; or else 0.

    `features` are those of `PriorFeatures`, which end with the square roots of the heads' outputs.
    """
    guesses = np.zeros((len(features), len(labels)))
    if not prior:
        return guesses
    heads = prior.metadata["heads"]
    outputs = np.square(features[:, -len(heads) :])
    for column, name in enumerate(map(canonical_emotion, labels)):
        if name in prior.emotions:
            guesses[:, column] = outputs[:, prior.emotions[name]]
        elif _HEAD_OF_SCALE.get(name) in heads:
            guesses[:, column] = outputs[:, heads.index(_HEAD_OF_SCALE[name])]
        elif families := [i for i, x in enumerate(BASIC_EMOTIONS) if name in FAMILIES[x].split()]:
            intensity = outputs[:, heads.index("intensity")]
            guesses[:, column] = outputs[:, families].mean(axis=1) * intensity
    return guesses


class ScoreHead(NamedTuple):
    """The fields are the keys of a saved model."""

    offsets: np.ndarray  # (labels,)
    slopes: np.ndarray  # (labels,): of the guesses
    weights: np.ndarray  # (features, labels)
    bounds: np.ndarray  # the lowest score and the highest

    @classmethod
    def from_prior(cls, prior: Prior, labels: list[str]) -> Self:
        """Zero-shot: the guesses themselves."""
        count, width = len(labels), sum(prior.arrays["weights"].shape)
        return cls(np.zeros(count), np.ones(count), np.zeros((width, count)), np.array([0.0, 1]))

    @classmethod
    def fit(
        cls,
        features: np.ndarray,
        scale: np.ndarray,
        guesses: np.ndarray,
        scores: np.ndarray,
        counts: np.ndarray,
        bounds: np.ndarray,
    ) -> Self:
        means = [np.average(x, 0, counts) for x in (features, guesses, scores)]
        root = np.sqrt(counts)[:, None]
        x, g, y = (
            (x - mean) * root for x, mean in zip((features, guesses, scores), means, strict=True)
        )
        x *= scale
        spreads = np.sqrt(np.square(y).sum(0) / counts.sum()) + 1e-12
        guess_spreads = np.hypot(np.sqrt(np.square(g).sum(0) / counts.sum()), _MIN_GUESS_SPREAD)
        g = g / guess_spreads
        y = y / spreads - _SLOPE_MEAN * g
        _, singular, axes = np.linalg.svd(x, full_matrices=False)
        rotated = x @ axes.T
        xg, xy = rotated.T @ g, rotated.T @ y
        shrink = 1 / (1 / _SIGNAL_TO_NOISE[:, None] + singular**2)
        gg = np.square(g).sum(0) - shrink @ xg**2 + 1 / _SLOPE_VARIANCE
        gy = (g * y).sum(0) - shrink @ (xg * xy)
        yy = np.square(y).sum(0) - shrink @ xy**2 - gy**2 / gg
        logdet = np.log1p(_SIGNAL_TO_NOISE[:, None] * singular**2).sum(1)[:, None] + np.log(gg)
        blend = softmax(-(logdet + (counts.sum() - 1) * np.log(yy + 1e-9)) / 2, axis=0)
        slopes = (blend * gy / gg).sum(0)
        weights = axes.T @ (shrink.T @ blend * xy - shrink.T @ (blend * gy / gg) * xg)
        weights *= scale[:, None] * spreads
        slopes = (slopes + _SLOPE_MEAN) * spreads / guess_spreads
        return cls(means[2] - means[0] @ weights - means[1] * slopes, slopes, weights, bounds)

    def predict(self, features: np.ndarray, guesses: np.ndarray) -> np.ndarray:
        return (self.offsets + guesses * self.slopes + features @ self.weights).clip(*self.bounds)


class ScoredRows(NamedTuple):
    """The arguments of `ScoreHead.fit`, for fits on parts of the rows."""

    features: np.ndarray
    scale: np.ndarray
    guesses: np.ndarray
    scores: np.ndarray
    counts: np.ndarray
    bounds: np.ndarray

    def fit(self, rows: np.ndarray | slice = slice(None)) -> ScoreHead:
        return ScoreHead.fit(
            self.features[rows],
            self.scale,
            self.guesses[rows],
            self.scores[rows],
            self.counts[rows],
            self.bounds,
        )

    def predict_held_out(self, labelled: np.ndarray, test: np.ndarray) -> np.ndarray:
        return self.fit(labelled).predict(self.features[test], self.guesses[test])

    def predict_out_of_fold(self, folds: np.ndarray) -> np.ndarray:
        """A row for each that is in a fold; -1 is none."""
        tested, predicted = folds >= 0, np.empty_like(self.scores)
        for held in folds == np.unique(folds[tested])[:, None]:
            predicted[held] = self.predict_held_out(tested & ~held, held)
        return predicted[tested]
