"""The docs say what the project does."""

import json
import re

import pytest
from imports import ROOT

from stages.check import SCHEMA


def test_the_results_table_is_the_committed_metrics():
    rows = re.findall(
        r"^\| `(\w+)` \| (0\..*) \|$", (ROOT / "docs/method.md").read_text("utf-8"), re.M
    )
    assert {method for method, _ in rows} == {p.stem for p in ROOT.glob("metrics/semeval/*.json")}
    for method, cells in rows:
        metrics = json.loads((ROOT / f"metrics/semeval/{method}.json").read_text())
        shown = [float(cell) for cell in cells.split("|")]
        assert shown == pytest.approx(list(metrics.values()), abs=6e-5)


def test_every_setting_is_documented():
    page = (ROOT / "docs/settings.md").read_text("utf-8")
    for section, rules in SCHEMA.items():
        names = rules if isinstance(rules, dict) and section != "vectors" else [""]
        for name in names:
            assert f"| `{section}.{name}".rstrip(".") in page


@pytest.mark.network
def test_the_readmes_example_runs():
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)
    names = {}
    exec(example, names)
    mix = dict(zip(names["model"].labels_, names["mix"], strict=True))
    assert sum(mix.values()) == pytest.approx(1)
    assert min(mix["fear"], mix["sadness"]) > mix["joy"]  # the headline is about a storm
