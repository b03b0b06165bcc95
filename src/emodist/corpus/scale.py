"""Checks that scores are on the scale that they seem to be on, for files and for Python alike."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from emodist.corpus.scores import has_mix
from emodist.errors import AmbiguityError, InputError

_SHORT_SCALE, _LONG_SCALE = 11, 101  # the tops of the usual rating scales, and of sliders
_MISSING_CODE = re.compile(r"[6-9]|([5-9])\1+|9+[0-8]")  # as in 9, 77, 999 and 98
_NOTHING_TO_LEARN = "so there is nothing to learn. Check that these are the columns of the ratings."


class Wording(NamedTuple):
    """How a message points to a cell, and to the settings that would settle a question."""

    locate: Callable[[int, int], str]  # from a row and a column, counted from 0
    setting: str  # with {name} and {value}
    missing: str  # how to say that {value} is no answer
    totals: str  # how to leave a row out


def check_scale(
    scores: np.ndarray, floor: float | None, ceiling: float | None, wording: Wording
) -> None:
    """Refuse a score off the scale, and ask about a doubtful scale. NaN is no answer."""

    def point_to(cells: np.ndarray) -> tuple[str, float]:
        row, column = np.argwhere(cells)[0]
        return wording.locate(row, column), scores[row, column]

    def give(name: str, value: float) -> str:
        return wording.setting.format(name=name, value=f"{value:g}")

    low, high = floor or 0, np.inf if ceiling is None else ceiling
    if low >= high:
        raise InputError(f"The floor, {low:g}, must be below the ceiling, {high:g}.")
    if (outside := (scores < low) | (scores > high) | np.isinf(scores)).any():
        cell, value = point_to(outside)
        span = f"from {low:g} " + ("up" if ceiling is None else f"to {high:g}")
        advice = f" If it means no answer, {wording.missing.format(value=f'{value:g}')}."
        if floor is None and value < 0:
            advice += f" If the scale starts below 0, give {give('floor', np.nanmin(scores))}."
        raise AmbiguityError(
            f"{cell}: {value:g} is not a score, which is a finite number {span}."
            + advice * bool(np.isfinite(value))
        )

    questions, usual = [], ~np.isnan(scores)
    # On a scale around 0, a rating is often the sum of the others by chance.
    if ceiling is None and low >= 0 and (totals := _find_totals_row(scores)).any():
        usual &= ~totals
        questions.append(
            f"{point_to(totals)[0]}: this row is the sum of the others. If it is their total, "
            f"{wording.totals}. If it is a rating, give {give('ceiling', np.nanmax(scores))}."
        )
    elif ceiling is None and (far := _find_far_scores(scores)).any():
        usual &= ~far
        codes = ",".join(f"{x:g}" for x in np.unique(scores[far])[:5])
        questions.append(
            "{}: {:g} is far above the other scores".format(*point_to(far))
            + f", which end at {scores[usual].max():g}. If it means no answer, "
            f"{wording.missing.format(value=codes)}. If it is a score, give the top of the scale, "
            f"such as {give('ceiling', np.nanmax(scores))}."
        )
    lowest, highest = scores[usual].min(initial=np.inf), scores[usual].max(initial=0)
    # A single score is learned just as well wherever its scale starts.
    if floor is None and scores.shape[1] > 1 and lowest >= 1 and 1 < highest <= _SHORT_SCALE:
        questions.append(
            f"The scores run from {lowest:g} to {highest:g}, like a rating scale. If 1 means "
            f'"not at all", give {give("floor", 1)}. If it means a little, give {give("floor", 0)}.'
        )
    if questions:
        raise AmbiguityError(" ".join(questions))


def require_variation(scores: np.ndarray, floor: float | None) -> None:
    """Ratings that never vary teach nothing, and nearly always come of a misread file."""
    if not has_mix(scores.T, floor):
        if len(scores) > 1 and not np.ptp(scores, axis=0).any():
            raise InputError(f"Every text has the same score, {_NOTHING_TO_LEARN}")
        return
    rated = scores[scores.any(axis=1)]
    mixes = rated / rated.sum(axis=1, keepdims=True)
    if len(mixes) > 1 and np.ptp(mixes, axis=0).max() < 1e-9:
        shares = ", ".join(f"{share:.0%}" for share in mixes[0][:8])
        raise InputError(f"Every text has the same mix ({shares}), {_NOTHING_TO_LEARN}")


def _find_totals_row(scores: np.ndarray) -> np.ndarray:
    filled = np.nan_to_num(scores)
    is_total = np.isclose(2 * filled, filled.sum(axis=0), rtol=1e-3).all(axis=1)
    # Among three rows, one may be the sum of the others by chance.
    is_total &= filled.any(axis=1).sum() > 3 and is_total.sum() == 1
    return is_total[:, None] & ~np.isnan(scores)


def _find_far_scores(scores: np.ndarray) -> np.ndarray:
    """Those above a wide gap at the top of a rating scale. Counts have long tails, and no scale."""
    values, counts = np.unique(scores[scores > 0], return_counts=True)
    totals = np.nansum(scores, axis=1)
    if len(values) > 1 and not np.allclose(totals[totals > 0], totals.max(), rtol=0.03):
        for gap in np.flatnonzero((values[:-1] <= _LONG_SCALE) & (np.diff(values) >= 3)) + 1:
            top, far = values[gap - 1], values[gap:]
            codes = len(far) < 5 and all(_MISSING_CODE.fullmatch(f"{x:g}") for x in far)
            rare = counts[gap:].sum() <= 0.15 * counts.sum()
            wide = far[0] >= top * (2.5 if top <= _SHORT_SCALE else 5)
            if (codes and (wide or (rare and far[0] <= 9))) or (rare and wide):
                return scores >= far[0]
    return np.zeros(scores.shape, bool)
