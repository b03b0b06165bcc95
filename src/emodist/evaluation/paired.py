"""Whether one method really beats another, from their scores on the same splits."""

from typing import NamedTuple

import numpy as np
from scipy import special


class Difference(NamedTuple):
    difference: float  # the mean over splits
    low: float  # the ends of its 95% interval
    high: float
    p_value: float  # two-sided


def corrected_t_test(differences: np.ndarray, labelled: float, tested: float) -> Difference:
    """The corrected resampled t-test (Nadeau & Bengio 2003), on a difference for each split.

    Splits of one corpus overlap, so more of them do not shrink the variance below a share,
    `tested / labelled`, of one split's. One split gives no interval.
    """
    count, mean = len(differences), float(differences.mean())
    if count < 2:
        return Difference(mean, np.nan, np.nan, np.nan)
    error = float(differences.std(ddof=1)) * (1 / count + tested / labelled) ** 0.5
    if not error:
        return Difference(mean, mean, mean, float(mean == 0))
    margin = error * special.stdtrit(count - 1, 0.975)
    p_value = 2 * special.stdtr(count - 1, -abs(mean) / error)
    return Difference(mean, mean - margin, mean + margin, p_value)
