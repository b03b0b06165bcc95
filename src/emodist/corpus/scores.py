"""Scores on any scale, as distributions."""

from collections.abc import Sized

import numpy as np
from numpy.typing import ArrayLike

from emodist.errors import InputError

MAX_LABELS = 100  # for a file, and for the default model


def as_table(scores: ArrayLike) -> tuple[list[str], np.ndarray]:
    """The labels (a table's columns, or else numbers), and the scores. NaN is missing."""
    try:
        values = _as_floats(scores)
    except (TypeError, ValueError) as error:
        raise InputError(f"Scores must be a table of numbers: {error}") from error
    if values.ndim != 2 or not values.size:
        raise InputError(
            f"Scores need a row a text and a column a label; their shape is {values.shape}."
        )
    labels = [str(label) for label in getattr(scores, "columns", range(values.shape[1]))]
    if len(set(labels)) < len(labels):
        raise InputError(f"A label occurs twice in {labels}.")
    return labels, values


def as_scores(scores: ArrayLike) -> tuple[list[str], np.ndarray]:
    """`as_table`, for scores that are all there, and start from 0."""
    labels, values = as_table(scores)
    if len(bad := np.argwhere(~np.isfinite(values) | (values < 0))):
        row, column = bad[0]
        raise InputError(
            f"The score in row {row}, column {labels[column]!r} is {values[row, column]}; "
            "scores must be finite and not negative."
        )
    return labels, values


def as_distributions(scores: ArrayLike, all_zero: str = "uniform") -> tuple[list[str], np.ndarray]:
    """The labels, and each row divided by its sum.

    An all-zero row becomes uniform, or with `all_zero="none"` the whole of one more label.
    """
    labels, values = as_scores(scores)
    require_mix(labels)
    blank = ~values.any(axis=1, keepdims=True)
    if all_zero == "none":
        labels, values = [*labels, "none"], np.hstack([values, blank])
    else:
        values = values + blank
    return labels, values / values.sum(axis=1, keepdims=True)


def has_mix(labels: Sized, floor: float | None) -> bool:
    """Shares need several labels, on a scale that starts at "not at all". Valence does not."""
    return len(labels) > 1 and (floor or 0) >= 0


def require_mix(labels: list[str]) -> None:
    if len(labels) < 2:
        raise InputError(f"A mix needs two labels or more, and there are {labels}.")


def _as_floats(scores: ArrayLike) -> np.ndarray:
    try:
        return np.asarray(scores, dtype=np.float64)
    except TypeError:  # as from pd.NA
        import pandas as pd  # not at the top: the numerical core imports without it

        cells = np.asarray(scores, dtype=object)
        return np.where(pd.isna(cells), np.nan, cells).astype(np.float64)
