"""Plots as SVG. The same figures give the same bytes."""

from collections.abc import Callable
from io import StringIO
from typing import Any

import pandas as pd
from matplotlib import colormaps, colors, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from emodist.evaluation.metrics import METRICS
from emodist.report.tables import format_metric_title, format_row_title

_SIZE = (4, 3.3)
STYLE: Any = {
    "svg.fonttype": "none",
    "text.parse_math": False,  # a user's dollar signs are text
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.columnspacing": 1,
    "legend.handlelength": 1.2,
}


def pick_colour(number: int, among: int) -> str:
    if among <= 10:
        return colors.to_hex(colormaps["tab10"](number))
    return colors.to_hex(colormaps["turbo"](number / (among - 1)))


def colour_labels(labels: list[str]) -> list[tuple[str, str]]:
    return [(label, pick_colour(number, len(labels))) for number, label in enumerate(labels)]


def draw_svg(title: str, draw: Callable[[Axes], None], size: tuple[float, float] = _SIZE) -> str:
    """What `draw` puts on a pair of axes, over its legend."""
    with rc_context(STYLE):
        figure = Figure(size, layout="constrained")
        draw(axes := figure.add_subplot(title=title))
        axes.grid(alpha=0.25)
        figure.legend(loc="outside lower center", ncols=4, frameon=False, fontsize="small")
        return format_inline_svg(figure, title)


def format_inline_svg(figure: Figure, title: str) -> str:
    text = StringIO()
    with rc_context({"svg.hashsalt": title}):
        figure.savefig(
            text, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
        )
    return "<svg" + text.getvalue().partition("<svg")[2]  # a page has no place for the XML prologue


def plot_label_curves(curve: pd.DataFrame) -> list[str]:
    return [] if curve.empty else [plot_label_curve(curve, metric) for metric in METRICS]


def plot_label_curve(curve: pd.DataFrame, metric: str, size: tuple[float, float] = _SIZE) -> str:
    """A line a method, in a band of one standard deviation over the splits."""

    def draw(axes: Axes) -> None:
        axes.set(xlabel="Labelled rows, %")
        methods = curve.groupby("method", sort=False)
        for number, (method, rows) in enumerate(methods):
            x, mean, spread = rows["label_percent"], rows[metric], rows[f"{metric}_std"]
            shade = pick_colour(number, len(methods))
            axes.plot(x, mean, ".-", color=shade, label=format_row_title(str(method)))
            axes.fill_between(x, mean - spread, mean + spread, color=shade, alpha=0.18, linewidth=0)

    return draw_svg(format_metric_title(metric), draw, size)
