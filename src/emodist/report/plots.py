"""The label curve as SVG. The same figures give the same bytes."""

from io import StringIO

import pandas as pd
from matplotlib import colormaps, colors, rc_context
from matplotlib.figure import Figure

from emodist.report.names import metric_title, row_title

_STYLE = {
    "svg.fonttype": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.columnspacing": 1,
    "legend.handlelength": 1.2,
}


def colour(number: int, among: int) -> str:
    if among <= 10:
        return colors.to_hex(colormaps["tab10"](number))
    return colors.to_hex(colormaps["turbo"](number / (among - 1)))


def curve_svg(curve: pd.DataFrame, metric: str, size: tuple[float, float] = (4, 3.3)) -> str:
    """A line a method, in a band of one standard deviation over the splits."""
    with rc_context({**_STYLE, "svg.hashsalt": metric}):  # type: ignore[dict-item]
        figure = Figure(size, layout="constrained")
        axes = figure.add_subplot(xlabel="Labelled rows, %", title=metric_title(metric))
        methods = curve.groupby("method", sort=False)
        for number, (method, rows) in enumerate(methods):
            x, mean, spread = rows["label_percent"], rows[metric], rows[f"{metric}_std"]
            shade = colour(number, len(methods))
            axes.plot(x, mean, ".-", color=shade, label=row_title(str(method)))
            axes.fill_between(x, mean - spread, mean + spread, color=shade, alpha=0.18, linewidth=0)
        axes.grid(alpha=0.25)
        figure.legend(loc="outside lower center", ncols=4, frameon=False, fontsize="small")
        svg = StringIO()
        figure.savefig(
            svg, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
        )
    return "<svg" + svg.getvalue().partition("<svg")[2]  # a page has no place for the XML prologue
