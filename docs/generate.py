"""Rewrite the docs' tables and figure from metrics/semeval. `make docs` runs this."""

import re
from pathlib import Path

from emodist.report.plots import curve_svg
from emodist.report.tables import Results, markdown

DOCS = Path(__file__).parent
_TABLE = re.compile(r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)", re.S)


def generated() -> dict[Path, str]:
    results = Results.read(DOCS.parent / "metrics/semeval", published=True)
    special = {
        "methods": results.comparison("methods"),
        "curve": results.curve(),
        "cnn_at_90_percent": results.cnn_at_90_percent(),
    }

    def fill(found: re.Match[str]) -> str:
        table = special.get(found[2]) or results.comparison(found[2], ["kl"])
        return f"{found[1]}\n{markdown(table)}\n{found[3]}"

    return {
        DOCS / "findings.md": _TABLE.sub(fill, (DOCS / "findings.md").read_text("utf-8")),
        DOCS / "label_curve.svg": curve_svg(results.label_curve, "kl", (7, 3.6)),
    }


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, "utf-8")
