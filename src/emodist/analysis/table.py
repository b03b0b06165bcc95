"""The table of means and differences."""

from collections.abc import Sequence
from itertools import combinations, pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from emodist.analysis.ppi import (
    ALPHA,
    Means,
    Sample,
    adjust_by_holm,
    count_to_halve,
    estimate_means,
    find_difference_interval,
    find_p_values,
)

_COLUMNS: dict[str, Any] = {
    **dict.fromkeys(["group", "against", "label"], str),
    **dict.fromkeys(["estimate", "low", "high", "uncorrected"], float),
    **dict.fromkeys(["texts", "rated"], int),
    "period": str,
    "p_adjusted": float,
    "significant": bool,
    "more_to_halve": "Int64",
}


class Cell(NamedTuple):
    """A group, a period, or a group in a period."""

    group: str
    period: str
    texts: int
    rated: int
    uncorrected: np.ndarray  # (labels,), from 0 to 1
    sample: Sample | None  # None if it cannot be corrected


def tabulate(
    cells: Sequence[Cell], labels: list[str], scale: tuple[float, float], are_periods: bool
) -> pd.DataFrame:
    """A row for each cell and label, and then for each difference and label."""
    means, (floor, ceiling) = _estimate_where_possible(cells, len(labels)), scale
    about = pd.DataFrame([cell[:4] for cell in cells], columns=list(Cell._fields[:4]))
    uncorrected = np.array([cell.uncorrected for cell in cells])

    def make_rows(
        about: pd.DataFrame, start: float, values: Sequence[np.ndarray], variances: np.ndarray
    ) -> pd.DataFrame:
        rows = about.iloc[np.arange(len(about)).repeat(len(labels))].reset_index(drop=True)
        for name, own in zip(["estimate", "low", "high", "uncorrected"], values, strict=True):
            rows[name] = start + (ceiling - floor) * own.ravel()
        more = count_to_halve(variances.reshape(2, -1), *rows[["rated", "texts"]].to_numpy().T)
        return rows.assign(label=labels * len(about), more_to_halve=more)

    values = means.estimate, *means.find_interval(), uncorrected
    of_means = make_rows(about.assign(against=""), floor, values, means.variances)

    pairs = _pair_cells(cells, are_periods)
    firsts, seconds = ([pair[side] for pair in pairs] for side in (0, 1))
    first, second, others = means.take(firsts), means.take(seconds), about.iloc[seconds]
    both = about.iloc[firsts].assign(against=others["group"].to_numpy())
    both[["texts", "rated"]] += others[["texts", "rated"]].to_numpy()
    gap, uncorrected = first.estimate - second.estimate, uncorrected[firsts] - uncorrected[seconds]
    values = gap, *find_difference_interval(first, second), uncorrected
    of_gaps = make_rows(both, 0, values, first.variances + second.variances)

    # The differences over all time are one family of tests, and those in the periods another.
    p_values = np.where(np.isnan(gap), np.nan, find_p_values(first, second)).ravel()
    is_overall = (of_gaps["period"] == "").to_numpy()
    for family in is_overall, ~is_overall:
        tested = family & ~np.isnan(p_values)
        p_values[tested] = adjust_by_holm(p_values[tested])

    table = pd.concat([of_means, of_gaps.assign(p_adjusted=p_values)], ignore_index=True)
    table["significant"] = table["p_adjusted"] < ALPHA
    return table[list(_COLUMNS)].astype(_COLUMNS)


def _pair_cells(cells: Sequence[Cell], are_periods: bool) -> list[tuple[int, int]]:
    """Each period against the one before it, or else all pairs of groups within a period."""
    if are_periods:
        return [(later, earlier) for earlier, later in pairwise(range(len(cells)))]
    periods: dict[str, list[int]] = {}
    for number, cell in enumerate(cells):
        periods.setdefault(cell.period, []).append(number)
    return [pair for numbers in periods.values() for pair in combinations(numbers, 2)]


def _estimate_where_possible(cells: Sequence[Cell], labels: int) -> Means:
    """NaN elsewhere."""
    parts = np.full((len(Means._fields), len(cells), labels), np.nan)
    if samples := {number: cell.sample for number, cell in enumerate(cells) if cell.sample}:
        parts[:, list(samples)] = estimate_means(list(samples.values()))
    return Means(*parts)
