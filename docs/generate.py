"""Rewrite the docs' tables and figure from metrics/. `make docs` runs this."""

import json
import re
from pathlib import Path

import pandas as pd

from emodist.report.plots import curve_svg
from emodist.report.style import ablations_table, measures_table
from emodist.report.tables import Results, Table, markdown

DOCS = Path(__file__).parent
STYLE = DOCS.parent / "metrics/style"
_TABLE = re.compile(r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)", re.S)


def _style_measures(model: str) -> Table:
    files = {x: STYLE / f"{x}{model}.json" for x in ("yelp", "emotion3", "emotion6")}
    return measures_table({f"`{name}`": json.loads(x.read_text()) for name, x in files.items()})


def generated() -> dict[Path, str]:
    results = Results.read(DOCS.parent / "metrics/semeval", published=True)
    special = {
        "methods": results.comparison("methods"),
        "curve": results.curve(),
        "cnn_at_90_percent": results.cnn_at_90_percent(),
        "style_default": _style_measures(""),
        "style_gru": _style_measures("_gru"),
        "style_ablations": ablations_table(pd.read_csv(STYLE / "ablations.csv")),
    }

    def fill(found: re.Match[str]) -> str:
        table = special.get(found[2]) or results.comparison(found[2], ["kl"])
        return f"{found[1]}\n{markdown(table)}\n{found[3]}"

    pages = DOCS / "findings.md", DOCS / "style_study.md"
    return {
        **{page: _TABLE.sub(fill, page.read_text("utf-8")) for page in pages},
        DOCS / "label_curve.svg": curve_svg(results.label_curve, "kl", (7, 3.6)),
    }


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, "utf-8")
