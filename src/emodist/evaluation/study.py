"""All that `evaluate` finds out: first about each label's score, and then about the mix."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from emodist.evaluation.agreement import Agreement
from emodist.evaluation.cross_validation import CURVE_PERCENTS, CrossValidation, MethodComparison
from emodist.evaluation.intervals import estimate_difference
from emodist.evaluation.metrics import pearson
from emodist.evaluation.scores import describe_labels, judge_scores, judge_shares
from emodist.evaluation.splits import FOLDS, Split

_MIN_GAIN = 0.01  # of the squared error: if twice the ratings gained less, more are not worth it
_CURVE_COLUMNS = ["labelled", "pearson", "mae"]


class Study(NamedTuple):
    method: str  # the first, which all but `mix` is about
    labels: pd.DataFrame  # label, pearson, low, high, mae, mae_of_mean, beats_mean
    texts: list[str]  # those tested
    rated: pd.DataFrame  # their ratings, on the user's scale
    predicted: pd.DataFrame  # their out-of-fold scores; or shares, if the method has no scores
    curve: pd.DataFrame  # labelled, pearson, mae: means over the labels; empty without scores
    findings: list[str]  # the rows, which labels beat the mean, and whether to rate more
    mix: MethodComparison | None = None
    agreement: Agreement | None = None


def study_scores(
    method: str,
    data: CrossValidation,
    floor: float,
    predict: Callable[[list[Split]], list[np.ndarray]],
) -> Study:
    """`predict` gives the scores of each split's test rows, as learned from its labelled ones."""

    def predict_tested(splits: list[Split]) -> np.ndarray:
        return data.join_folds(predict(splits))

    tested, predicted = data.folds.tested, predict_tested(data.splits)
    rated = data.scores.to_numpy()[tested] + floor
    verdict = judge_scores(list(data.scores.columns), rated, predicted, data.folds)

    curve, errors = [], []
    for splits in map(data.make_curve_splits, CURVE_PERCENTS):
        point = predict_tested(splits)
        labelled, r = max(len(x.labelled) for x in splits), pd.Series(pearson(point, rated)).mean()
        curve.append([labelled, r, np.abs(point - rated).mean()])
        errors.append(np.square(point - rated).mean(axis=1))
    half, full = CURVE_PERCENTS.index(CURVE_PERCENTS[-1] // 2), -1
    clusters = data.folds.groups[tested], data.folds.numbers[tested]
    change, _, high, _ = estimate_difference(errors[full] - errors[half], *clusters)
    learns = any(label["beats_mean"] for label in verdict["labels"].values())
    helps = learns and high < 0 and -change > _MIN_GAIN * errors[half].mean()
    advice = (
        "From {:,} to {:,} rated texts, the mean r went from {:.2f} to {:.2f}. ".format(
            *(curve[point][column] for column in (0, 1) for point in (half, full))
        )
    ) + ("More ratings should help." if helps else "It is not clear that more would help.")
    study = _make_study(method, data, floor, predicted, verdict["labels"])
    return study._replace(
        curve=pd.DataFrame(curve, columns=_CURVE_COLUMNS), findings=[*study.findings, advice]
    )


def study_shares(method: str, data: CrossValidation, floor: float, shares: np.ndarray) -> Study:
    """For a method that has a mix and no scores."""
    rated = data.scores.to_numpy()[data.folds.tested]
    labels = judge_shares(list(data.scores.columns), rated, shares, data.folds)
    return _make_study(method, data, floor, shares, labels)


def _make_study(
    method: str,
    data: CrossValidation,
    floor: float,
    predicted: np.ndarray,
    labels: Mapping[str, Mapping[str, Any]],
) -> Study:
    tested = data.folds.tested
    table = pd.DataFrame.from_dict(dict(labels), "index", float).astype({"beats_mean": bool})
    return Study(
        method,
        table.reset_index(names="label"),
        data.texts[tested].tolist(),
        data.scores.iloc[tested].reset_index(drop=True) + floor,
        pd.DataFrame(predicted, columns=data.scores.columns),
        pd.DataFrame(columns=_CURVE_COLUMNS),
        [
            f"{data.describe_rows('texts')}, in {FOLDS}-fold cross-validation.",
            describe_labels(labels),
        ],
    )
