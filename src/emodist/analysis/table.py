"""The table of means and differences."""

from collections.abc import Mapping, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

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


class Cell(NamedTuple):
    """A group, a period, or a group in a period."""

    group: str
    period: str
    texts: int
    rated: int
    uncorrected: np.ndarray  # (labels,), from 0 to 1
    sample: Sample | None  # None if it cannot be corrected


def pair_cells(cells: Sequence[Cell], are_periods: bool) -> list[tuple[int, int]]:
    """Each period against the one before it, or else all pairs of groups within a period."""
    if are_periods:
        return [(later, earlier) for earlier, later in pairwise(range(len(cells)))]
    periods: dict[str, list[int]] = {}
    for number, cell in enumerate(cells):
        periods.setdefault(cell.period, []).append(number)
    return [pair for numbers in periods.values() for pair in combinations(numbers, 2)]


def tabulate(
    cells: Sequence[Cell],
    pairs: Sequence[tuple[int, int]],
    labels: list[str],
    scale: tuple[float, float],
) -> pd.DataFrame:
    """A row for each cell and label, and then for each pair and label. It has a `period`."""
    means, (floor, ceiling) = _estimate_where_possible(cells, len(labels)), scale
    firsts, seconds = ([pair[side] for pair in pairs] for side in (0, 1))
    first, second = means.take(firsts), means.take(seconds)
    about = pd.DataFrame([cell[:4] for cell in cells], columns=list(Cell._fields[:4]))
    counts, uncorrected = about[["texts", "rated"]].to_numpy(), np.array([x[4] for x in cells])

    def make_rows(names: pd.DataFrame, start: float, **columns: np.ndarray) -> pd.DataFrame:
        rows = names.loc[names.index.repeat(len(labels))].reset_index(drop=True)
        rows["label"] = labels * len(names)
        for name in "estimate", "low", "high", "uncorrected":
            columns[name] = start + (ceiling - floor) * columns[name]
        rows = rows.assign(**{name: values.ravel() for name, values in columns.items()})
        variances = rows.pop("variance"), rows.pop("least_variance")
        more = count_to_halve(*(x.to_numpy() for x in (*variances, rows["rated"], rows["texts"])))
        return rows.assign(more_to_halve=np.where(rows["estimate"].isna(), np.nan, more))

    low, high = means.find_interval()
    of_means = make_rows(
        about.assign(against=""),
        floor,
        estimate=means.estimate,
        low=low,
        high=high,
        uncorrected=uncorrected,
        variance=means.variance,
        least_variance=means.least_variance,
    )
    names = about.iloc[firsts].reset_index(drop=True)
    names[["texts", "rated"]] = counts[firsts] + counts[seconds]
    low, high = find_difference_interval(first, second)
    of_differences = make_rows(
        names.assign(against=about["group"].to_numpy()[seconds]),
        0,
        estimate=first.estimate - second.estimate,
        low=low,
        high=high,
        uncorrected=uncorrected[firsts] - uncorrected[seconds],
        variance=first.variance + second.variance,
        least_variance=first.least_variance + second.least_variance,
        p_adjusted=np.where(np.isnan(low), np.nan, find_p_values(first, second)),
    )
    # The differences over all time are one family of tests, and those in the periods another.
    families = of_differences.groupby(of_differences["period"] == "")["p_adjusted"]
    of_differences["p_adjusted"] = families.transform(lambda x: _adjust(x.dropna()))

    table = pd.concat([of_means, of_differences], ignore_index=True)
    table["significant"] = table["p_adjusted"] < ALPHA
    return table[list(_COLUMNS)].astype(_COLUMNS)


_COLUMNS: Mapping[str, type | str] = {
    **dict.fromkeys(["group", "against", "label"], str),
    **dict.fromkeys(["estimate", "low", "high", "uncorrected"], float),
    **dict.fromkeys(["texts", "rated"], int),
    "period": str,
    "p_adjusted": float,
    "significant": bool,
    "more_to_halve": "Int64",
}


def _estimate_where_possible(cells: Sequence[Cell], labels: int) -> Means:
    """NaN elsewhere."""
    parts = np.full((len(Means._fields), len(cells), labels), np.nan)
    if samples := {number: cell.sample for number, cell in enumerate(cells) if cell.sample}:
        parts[:, list(samples)] = estimate_means(list(samples.values()))
    return Means(*parts)


def _adjust(p_values: pd.Series) -> pd.Series:
    return pd.Series(adjust_by_holm(p_values.to_numpy()), p_values.index)
