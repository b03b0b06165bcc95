"""Texts, ratings and weights as Python callers pass them, read as the commands read a file.

pandas is imported only where it is needed: the numerical core runs without it.
"""

import warnings
from collections.abc import Iterable, Mapping, Set
from itertools import compress
from numbers import Number, Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from emodist.corpus.repeats import group_repeats
from emodist.corpus.scale import Wording, check_scale
from emodist.corpus.scores import as_table
from emodist.errors import InputError

Texts = Iterable[str | None]  # or a table of one column
Scores = ArrayLike | Iterable[str | Iterable[str] | None]  # a column a label, or label names


class Scale(NamedTuple):
    floor: float | None
    ceiling: float | None


class RatedTexts(NamedTuple):
    texts: list[str]  # those that are written and rated, and weigh something
    labels: list[str]
    scores: np.ndarray  # from 0
    weights: np.ndarray  # with a mean of 1
    unrated: list[str]
    are_names: bool  # then a label that is not among `labels` is one that no text has


def as_texts(texts: Texts, name: str = "texts") -> list[str]:
    """A missing text becomes a blank one."""
    if (cells := _as_column(texts)) is None:
        raise InputError(f"{name} must be a list or one column of strings.")
    for row, cell in enumerate(cells):
        if not isinstance(cell, str):
            if not _is_missing(cell):
                raise InputError(f"{name}[{row}] is {cell!r}, not a string.")
            cells[row] = ""
    return cells


def find_written(texts: Iterable[str]) -> np.ndarray:
    return np.array([bool(text.strip()) for text in texts], bool)


def read_rated_texts(
    texts: Texts, scores: Scores, weights: ArrayLike | None, scale: Scale, is_score: bool = False
) -> RatedTexts:
    """A row with no score at all is unrated. `is_score`: one column of numbers is no classes."""
    texts, (labels, values, are_names) = as_texts(texts), _read_scores(scores, is_score)
    if len(texts) != len(values):
        raise InputError(f"There are {len(texts)} texts but {len(values)} rows of scores.")
    weights = _as_weights(weights, len(texts))
    written, rated = find_written(texts), ~np.isnan(values).all(axis=1)
    if not (used := written & rated & (weights > 0)).any():
        raise InputError("No row has a text that is not blank, a score, and a weight above 0.")
    if not are_names:
        check_scale(np.where(used[:, None], values, np.nan), *scale, _word_for_python(labels))
        values = values - (scale.floor or 0)
        if scale.floor or (values[used] == 0).any():  # otherwise NaN is how the table says 0
            values[used] = _fill_from_other_raters(list(compress(texts, used)), values[used])
            used = _leave_out_unanswered(used, values)
    # Taken as counts, weights in the thousands would drown the priors.
    weights = weights[used] / weights[used].max()
    weights /= weights.mean()
    kept, unrated = list(compress(texts, used)), list(compress(texts, written & ~rated))
    return RatedTexts(kept, labels, np.nan_to_num(values[used]), weights, unrated, are_names)


def _fill_from_other_raters(texts: list[str], scores: np.ndarray) -> np.ndarray:
    """A rater who did not answer did not say "none": a gap gets the mean of the text's others."""
    if not (gaps := np.isnan(scores)).any():
        return scores
    import pandas as pd

    means = pd.DataFrame(scores).groupby(group_repeats(texts)).transform("mean")
    return np.where(gaps, means, scores)


def _leave_out_unanswered(used: np.ndarray, scores: np.ndarray) -> np.ndarray:
    complete = used & ~np.isnan(scores).any(axis=1)
    advice = 'If NaN means "not at all", fill it with the lowest score.'
    if not complete.any():
        raise InputError(f"No text has a score for every label. {advice}")
    if count := used.sum() - complete.sum():
        warnings.warn(f"{count:,} rows lack a score, and are left out. {advice}", stacklevel=5)
    return complete


def read_label_names(cells: list[Any]) -> tuple[list[str], np.ndarray]:
    """By the commands' own rules: a column a label, and a row of NaN for an empty cell."""
    from emodist.corpus.cells import count_names

    ticks = count_names(cells, name="The column of scores")
    return list(ticks.columns), ticks.to_numpy(float)


def _read_scores(scores: Any, is_score: bool) -> tuple[list[str], np.ndarray, bool]:
    if (cells := _as_column(scores)) is None:
        return *as_table(scores), False
    cells = [list(x) if _is_collection(x) else x for x in cells]
    if any(isinstance(x, Number) for cell in cells if isinstance(cell, list) for x in cell):
        return *as_table(cells), False
    numbers = [x for x in cells if isinstance(x, list) or not _is_missing(x)]
    if numbers and all(isinstance(x, Real) for x in numbers):
        name = next(iter(getattr(scores, "columns", [getattr(scores, "name", None)])))
        name = name if isinstance(name, str) else ""
        if is_score or any(x % 1 for x in numbers) or not _is_class_name(name):
            return [name or "rating"], as_table([[x] for x in cells])[1], False
    return *read_label_names(cells), True


def _is_class_name(name: str) -> bool:
    from emodist.corpus.names import is_class_name

    return is_class_name(name)


def _as_column(values: Any) -> list[Any] | None:
    """The cells of a list, a Series or a table of one column; None for anything else."""
    shape = getattr(values, "shape", (0,))
    if shape[1:] == (1,):
        return list(np.asarray(values, object)[:, 0])
    # A set has no order.
    is_column = len(shape) == 1 and _is_collection(values) and not isinstance(values, Set)
    return list(values) if is_column else None


def _is_collection(value: object) -> bool:
    """Strings and mappings would iterate without complaint, over letters and keys."""
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _is_missing(cell: Any) -> bool:
    import pandas as pd

    return pd.isna(cell) is True


def _as_weights(weights: ArrayLike | None, count: int) -> np.ndarray:
    message = f"sample_weight must be {count} finite numbers from 0 up, one for each text."
    try:
        values = np.ones(count) if weights is None else np.asarray(weights, float)
    except (TypeError, ValueError) as error:
        raise InputError(message) from error
    if values.shape != (count,) or not (np.isfinite(values) & (values >= 0)).all():
        raise InputError(message)
    return values


def _word_for_python(labels: list[str]) -> Wording:
    return Wording(
        locate=lambda row, column: f"The scores' row {row}, column {labels[column]!r}",
        setting="the estimator {name}={value}",
        missing="replace {value} with NaN",
        totals="drop it",
    )
