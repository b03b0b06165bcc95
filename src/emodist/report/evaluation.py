"""The report of `evaluate`: whether the model is good enough, and for which labels."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from emodist.evaluation.agreement import Agreement, describe_faults, describe_model
from emodist.evaluation.cross_validation import MethodComparison
from emodist.evaluation.study import Study
from emodist.report.figures import (
    GREY,
    PALETTE,
    Chart,
    Key,
    Panel,
    draw_intervals,
    fit_height,
    shorten,
)
from emodist.report.layout import render_template
from emodist.report.page import pick_extreme_examples
from emodist.report.plots import colour_labels, plot_label_curves
from emodist.report.tables import Cell, Results, TextTable
from emodist.report.units import COEFFICIENTS, Units

GOOD_R, FAIR_R = 0.7, 0.4  # rules of thumb
_PAGE = Path(__file__).with_name("evaluation.html")
_GRADES = {"good": PALETTE[2], "fair": PALETTE[0], "weak": PALETTE[4], "unproven": GREY}
_MISSES, _MAX_CHARACTERS = 8, 400


def render_evaluation(title: str, study: Study, notes: list[str]) -> str:
    labels = study.labels.assign(grade=[*map(grade_label, study.labels.to_dict("records"))])
    labels = labels.sort_values("pearson", ascending=False)
    units, agreement = Units.of_scores(np.ptp(study.rated.to_numpy())), study.agreement
    has_scores = not study.curve.empty
    return render_template(
        _PAGE,
        title=title,
        study=study,
        notes=notes,
        has_scores=has_scores,
        good_r=GOOD_R,
        fair_r=FAIR_R,
        graded={x: labels["label"][labels["grade"] == x].tolist() for x in _GRADES},
        chart=_chart_labels(labels, study.curve),
        table=_tabulate_labels(labels, units if has_scores else None),
        misses=_find_misses(study, units) if has_scores else [],
        against_rater=agreement and describe_model(agreement),
        faults=describe_faults(agreement) if agreement else [],
        agreement=agreement and _tabulate_agreement(agreement),
        mix=study.mix and _describe_mix(study.mix),
    )


def grade_label(row: Mapping[Any, Any]) -> str:
    """A high r on a few texts may be luck: so it must beat the mean, and its interval counts."""
    if not row["beats_mean"]:
        return "unproven"
    if row["pearson"] >= GOOD_R and row["low"] >= FAIR_R:
        return "good"
    return "fair" if row["pearson"] >= FAIR_R else "weak"


def _chart_labels(labels: pd.DataFrame, curve: pd.DataFrame) -> Chart:
    names = [shorten(label, 22) for label in labels["label"]]
    rows = labels.assign(name=names, estimate=labels["pearson"], key=labels["grade"])
    keys = [Key(*pair) for pair in _GRADES.items() if (labels["grade"] == pair[0]).any()]

    def draw_labels(axes: Axes) -> None:
        draw_intervals(axes, rows, keys)
        axes.axvline(0, color="black", linewidth=0.8, zorder=1)
        axes.set(xlim=(min(axes.get_xlim()[0], 0), 1), xlabel="Pearson r with the ratings")

    def draw_curve(axes: Axes) -> None:
        axes.plot(curve["labelled"], curve["pearson"], "o-", color="#1c2330")
        axes.set(xlim=(0, None), ylim=(min(0, curve["pearson"].min()), 1))
        axes.set(xlabel="Rated texts that it learned from", ylabel="Mean r")
        axes.locator_params("x", integer=True)
        axes.grid(axis="y")

    panels, caption = [Panel("Each label", draw_labels)], "Lines are 95% intervals."
    if not curve.empty:
        panels.append(Panel("With more ratings", draw_curve))
        caption += " While the curve still climbs, more ratings are worth their cost."
    return Chart(panels, max(fit_height(len(rows)), 2.4), True, keys, caption)


def _format_coefficient(value: float, low: float = np.nan, high: float = np.nan) -> Cell:
    interval = COEFFICIENTS.format_interval(low, high)
    return Cell(COEFFICIENTS.format_number(value) or "undefined", interval)


def _tabulate_labels(labels: pd.DataFrame, units: Units | None) -> TextTable:
    """Without `units`, the method has no scores, and so no errors on the user's scale."""
    errors = {"mae": "Mean absolute error", "mae_of_mean": "Error of guessing the mean"}
    rows = [
        [Cell(x["label"]), Cell(x["grade"]), _format_coefficient(x["pearson"], x["low"], x["high"])]
        + [Cell(units.format_number(x[name])) for name in errors if units]
        for x in labels.to_dict("records")
    ]
    return TextTable(["", "Grade", "Pearson r", *(errors.values() if units else ())], rows)


def _tabulate_agreement(agreement: Agreement) -> TextTable:
    titles = {"rater_r": "One rater\u2019s r", "model_r": "The model\u2019s r"}
    present = [name for name in titles if name in agreement.labels]
    rows = [
        [Cell(str(label)), _format_coefficient(x["alpha"], x["low"], x["high"])]
        + [_format_coefficient(x[name]) for name in present]
        for label, x in agreement.labels.iterrows()
    ]
    return TextTable(["", "Krippendorff\u2019s alpha", *(titles[x] for x in present)], rows)


def _find_misses(study: Study, units: Units) -> list[list[str]]:
    """The texts with the largest errors: each with that label, its rating and its prediction."""
    rated, predicted = study.rated.to_numpy(), study.predicted.to_numpy()
    errors = np.abs(rated - predicted)
    rows = np.argsort(-errors.max(axis=1), kind="stable")[:_MISSES]
    return [
        [shorten(study.texts[row], _MAX_CHARACTERS), study.rated.columns[column]]
        + [units.format_number(x[row, column]) for x in (rated, predicted)]
        for row, column in zip(rows, errors[rows].argmax(axis=1), strict=True)
    ]


def _describe_mix(mix: MethodComparison) -> dict[str, Any]:
    texts = mix.texts.map(lambda text: shorten(text, _MAX_CHARACTERS))
    return {
        "findings": mix.findings,
        "results": Results(mix.comparisons, mix.label_curve, mix.emotions, published=False),
        "plots": plot_label_curves(mix.label_curve),
        "labels": colour_labels(list(mix.truth.columns)),
        "examples": pick_extreme_examples(texts, mix.truth, mix.predicted),
    }
