"""The one interval behind every claim that a method is better than another."""

from typing import NamedTuple

import numpy as np
from scipy import special


class Difference(NamedTuple):
    difference: float  # the mean over all predictions
    low: float  # the ends of its 95% interval
    high: float
    p_value: float  # two-sided


def estimate_difference(
    gaps: np.ndarray, groups: np.ndarray, splits: np.ndarray, weights: np.ndarray | None = None
) -> Difference:
    """The mean of paired `gaps`, and its interval by a two-way cluster jackknife.

    A gap is one method's error less another's, for one test text in one split. Other texts would
    give other gaps, and so would other labelled rows. So the mean is taken again without each of
    the `groups` of near-duplicates, and without each of the `splits`, and the two variances are
    added. That counts a single prediction's noise twice, on purpose: a text that tests one split
    trains the others, which can double its effect on the mean. The degrees of freedom are
    Satterthwaite's. One group, or one split, gives no interval.
    """
    weights = np.ones(len(gaps)) if weights is None else weights
    mean = float(np.average(gaps, weights=weights))
    variances, freedom = np.transpose(
        [_jackknife(gaps - mean, weights, clusters) for clusters in (groups, splits)]
    )
    if not freedom.all():
        return Difference(mean, np.nan, np.nan, np.nan)
    if not (error := float(variances.sum() ** 0.5)):
        return Difference(mean, mean, mean, float(mean == 0))
    degrees = 1 / (np.square(variances / variances.sum()) / freedom).sum()
    margin = error * float(special.stdtrit(degrees, 0.975))
    p_value = 2 * float(special.stdtr(degrees, -abs(mean) / error))
    return Difference(mean, mean - margin, mean + margin, p_value)


def _jackknife(
    residuals: np.ndarray, weights: np.ndarray, clusters: np.ndarray
) -> tuple[float, int]:
    """The mean's variance, by leaving out each cluster in turn, and its degrees of freedom."""
    numbers = np.unique(clusters, return_inverse=True)[1]
    if not (freedom := int(numbers.max())):
        return np.nan, 0
    left = weights.sum() - np.bincount(numbers, weights)
    shifts = np.bincount(numbers, weights * residuals) / left
    return float(freedom * np.square(shifts).mean()), freedom
