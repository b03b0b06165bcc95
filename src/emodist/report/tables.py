"""The result files as tables of text, which the HTML page and the docs both show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import pandas as pd

from emodist.evaluation.metrics import HIGHER_IS_BETTER, METRICS

# Zhao & Ma's (EMNLP 2019) Tables 1, 3 and 4 for SemEval-2007, in the order of `METRICS`.
PUBLISHED = {
    "pt_bayes": (0.4870, 0.4889, 0.6707, 0.7574, 0.7330, 0.5111),
    "pt_svm": (0.5748, 0.5706, 0.8578, 1.1327, 0.6639, 0.4294),
    "aa_knn": (0.4248, 0.4054, 0.5181, 0.8325, 0.7986, 0.5946),
    "aa_bp": (0.4620, 0.4468, 0.5945, 0.7410, 0.7662, 0.5532),
    "sa_ldsvr": (0.4336, 0.4238, 0.5301, 0.5828, 0.7927, 0.5762),
    "sa_iis": (0.4402, 0.4305, 0.5456, 0.5983, 0.7842, 0.5695),
    "sa_bfgs": (0.8403, 0.6909, 1.1563, 7.7697, 0.5056, 0.3091),
    "sa_cpnn": (0.4779, 0.4600, 0.6108, 0.7365, 0.7660, 0.5400),
    "bert": (0.4498, 0.4378, 0.5620, 0.6207, 0.7770, 0.5622),
    "nli_encoder": (0.4630, 0.4518, 0.5882, 0.6488, 0.7662, 0.5482),  # InferSent's
    "doc2vec": (0.4458, 0.4334, 0.5552, 0.6133, 0.7799, 0.5666),
    "edl_cnn": (0.4450, 0.4345, 0.5553, 0.6105, 0.7794, 0.5655),
    "edl_meta": (0.3949, 0.3747, 0.4478, 0.5148, 0.8319, 0.6253),
    "meta_with_doc2vec": (0.3987, 0.3795, 0.4563, 0.5231, 0.8279, 0.6205),
    "meta_with_nli_encoder": (0.3993, 0.3799, 0.4567, 0.5228, 0.8277, 0.6201),  # InferSent's
    "meta_with_random": (0.3966, 0.3763, 0.4494, 0.5179, 0.8317, 0.6237),
    "adapt_only": (0.4588, 0.4489, 0.5827, 0.6403, 0.7680, 0.5511),
    "meta_only": (0.3954, 0.3752, 0.4482, 0.5154, 0.8318, 0.6248),
}

# Section 5.1.4.
EDL_CNN_AT_90_PERCENT = (0.344, 0.330, 0.344, 0.437, 0.853, 0.670)


_METRIC_TITLES = {"sorensen": "Sørensen", "squared_chi2": "Squared χ²", "kl": "KL"}
_NEIGHBOUR_TITLES = {"labelled_tensor": "tensor without the test texts"}
_VARIANT_TITLES = {
    "adapt_only": "adaptation alone",
    "meta_only": "meta-training alone",
    "meta_order_1": "first order",
    "meta_order_2": "second order",
}


def format_metric_title(metric: str) -> str:
    arrow = "↑" if metric in HIGHER_IS_BETTER else "↓"
    return f"{_METRIC_TITLES.get(metric, metric.capitalize())} {arrow}"


def format_row_title(name: str) -> str:
    kind = name.removeprefix("meta_with_").removeprefix("mean_of_")
    title = _VARIANT_TITLES.get(name) or _NEIGHBOUR_TITLES.get(kind, kind)
    return f"{title} (stand-in)" if kind == "nli_encoder" else title


# The usual name of a row is not its clearest in every table.
_TITLES_BY_TABLE = {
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


class TextTable(NamedTuple):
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

    def comparison(self, table: str, metrics: Sequence[str] = METRICS) -> TextTable:
        """Means beside the published ones, and the paired difference in KL."""
        rows = self.comparisons[self.comparisons["table"] == table]
        titles, body = _TITLES_BY_TABLE.get(table, {}), []
        for _, group in rows.groupby(["name", "against"], sort=False, dropna=False):
            by_metric = group.set_index("metric")
            kl = by_metric.loc["kl"].to_dict()
            name, against = kl["name"], kl["against"]
            versus = f"against {against}" if table == "controls" else ""
            title = Cell(titles.get(name) or format_row_title(name), versus)
            means = self._format_means(by_metric["mean"].to_dict(), PUBLISHED.get(name), metrics)
            better = "" if pd.isna(against) else f"{kl['splits_better']:.0f} of {kl['splits']}"
            body.append([title, *means, _format_difference(kl), Cell(better)])
        header = ["", *map(format_metric_title, metrics), "KL difference", "Better in"]
        return TextTable(header, body)

    def curve(self) -> TextTable | None:
        """KL at each percentage, and each method's difference from the first."""
        rows = self.comparisons.query("table == 'curve' and metric == 'kl'")
        if rows.empty:
            return None
        by_point = {(row["label_percent"], row["name"]): row for row in rows.to_dict("records")}
        methods, body = list(self.label_curve["method"].unique()), []
        for percent, labelled in (
            self.label_curve.groupby("label_percent")["labelled"].max().items()
        ):
            point = [by_point.get((percent, method)) for method in methods]
            means = [Cell(f"{row['mean']:.4f}" if row else "") for row in point]
            gaps = [_format_difference(row) if row else Cell("") for row in point[1:]]
            body.append([Cell(f"{percent:g}%", f"{labelled:,} rows"), *means, *gaps])
        titles = [format_row_title(method) for method in methods]
        return TextTable(
            ["Labelled", *titles, *(f"{x} \u2212 {titles[0]}" for x in titles[1:])], body
        )

    def cnn_at_90_percent(self) -> TextTable | None:
        rows = self.label_curve.query("method == 'edl_cnn' and label_percent == 90")
        if rows.empty:
            return None
        means = self._format_means(rows.iloc[0].to_dict(), EDL_CNN_AT_90_PERCENT, METRICS, digits=3)
        return TextTable(["", *map(format_metric_title, METRICS)], [[Cell("edl_cnn"), *means]])

    def by_emotion(self, column: str, aside: str | None = None) -> TextTable:
        def text(value: float) -> str:
            return "" if pd.isna(value) else use_minus_sign(f"{value:.3f}")

        body = [
            [Cell(format_row_title(str(method)))]
            + [
                Cell(text(row[column]) or "n/a", text(row[aside]) if aside else "")
                for row in rows.to_dict("records")
            ]
            for method, rows in self.emotions.groupby("method", sort=False)
        ]
        return TextTable(["", *self.emotions["label"].unique()], body)

    def _format_means(
        self,
        ours: Mapping[Any, Any],
        theirs: Sequence[float] | None,
        metrics: Sequence[str],
        digits: int = 4,
    ) -> list[Cell]:
        figures = zip(METRICS, theirs, strict=True) if self.published and theirs else ()
        asides = {metric: f"{figure:.{digits}f}" for metric, figure in figures}
        return [Cell(f"{ours[metric]:.{digits}f}", asides.get(metric, "")) for metric in metrics]


def _format_difference(row: Mapping[Any, Any]) -> Cell:
    if pd.isna(row["against"]):
        return Cell("reference")
    interval = "" if pd.isna(row["low"]) else f"{row['low']:+.3f} to {row['high']:+.3f}"
    real = row["low"] > 0 or row["high"] < 0
    return Cell(use_minus_sign(f"{row['difference']:+.4f}"), use_minus_sign(interval), real)


def use_minus_sign(text: str) -> str:
    return text.replace("-", "\u2212")


def format_plain_text(table: TextTable) -> str:
    lines = [table.header, *([str(cell) for cell in row] for row in table.rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def format_markdown(table: TextTable) -> str:
    def text(cell: Cell) -> str:
        return str(cell._replace(text=f"**{cell.text}**") if cell.strong else cell)

    lines = [table.header, ["---"] * len(table.header), *(map(text, row) for row in table.rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)
