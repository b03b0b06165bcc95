"""Prediction-powered means (PPI++; Angelopoulos, Duchi & Zrnic 2023), for values from 0 to 1.

The estimate is `mean(rating) + power * (mean prediction in the pile - that in the sample)`.

The paper's normal interval fails on small samples of skewed ratings: a sample that misses a label's
few strong texts has both a low mean and a low variance. So this is Wilson's score interval, in
which the variance is `dispersion * mean * (1 - mean)` at each mean that it tests.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

ALPHA = 0.05
# A dispersion is shrunk toward that of all the cells, and theirs toward 1, which is the most that
# it can be. The weights are in ratings at the top of the scale, and were chosen on the BBC's posts
# and on the development files of SemEval-2018 and GoEmotions.
_WEIGHT_OF_POOLED, _WEIGHT_OF_HIGHEST = 3.0, 0.5
_TINY = 1e-12


class Sample(NamedTuple):
    """The rated texts of one group or period."""

    ratings: np.ndarray  # (texts, labels)
    predictions: np.ndarray  # likewise, each from a model that was not fitted on that text
    weights: np.ndarray  # (texts,), in proportion to the inverse of their chances
    mean_prediction: np.ndarray  # (labels,), over all the cell's texts, these among them
    fraction: float  # of the cell's texts, that these are


class Means(NamedTuple):
    """Each is (cells, labels)."""

    estimate: np.ndarray
    power: np.ndarray  # the paper's lambda
    dispersion: np.ndarray  # the estimate's variance, over `mean * (1 - mean)`
    least_dispersion: np.ndarray  # the same, with every text rated
    freedom: np.ndarray  # degrees of it

    @property
    def variances(self) -> np.ndarray:
        """(2, cells, labels): now, and with every text rated."""
        spread = self.estimate * (1 - self.estimate) + _TINY
        return np.array([self.dispersion, self.least_dispersion]) * spread

    def take(self, cells: Sequence[int]) -> "Means":
        return Means(*(part[list(cells)] for part in self))

    def find_interval(self, alpha: float | np.ndarray = ALPHA) -> tuple[np.ndarray, np.ndarray]:
        k, mean = stdtrit(self.freedom, alpha / 2) ** 2 * self.dispersion, self.estimate
        centre, half = (mean + k / 2) / (1 + k), np.sqrt(k * mean * (1 - mean) + k**2 / 4) / (1 + k)
        return np.clip(centre - half, 0, mean), np.clip(centre + half, mean, 1)


def estimate_means(samples: Sequence[Sample]) -> Means:
    """Each sample needs several texts. They share what is known of the model and the labels."""
    size, rating, prediction, *moments = np.array([*map(_compute_moments, samples)]).swapaxes(0, 1)
    highest = size * rating * (1 - rating)  # the sum of squares, were every rating 0 or 1

    def disperse(moment: np.ndarray, prior: float = 0) -> tuple[np.ndarray, np.ndarray]:
        """Each cell's dispersion, and that of all."""
        pooled = ((size * moment).sum(axis=0) + prior) / (highest.sum(axis=0) + _WEIGHT_OF_HIGHEST)
        return (size * moment + _WEIGHT_OF_POOLED * pooled) / (highest + _WEIGHT_OF_POOLED), pooled

    of_rating, _ = disperse(moments[0], _WEIGHT_OF_HIGHEST)
    (shared, all_shared), (of_prediction, of_all_predictions) = map(disperse, moments[1:])
    # One small sample would overfit its own power. Up to twice its own best, a power does no harm.
    best, own_best = all_shared / (of_all_predictions + _TINY), shared / (of_prediction + _TINY)
    power = np.minimum(best, 2 * own_best).clip(0, 1)
    shift = np.array([sample.mean_prediction for sample in samples]) - prediction

    # The pile is itself a sample of what its authors might write, which no rating makes up for.
    fraction = np.array([[sample.fraction] for sample in samples])
    of_error = of_rating - 2 * power * shared + power**2 * of_prediction
    least = of_rating * fraction / size
    dispersion = of_error * (1 - fraction) / size + least
    estimate = (rating + power * shift).clip(0, 1)
    return Means(estimate, power, dispersion, least, np.maximum(size - 1, 1))


def find_difference_interval(
    first: Means, second: Means, alpha: float | np.ndarray = ALPHA
) -> tuple[np.ndarray, np.ndarray]:
    """From the two means' own intervals (MOVER: Newcombe 1998; Zou & Donner 2008)."""
    (low, high), (other_low, other_high) = first.find_interval(alpha), second.find_interval(alpha)
    difference = first.estimate - second.estimate
    return (
        difference - np.hypot(first.estimate - low, other_high - second.estimate),
        difference + np.hypot(high - first.estimate, second.estimate - other_low),
    )


def find_p_values(first: Means, second: Means) -> np.ndarray:
    """The level at which each difference's interval just leaves 0 out, by bisection of its log."""
    below, above = np.full(first.estimate.shape, np.log(_TINY)), np.zeros(first.estimate.shape)
    for _ in range(20):
        middle = (below + above) / 2
        low, high = find_difference_interval(first, second, np.exp(middle))
        excluded = (low > 0) | (high < 0)
        below, above = np.where(excluded, below, middle), np.where(excluded, middle, above)
    return np.asarray(np.exp(above))


def adjust_by_holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's (1979) step-down correction, which holds however the tests depend on each other."""
    order = np.argsort(p_values)
    steps = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return steps.clip(max=1)[np.argsort(order)]


def count_to_halve(variances: np.ndarray, rated: np.ndarray, texts: np.ndarray) -> np.ndarray:
    """The further ratings for a quarter of the variance, or NaN if rating every text is too few.

    What is above the least goes with `1 / rated - 1 / texts`.
    """
    now, least = variances
    with np.errstate(divide="ignore", invalid="ignore"):
        kept = (now / 4 - least) / (now - least)
        wanted = 1 / (kept * (1 / rated - 1 / texts) + 1 / texts)
    return np.where(now / 4 >= least, np.ceil(wanted - rated), np.nan)


def _compute_moments(sample: Sample) -> list[np.ndarray]:
    """Kish's effective size, two means, and the covariances that go with them (a sandwich)."""
    shares = sample.weights / sample.weights.sum()
    size = 1 / (shares @ shares)
    rating, prediction = shares @ sample.ratings, shares @ sample.predictions
    y, f = sample.ratings - rating, sample.predictions - prediction
    factors = shares**2 * size**2 / max(size - 1, _TINY)
    products = (factors @ x for x in (y * y, y * f, f * f))
    return [np.full(len(rating), size), rating.clip(0, 1), prediction, *products]
