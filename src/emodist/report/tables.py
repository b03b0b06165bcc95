"""The result files as tables of text, which the HTML page and the docs both show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import pandas as pd

from emodist.evaluation.metrics import METRICS
from emodist.report.names import metric_title, row_title
from emodist.report.published import EDL_CNN_AT_90_PERCENT, PUBLISHED

# The usual name of a row is not its clearest in every table.
_TITLES = {
    "neighbours": {"edl_meta": "tensor"},
    "ablation": {"edl_cnn": "neither (edl_cnn)", "edl_meta": "both (edl_meta)"},
    "neighbour_means": {"mean": "all labelled rows"},
}


class Cell(NamedTuple):
    text: str
    aside: str = ""  # the published figure, an interval, ...
    strong: bool = False

    def __str__(self) -> str:
        return f"{self.text} ({self.aside})" if self.aside else self.text


class Table(NamedTuple):
    header: list[str]
    rows: list[list[Cell]]


@dataclass(frozen=True)
class Results:
    comparisons: pd.DataFrame
    label_curve: pd.DataFrame
    emotions: pd.DataFrame
    published: bool  # whether the paper's figures are for this corpus

    @classmethod
    def read(cls, folder: Path, *, published: bool) -> Self:
        def read(name: str) -> pd.DataFrame:
            # A label may be called "None" or "1".
            path = folder / f"{name}.csv"
            return pd.read_csv(path, keep_default_na=False, na_values=[""], dtype={"label": str})

        return cls(read("comparisons"), read("label_curve"), read("emotions"), published)

    def comparison(self, table: str, metrics: Sequence[str] = METRICS) -> Table:
        """Means beside the published ones, and the paired difference in KL."""
        rows = self.comparisons[self.comparisons["table"] == table]
        titles, body = _TITLES.get(table, {}), []
        for _, group in rows.groupby(["name", "against"], sort=False, dropna=False):
            found = group.set_index("metric")
            kl = found.loc["kl"].to_dict()
            name, against = kl["name"], kl["against"]
            versus = f"against {against}" if table == "controls" else ""
            title = Cell(titles.get(name) or row_title(name), versus)
            means = self._means(found["mean"].to_dict(), PUBLISHED.get(name), metrics)
            better = "" if pd.isna(against) else f"{kl['splits_better']:.0f} of {kl['splits']}"
            body.append([title, *means, _difference(kl), Cell(better)])
        header = ["", *map(metric_title, metrics), "KL difference", "Better in"]
        return Table(header, body)

    def curve(self) -> Table | None:
        """KL at each percentage, and each method's difference from the first."""
        rows = self.comparisons.query("table == 'curve' and metric == 'kl'")
        if rows.empty:
            return None
        found = {(row["label_percent"], row["name"]): row for row in rows.to_dict("records")}
        methods, body = list(self.label_curve["method"].unique()), []
        for percent, labelled in (
            self.label_curve.groupby("label_percent")["labelled"].max().items()
        ):
            point = [found.get((percent, method)) for method in methods]
            means = [Cell(f"{row['mean']:.4f}" if row else "") for row in point]
            gaps = [_difference(row) if row else Cell("") for row in point[1:]]
            body.append([Cell(f"{percent:g}%", f"{labelled:,} rows"), *means, *gaps])
        titles = [row_title(method) for method in methods]
        return Table(["Labelled", *titles, *(f"{x} \u2212 {titles[0]}" for x in titles[1:])], body)

    def cnn_at_90_percent(self) -> Table | None:
        rows = self.label_curve.query("method == 'edl_cnn' and label_percent == 90")
        if rows.empty:
            return None
        means = self._means(rows.iloc[0].to_dict(), EDL_CNN_AT_90_PERCENT, METRICS, digits=3)
        return Table(["", *map(metric_title, METRICS)], [[Cell("edl_cnn"), *means]])

    def by_emotion(self, column: str, aside: str | None = None) -> Table:
        def text(value: float) -> str:
            return "" if pd.isna(value) else _minus(f"{value:.3f}")

        body = [
            [Cell(row_title(str(method)))]
            + [
                Cell(text(row[column]) or "n/a", text(row[aside]) if aside else "")
                for row in rows.to_dict("records")
            ]
            for method, rows in self.emotions.groupby("method", sort=False)
        ]
        return Table(["", *self.emotions["label"].unique()], body)

    def _means(
        self,
        ours: Mapping[Any, Any],
        theirs: Sequence[float] | None,
        metrics: Sequence[str],
        digits: int = 4,
    ) -> list[Cell]:
        figures = zip(METRICS, theirs, strict=True) if self.published and theirs else ()
        asides = {metric: f"{figure:.{digits}f}" for metric, figure in figures}
        return [Cell(f"{ours[metric]:.{digits}f}", asides.get(metric, "")) for metric in metrics]


def _difference(row: Mapping[Any, Any]) -> Cell:
    if pd.isna(row["against"]):
        return Cell("reference")
    interval = "" if pd.isna(row["low"]) else f"{row['low']:+.3f} to {row['high']:+.3f}"
    real = row["low"] > 0 or row["high"] < 0
    return Cell(_minus(f"{row['difference']:+.4f}"), _minus(interval), real)


def _minus(text: str) -> str:
    return text.replace("-", "\u2212")


def plain_text(table: Table) -> str:
    lines = [table.header, *([str(cell) for cell in row] for row in table.rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def markdown(table: Table) -> str:
    def text(cell: Cell) -> str:
        return str(cell._replace(text=f"**{cell.text}**") if cell.strong else cell)

    lines = [table.header, ["---"] * len(table.header), *(map(text, row) for row in table.rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)
