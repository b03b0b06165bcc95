"""The figures of `compare`."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from emodist.analysis.comparison import Comparison
from emodist.analysis.gaps import rank_differences, split_table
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
from emodist.report.units import Units

_MAX_GROUPS, _MAX_PAIRS = 40, 12
_IN_ORDER_OF_NAME = 6  # more groups than this read better in order of their means
_ON_ONE_SCALE = 8  # labels; among more, the rare ones would be too small to see
_MARKED_PERIODS = 24

_CORRECTED = Key("corrected, with its 95% interval", PALETTE[0])
_UNCORRECTED = Key("uncorrected: the model alone", GREY, is_hollow=True)
_CLEAR = Key("a clear difference", PALETTE[1])
_UNCLEAR = Key("not a clear difference", GREY)
_VALUES = ["estimate", "low", "high", "uncorrected"]


def choose_units(comparison: Comparison) -> Units:
    floor, ceiling = comparison.scale
    return Units.of_shares() if comparison.measure == "share" else Units.of_scores(ceiling - floor)


def make_charts(comparison: Comparison) -> dict[str, Chart]:
    """Those of `means`, `differences` and `trend` that there is anything to show in."""
    means, differences = split_table(comparison)
    charts = {}
    if comparison.by or not comparison.time:
        charts["means"] = _chart_means(comparison, means)
    if len(differences):
        charts["differences"] = _chart_differences(comparison, means, differences)
    if comparison.time:
        charts["trend"] = _chart_trend(comparison)
    return charts


def _chart_means(comparison: Comparison, means: pd.DataFrame) -> Chart:
    groups, left_out = _pick_largest_groups(means, _MAX_GROUPS)
    rows = _prepare(comparison, means[means["group"].isin(groups)], _CORRECTED.text)
    is_wide = len(comparison.labels) < 3
    rows["name"] = [shorten(group, 28 if is_wide else 20) for group in rows["group"]]
    if len(groups) > _IN_ORDER_OF_NAME:
        rows = rows.sort_values("estimate", ascending=False)
    keys = _keep_used([_CORRECTED, _UNCORRECTED], rows)

    def draw(label: str, axes: Axes) -> None:
        draw_intervals(axes, rows[rows["label"] == label], keys)
        axes.set_xlim(_mark_values(axes.xaxis, comparison, rows, label))

    panels = [Panel(label, partial(draw, label)) for label in comparison.labels]
    caption = f"Each group\u2019s mean {comparison.measure}.{_note_axes(panels)}{left_out}"
    return Chart(panels, fit_height(len(groups)), is_wide, keys, caption)


def _chart_differences(
    comparison: Comparison, means: pd.DataFrame, differences: pd.DataFrame
) -> Chart:
    """A panel a pair, or a panel a label: whichever makes fewer."""
    pairs = rank_differences(means, differences)[["group", "against"]].drop_duplicates()
    shown = differences.merge(pairs[:_MAX_PAIRS])
    rows = _prepare(comparison, shown, np.where(shown["significant"], _CLEAR.text, _UNCLEAR.text))
    rows["pair"] = list(zip(rows["group"], rows["against"], strict=True))
    keys = _keep_used([_CLEAR, _UNCLEAR, _UNCORRECTED], rows)
    ends = np.append(rows[["estimate", "low", "high"]], 0)
    reach = max(1.05 * np.nanmax(np.abs(ends)), _find_least_reach(comparison))

    def name(label_or_pair: str | tuple[str, str]) -> str:
        if isinstance(label_or_pair, str):
            return shorten(label_or_pair, 24)
        return " \u2212 ".join(shorten(group, 13) for group in label_or_pair)

    def draw(own: pd.DataFrame, axes: Axes) -> None:
        draw_intervals(axes, own, keys)
        axes.axvline(0, color="black", linewidth=0.8, zorder=1)
        units = ", in percentage points" if comparison.measure == "share" else " in mean score"
        axes.set(xlim=(-reach, reach), xlabel=f"Difference{units}")

    panel, row = sorted(["pair", "label"], key=lambda x: rows[x].nunique())
    rows["name"] = rows[row].map(name)
    parts = [own for _, own in rows.groupby(panel, sort=False)]
    panels = [Panel(name(own[panel].iloc[0]), partial(draw, own)) for own in parts]
    caption = "To the right of the black line, the first of the two is the higher."
    if len(pairs) > _MAX_PAIRS:
        caption += f" These are the {_MAX_PAIRS} of {len(pairs):,} pairs with the clearest gaps."
    return Chart(panels, fit_height(rows[row].nunique()), True, keys, caption)


def _chart_trend(comparison: Comparison) -> Chart:
    table = comparison.table
    rows = table[(table["against"] == "") & (table["period"] != "")]
    rows = rows.assign(group=rows["group"] if comparison.by else _CORRECTED.text)
    groups, left_out = _pick_largest_groups(rows, len(PALETTE))
    rows = _prepare(comparison, rows[rows["group"].isin(groups)], "")
    rows = rows.assign(day=rows["period"].map(comparison.periods)).sort_values("day")
    lines = [Key(*pair) for pair in zip(groups, PALETTE, strict=False)]
    is_corrected, is_sparse = rows["low"].notna(), len(comparison.periods) <= _MARKED_PERIODS

    def draw(label: str, axes: Axes) -> None:
        for key in lines:
            own = rows[(rows["label"] == label) & (rows["group"] == key.text)]
            _draw_line(axes, own, key, is_sparse)
        _mark_dates(axes, comparison)
        axes.set_ylim(_mark_values(axes.yaxis, comparison, rows, label))
        axes.locator_params("y", nbins=5, steps=[1, 2, 5, 10])
        axes.grid(axis="y")

    panels = [Panel(label, partial(draw, label)) for label in comparison.labels]
    keys = lines if comparison.by or is_corrected.any() else []
    caption = f"The mean {comparison.measure} in each {comparison.every}."
    if is_corrected.any():
        caption += " A band is the 95% interval."
    if not is_corrected.all():
        keys = [*keys, _UNCORRECTED._replace(text="dashed: uncorrected, the model alone")]
        caption += f" A {comparison.every} with too few ratings has only the dashed line."
    return Chart(panels, 2.6, True, keys, caption + _note_axes(panels) + left_out)


def _draw_line(axes: Axes, rows: pd.DataFrame, key: Key, is_sparse: bool) -> None:
    days, known = dates.date2num(rows["day"].tolist()), rows["low"].notna()
    if not known.all():
        dashed = key._replace(is_hollow=True).get_marker(4.5 * (is_sparse or len(rows) == 1))
        dashed |= {"linestyle": "--", "linewidth": 1.1}
        # Through the corrected periods too, or the model's bias would look like a change.
        axes.plot(days, rows["uncorrected"], **dashed)
    solid: dict[str, Any] = key.get_marker(4.5 * is_sparse) | {"linestyle": "-"}
    axes.plot(days, rows["estimate"].where(known), **solid)
    axes.fill_between(days, rows["low"], rows["high"], color=key.colour, alpha=0.16, linewidth=0)
    alone = known & ~known.shift(1, fill_value=False) & ~known.shift(-1, fill_value=False)
    axes.vlines(days[alone], rows["low"][alone], rows["high"][alone], key.colour, alpha=0.3, lw=6)
    axes.plot(days[alone], rows["estimate"][alone], **key.get_marker(4.5))


def _mark_values(
    axis: Axis, comparison: Comparison, rows: pd.DataFrame, label: str
) -> tuple[float, float]:
    """And give the axis's ends. That of shares starts from 0."""
    if len(comparison.labels) > _ON_ONE_SCALE:
        rows = rows[rows["label"] == label]
    drawn = rows[_VALUES if rows["low"].isna().any() else ["low", "high"]].to_numpy()
    low, high = np.nanmin(drawn), np.nanmax(drawn)
    axis.set_label_text(f"Mean {comparison.measure}")
    if comparison.measure == "share":
        axis.set_major_formatter("{x:g}%")
        return 0, 1.05 * high or 1
    margin = max(0.05 * (high - low), _find_least_reach(comparison) - (high - low) / 2)
    return low - margin, high + margin


def _find_least_reach(comparison: Comparison) -> float:
    """Of an axis, from its middle: or a trifling gap would fill the panel."""
    floor, ceiling = comparison.scale
    return 0.05 * (ceiling - floor) * choose_units(comparison).factor


def _mark_dates(axes: Axes, comparison: Comparison) -> None:
    """By the periods' own names, where they are few, so that no tick falls inside one."""
    if len(comparison.periods) <= _MARKED_PERIODS:
        names, days = list(comparison.periods), dates.date2num(list(comparison.periods.values()))
        ticks = [0]
        for number, day in enumerate(days):
            ticks += [number] * bool(day - days[ticks[-1]] > np.ptp(days) / 4.5)
        axes.set_xticks(days[ticks], [names[x] for x in ticks])
    else:
        axes.xaxis.set_major_locator(locator := dates.AutoDateLocator(minticks=3, maxticks=7))
        axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))


def _prepare(comparison: Comparison, rows: pd.DataFrame, key: str | np.ndarray) -> pd.DataFrame:
    """In the units shown, with the uncorrected value wherever there is no other."""
    rows = rows.assign(**rows[_VALUES] * choose_units(comparison).factor)
    return rows.assign(
        key=np.where(rows["estimate"].isna(), _UNCORRECTED.text, key),
        estimate=rows["estimate"].fillna(rows["uncorrected"]),
    )


def _keep_used(keys: list[Key], rows: pd.DataFrame) -> list[Key]:
    return [key for key in keys if (rows["key"] == key.text).any()]


def _pick_largest_groups(means: pd.DataFrame, most: int) -> tuple[list[str], str]:
    """In their own order; and a sentence to append, if that is not all."""
    sizes = means.groupby("group", sort=False)["texts"].sum()
    note = f" These are the {most} of {len(sizes):,} groups with the most texts."
    return sizes.index[sizes.index.isin(sizes.nlargest(most).index)].tolist(), note * (
        len(sizes) > most
    )


def _note_axes(panels: list[Panel]) -> str:
    return " Each panel has its own axis." * (len(panels) > _ON_ONE_SCALE)
