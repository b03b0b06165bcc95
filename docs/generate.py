"""`make docs`: rewrite the docs' tables and figure from metrics/ and benchmarks/results/."""

import json
import re
from pathlib import Path

import pandas as pd

from emodist.report.plots import plot_label_curve
from emodist.report.style import tabulate_ablations, tabulate_measures
from emodist.report.tables import Cell, Results, TextTable, format_markdown

DOCS = Path(__file__).parent
STYLE = DOCS.parent / "metrics/style"
BENCHMARKS = DOCS.parent / "benchmarks/results"
_TABLE = re.compile(r"(<!-- (table|benchmark): (\w+) -->\n).*?(<!-- end -->)", re.S)


def _style_measures(model: str) -> TextTable:
    files = {x: STYLE / f"{x}{model}.json" for x in ("yelp", "emotion3", "emotion6")}
    return tabulate_measures({f"`{name}`": json.loads(x.read_text()) for name, x in files.items()})


def _tabulate_reading() -> TextTable:
    rows = []
    for corpus in "yelp", "emotion3":
        sheet = pd.read_csv(STYLE / f"{corpus}_reading.csv")
        facts, sound = sheet["same_facts"], sheet["sound"]
        counts = len(sheet), facts.sum(), sound.sum(), (facts & sound).sum()
        rows.append([Cell(f"`{corpus}`"), *(Cell(str(x)) for x in counts)])
    return TextTable(["", "Rewrites read", "Same facts", "Sound", "Both"], rows)


def _format_benchmark(name: str) -> str:
    result = json.loads((BENCHMARKS / f"{name}.json").read_text("utf-8"))
    table = TextTable(result["header"], [[*map(Cell, row)] for row in result["rows"]])
    return f"{format_markdown(table)}\nFrom `{result['command']}`, on {result['machine']}.\n"


def generated() -> dict[Path, str]:
    results = Results.read(DOCS.parent / "metrics/semeval", published=True)
    ablations = pd.read_csv(STYLE / "ablations.csv")
    is_long = ablations["steps"] > ablations["steps"].min()
    special = {
        "methods": results.comparison("methods"),
        "curve": results.curve(),
        "cnn_at_90_percent": results.cnn_at_90_percent(),
        "style_default": _style_measures(""),
        "style_gru": _style_measures("_gru"),
        "style_reading": _tabulate_reading(),
        "style_long_ablations": tabulate_ablations(ablations[is_long]),
        "style_short_ablations": tabulate_ablations(ablations[~is_long]),
    }

    def fill(match: re.Match[str]) -> str:
        start, kind, name, end = match.groups()
        if kind == "benchmark":
            return f"{start}\n{_format_benchmark(name)}\n{end}"
        table = special.get(name) or results.comparison(name, ["kl"])
        return f"{start}\n{format_markdown(table)}\n{end}"

    return {
        **{page: _TABLE.sub(fill, page.read_text("utf-8")) for page in DOCS.rglob("*.md")},
        DOCS / "studies/label_curve.svg": plot_label_curve(results.label_curve, "kl", (7, 3.6)),
    }


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, "utf-8")
