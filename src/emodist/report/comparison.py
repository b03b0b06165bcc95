"""The report of `compare`: a page to send to a co-author, and its figures as files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm import tqdm

from emodist.analysis.comparison import Comparison
from emodist.analysis.gaps import Gap, find_evidence, pick_gaps, rank_differences, split_table
from emodist.evaluation.agreement import describe_faults
from emodist.report.comparison_charts import choose_units, make_charts
from emodist.report.explanation import find_full_effect, shade_passages
from emodist.report.layout import render_template, write_page
from emodist.report.tables import Cell, TextTable
from emodist.report.units import COEFFICIENTS, Units

_PAGE = Path(__file__).with_name("comparison.html")
_MAX_ROWS = 200  # of a table on the page


def write_comparison(comparison: Comparison, report: Path | None, figures: Path | None) -> None:
    if report:
        write_page(render_comparison(comparison), report)
    if figures:
        for name, chart in make_charts(comparison).items():
            chart.save(figures / name)


def render_comparison(comparison: Comparison) -> str:
    (means, differences), units = split_table(comparison), choose_units(comparison)
    table, gaps = comparison.table, pick_gaps(comparison)
    in_periods = table.drop(means.index).drop(differences.index)
    of_periods = in_periods[in_periods["against"] != ""]
    tested = differences.dropna(subset="estimate")
    unclear = tested[~tested["label"].isin(tested["label"][tested["significant"]])]
    agreement = comparison.agreement
    alphas = agreement.labels["alpha"].dropna().to_dict() if agreement else {}
    explained: dict[tuple[str, str], Gap] = {}
    for gap in gaps:  # one group's gaps with several others have much the same words
        explained.setdefault((gap.label, gap.groups[0]), gap)
    return render_template(
        _PAGE,
        result=comparison,
        file=Path(comparison.name).name,
        units=units,
        gaps=gaps,
        faults=describe_faults(agreement) if agreement else [],
        alphas={label: COEFFICIENTS.format_number(x) for label, x in alphas.items()},
        evidence=[
            (gap, _show_evidence(comparison, gap))
            for gap in tqdm(
                explained.values(), "Finding the words", unit="gap", delay=3, leave=False
            )
        ],
        corrected=table["estimate"].notna(),
        differences=differences,
        tested=tested,
        tested_in_periods=of_periods.dropna(subset="estimate"),
        unclear_labels=unclear["label"].unique().tolist(),
        unclear_reach=unclear[["low", "high"]].abs().max(axis=None),
        charts=make_charts(comparison),
        max_rows=_MAX_ROWS,
        means=_tabulate_means(means, comparison.labels, units),
        period_means=_tabulate_means(in_periods.drop(of_periods.index), comparison.labels, units),
        ranked=_tabulate_differences(rank_differences(means, differences), units),
        clear_in_periods=_tabulate_differences(of_periods[of_periods["significant"]], units),
        quality=_tabulate_quality(comparison.quality, units),
        median_r=COEFFICIENTS.format_number(comparison.quality["r"].dropna().median()),
    )


def _show_evidence(comparison: Comparison, gap: Gap) -> dict[str, Any]:
    words, sampled, by_group = find_evidence(comparison, gap)
    # For this label alone.
    at, is_share = [comparison.labels.index(gap.label)], comparison.measure == "share"
    own = {
        example.text: [x.select_labels(at) for x in example.explanations]
        for examples in by_group
        for example in examples
    }
    full = find_full_effect([x for explanations in own.values() for x in explanations])
    lines = {x: shade_passages(x, own[x], [gap.label], full, is_share) for x in own}
    shaded = [[(x.predicted, lines[x.text]) for x in examples] for examples in by_group]
    return {"words": words, "sampled": sampled, "examples": shaded}


def _format_estimate(row: Mapping[Any, Any], units: Units, sign: str = "") -> Cell:
    if pd.isna(row["estimate"]):
        return Cell(units.format_number(row["uncorrected"], sign), "uncorrected")
    interval = units.format_interval(row["low"], row["high"], sign)
    return Cell(units.format_number(row["estimate"], sign), interval, row["significant"])


def _name_row(row: Mapping[Any, Any]) -> Cell:
    name = " \u2212 ".join(filter(None, [row["group"], row["against"]]))
    return Cell(name, "" if row.get("period", "") == row["group"] else row.get("period", ""))


def _tabulate_means(means: pd.DataFrame, labels: list[str], units: Units) -> TextTable:
    cells: dict[Cell, list[Cell]] = {}
    for row in means[: _MAX_ROWS * len(labels)].to_dict("records"):
        counts = [Cell(f"{row[name]:,}") for name in ("texts", "rated")]
        cells.setdefault(_name_row(row), counts).append(_format_estimate(row, units))
    return TextTable(["", "Texts", "Rated", *labels], [[x, *cells[x]] for x in cells])


def _tabulate_differences(differences: pd.DataFrame, units: Units) -> TextTable:
    def format_row(row: Mapping[Any, Any]) -> list[Cell]:
        p, more = row["p_adjusted"], row["more_to_halve"]
        cells = [_name_row(row), Cell(row["label"]), _format_estimate(row, units, "+")]
        if pd.isna(row["estimate"]):
            return [*cells, *[Cell("")] * 3]
        return [
            *cells,
            Cell("< .001" if p < 0.001 else f"{p:.3f}".lstrip("0")),
            Cell(units.format_number(row["uncorrected"], "+")),
            Cell("too few texts" if pd.isna(more) else f"{more:,}"),
        ]

    header = [
        "",
        "Label",
        "Difference",
        "Adjusted p",
        "The model alone",
        "More ratings to halve it",
    ]
    width = len(header) if differences["estimate"].notna().any() else header.index("Adjusted p")
    rows = differences[:_MAX_ROWS].to_dict("records")
    return TextTable(header[:width], [format_row(row)[:width] for row in rows])


def _tabulate_quality(quality: pd.DataFrame, units: Units) -> TextTable:
    rows = [
        [
            Cell(str(label)),
            Cell(COEFFICIENTS.format_number(row["r"]) or "undefined"),
            Cell(units.format_number(row["mae"])),
            Cell(f"{row['rated']:,.0f}"),
        ]
        for label, row in quality.iterrows()
    ]
    return TextTable(["", "Pearson r", "Mean absolute error", "Texts"], rows)
