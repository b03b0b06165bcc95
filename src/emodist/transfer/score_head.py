"""Each label's score on the user's scale: a Bayesian linear regression from the prior's guess."""

from typing import NamedTuple, Self

import numpy as np

from emodist.corpus.emotions import BASIC_EMOTIONS, FAMILIES, canonical_emotion
from emodist.transfer.activations import softmax
from emodist.transfer.head import fit_standardiser
from emodist.transfer.prior import Prior

# These were chosen on the BBC's posts and on development files. They act in `fit` alone.
_SPREADS = 0.85, 1.2  # the total spread that the embedding is given, and the prior's outputs
# A regression is fitted for each of these ratios of the weights' prior variance to the noise's.
_SIGNAL_TO_NOISE = np.logspace(-1.5, 1.5, 7)
_LOG_ODDS = -np.square(np.log10(_SIGNAL_TO_NOISE))  # of each, before any row is seen
_SLOPE_MEAN, _SLOPE_VARIANCE = 0.35, 0.1  # the Gaussian prior on the standardised guess's weight
_MIN_GUESS_SPREAD = 0.1  # or a guess that hardly varies among a few rows would be blown up

_HEAD_OF_SCALE = {
    "valence": "valence",
    "sentiment": "valence",
    "arousal": "intensity",
    "intensity": "intensity",
}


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

    def predict(self, features: np.ndarray, guesses: np.ndarray) -> np.ndarray:
        return (self.offsets + guesses * self.slopes + features @ self.weights).clip(*self.bounds)


class ScoredRows(NamedTuple):
    """What a `ScoreHead` learns from."""

    features: np.ndarray
    embedding_size: int  # how many of those are the embedding's
    guesses: np.ndarray
    scores: np.ndarray  # on the user's scale
    counts: np.ndarray  # each row counts as so many
    bounds: np.ndarray

    def fit(self, rows: np.ndarray | slice = slice(None)) -> ScoreHead:
        features, guesses, scores = (x[rows] for x in (self.features, self.guesses, self.scores))
        counts = self.counts[rows]
        centre, scale = fit_standardiser(features, self.embedding_size, counts, _SPREADS)
        guess_mean, guess_spread = _describe_columns(guesses, counts)
        guess_spread = np.hypot(guess_spread, _MIN_GUESS_SPREAD)
        mean, spread = _describe_columns(scores, counts)
        varies = np.ptp(scores, axis=0) > 0  # any other label stays at its one value
        slopes, weights = np.zeros(len(mean)), np.zeros((len(centre), len(mean)))
        slopes[varies], weights[:, varies] = fit_linear_regressions(
            (features - centre) * scale,
            ((guesses - guess_mean) / guess_spread)[:, varies],
            (scores - mean)[:, varies] / spread[varies],
            counts,
        )
        slopes, weights = slopes * spread / guess_spread, weights * spread * scale[:, None]
        offsets = mean - centre @ weights - guess_mean * slopes
        return ScoreHead(offsets, slopes, weights, self.bounds)

    def predict_held_out(self, labelled: np.ndarray, test: np.ndarray) -> np.ndarray:
        return self.fit(labelled).predict(self.features[test], self.guesses[test])

    def predict_out_of_fold(self, folds: np.ndarray) -> np.ndarray:
        """A row for each that is in a fold; -1 is none."""
        tested, predicted = folds >= 0, np.empty_like(self.scores)
        for held in folds == np.unique(folds[tested])[:, None]:
            predicted[held] = self.predict_held_out(tested & ~held, held)
        return predicted[tested]


def fit_linear_regressions(
    features: np.ndarray, guesses: np.ndarray, scores: np.ndarray, counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each label, the posterior mean of its guess's slope and of the features' weights.

    All columns are centred. The regressions of `_SIGNAL_TO_NOISE` are averaged by their marginal
    likelihood over all labels, which one decomposition of the features gives in closed form.
    """
    roots = np.sqrt(counts)[:, None]
    x, g, y = features * roots, guesses * roots, (scores - _SLOPE_MEAN * guesses) * roots
    singular, axes = _decompose(x)
    xg, xy = axes @ (x.T @ g), axes @ (x.T @ y)
    shrinkage = 1 / (1 / _SIGNAL_TO_NOISE[:, None] + singular**2)  # (ratios, axes)

    # These are (ratios, labels): inner products, with the features' weights integrated out.
    precision = np.square(g).sum(axis=0) - shrinkage @ xg**2 + 1 / _SLOPE_VARIANCE
    slopes = ((g * y).sum(axis=0) - shrinkage @ (xg * xy)) / precision
    residual = np.square(y).sum(axis=0) - shrinkage @ xy**2 - slopes**2 * precision
    volume = np.log1p(_SIGNAL_TO_NOISE[:, None] * singular**2).sum(axis=1, keepdims=True)
    deviance = volume + np.log(precision) + (counts.sum() - 1) * np.log(residual.clip(1e-9))

    blend = softmax(_LOG_ODDS - deviance.sum(axis=1) / 2)
    weighted = shrinkage.T * blend
    weights = axes.T @ (weighted.sum(axis=1, keepdims=True) * xy - weighted @ slopes * xg)
    return _SLOPE_MEAN + blend @ slopes, weights


def _decompose(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Its singular values and right singular vectors. A tall one's Gram matrix is quicker."""
    if len(matrix) < matrix.shape[1]:
        return np.linalg.svd(matrix, full_matrices=False)[1:]
    squares, vectors = np.linalg.eigh(matrix.T @ matrix)
    return np.sqrt(squares.clip(0)), vectors.T


def _describe_columns(values: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Their means and standard deviations."""
    mean = np.average(values, 0, counts)
    return mean, np.sqrt(np.average(np.square(values - mean), 0, counts))
