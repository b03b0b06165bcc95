"""Figures of small multiples: each panel on its own for a page, and all together for a file."""

import re
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from emodist.files import atomic_write
from emodist.report.plots import STYLE, format_inline_svg

# Okabe and Ito's colours, which colour-blind readers tell apart.
PALETTE = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"
GREY = "#7a8494"

_STYLE: Any = STYLE | {
    "font.size": 9.5,
    "axes.titlesize": 11,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.edgecolor": GREY,
    "axes.axisbelow": True,
    "grid.color": "#e6e9ee",
}
_NARROW, _WIDE = 3.3, 4.4  # inches
_ROW_HEIGHT = 0.27
_PNG_DPI = 300
_NO_GLYPH = "Glyph .* missing from font"
_NOT_IN_XML = re.compile("[\0-\x1f\ud800-\udfff\ufffe\uffff]")


class Key(NamedTuple):
    """An entry of a legend, and how its points are drawn."""

    text: str
    colour: str
    is_hollow: bool = False

    @property
    def glyph(self) -> str:
        return "◇" if self.is_hollow else "●"

    def get_marker(self, size: float = 6.5) -> dict[str, Any]:
        shape = {"marker": "D", "mfc": "none", "ms": 0.8 * size} if self.is_hollow else {}
        return {"marker": "o", "ms": size, "color": self.colour, "linestyle": "none"} | shape


class Panel(NamedTuple):
    title: str
    draw: Callable[[Axes], None]


class Chart(NamedTuple):
    panels: list[Panel]
    height: float  # of a panel, in inches
    is_wide: bool
    keys: list[Key]
    caption: str

    def draw_panels(self) -> list[str]:
        """As SVG for a page, whose grid then fits them to any screen."""
        with rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", _NO_GLYPH)  # the browser has its own fonts
            return [format_inline_svg(self._draw([x]), x.title) for x in self.panels]

    def save(self, stem: Path) -> None:
        with rc_context(_STYLE), warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            figure = self._draw(self.panels)
            self._add_legend(figure)
            with atomic_write(stem.with_suffix(".svg")) as partial:
                partial.write_text(format_inline_svg(figure, stem.name), "utf-8")
            with atomic_write(stem.with_suffix(".png")) as partial:
                figure.savefig(partial, format="png", dpi=_PNG_DPI)
        if any(re.match(_NO_GLYPH, str(x.message)) for x in caught):
            warnings.warn(
                f"{stem}.png lacks some of the names' letters. Use the SVG.", stacklevel=2
            )

    def _draw(self, panels: Sequence[Panel]) -> Figure:
        rows = -(-len(panels) // (2 if self.is_wide else 3))
        columns = -(-len(panels) // rows)
        size = columns * (_WIDE if self.is_wide else _NARROW), rows * self.height
        figure = Figure(size, layout="constrained")
        for number, (title, draw) in enumerate(panels, 1):
            draw(axes := figure.add_subplot(rows, columns, number))
            axes.set_title(shorten(title, 30 if self.is_wide else 22))
        return figure

    def _add_legend(self, figure: Figure) -> None:
        columns = max(1, int(figure.get_figwidth() / 2.8))
        figure.set_figheight(figure.get_figheight() + 0.1 + 0.22 * -(-len(self.keys) // columns))
        handles = [Line2D([], [], **key.get_marker()) for key in self.keys]
        names = [shorten(key.text, 36) for key in self.keys]
        figure.legend(handles, names, loc="outside lower center", ncols=columns, frameon=False)


def shorten(name: str, most: int) -> str:
    """In the middle, since long names often differ only at the end."""
    name = _NOT_IN_XML.sub(" ", name)
    return name if len(name) <= most else f"{name[: most // 2]}…{name[1 - most // 2 :]}"


def fit_height(rows: int) -> float:
    """Of a panel of `draw_intervals`."""
    return 0.95 + _ROW_HEIGHT * rows


def draw_intervals(axes: Axes, rows: pd.DataFrame, keys: Sequence[Key]) -> None:
    """A dot and a line for each row, from the top: `name`, `estimate`, `low`, `high` and `key`."""
    places = np.arange(len(rows))
    for key in keys:
        own = rows[is_own := (rows["key"] == key.text).to_numpy()]
        axes.hlines(places[is_own], own["low"], own["high"], key.colour, linewidth=2)
        axes.plot(
            own["estimate"], places[is_own], **key.get_marker(), clip_on=False, in_layout=False
        )
    axes.set_yticks(places, rows["name"])
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.tick_params("y", length=0, pad=7)
    axes.spines["left"].set_visible(False)
    axes.locator_params("x", nbins=4, steps=[1, 2, 5, 10])
    axes.grid(axis="x")
