"""The docs say what the project does."""

import doctest
import json
import re
import shlex

import pandas as pd
import pytest
from project import ROOT

from docs.generate import generated
from emodist import EDLMeta, EmotionModel, StyleModel, StyleVAE, load
from emodist.cli.main import main
from emodist.evaluation.metrics import METRICS
from emodist.report.tables import PUBLISHED
from emodist.stages.params import Params

PUBLIC = EmotionModel, EDLMeta, StyleModel, StyleVAE
METHODS = {
    EmotionModel: "fit predict score save pretrained predict_frame predict_details suggest",
    StyleModel: "fit encode rewrite reconstruct",
}
DOCUMENTED = [*PUBLIC, load, *(getattr(x, name) for x in METHODS for name in METHODS[x].split())]


def page(name):
    return (ROOT / name).read_text("utf-8")


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.S)


def test_the_findings_are_the_committed_metrics():
    for path, text in generated().items():
        assert path.read_text("utf-8") == text, "run `make docs`"
    rows = pd.read_csv(ROOT / "metrics/semeval/comparisons.csv").query("table == 'methods'")
    for method, found in rows.groupby("name"):
        expected = json.loads(page(f"metrics/semeval/{method}.json"))
        assert dict(zip(found["metric"], found["mean"], strict=True)) == pytest.approx(
            expected, abs=2e-5
        )


def test_every_row_far_from_the_papers_has_its_reason():
    rows = pd.read_csv(ROOT / "metrics/semeval/comparisons.csv").query(
        "metric == 'kl' and table != 'curve'"
    )
    ours = rows.groupby("name")["mean"].first()
    far = {
        x for x, theirs in PUBLISHED.items() if abs(ours[x] - theirs[METRICS.index("kl")]) > 0.03
    }
    assert set(re.findall(r"^\| `(\w+)`", page("docs/studies/findings.md"), re.M)) == far


def test_every_setting_is_documented():
    for section, field in Params.model_fields.items():
        for name in getattr(field.annotation, "model_fields", [""]):
            assert f"| `{section}.{name}".rstrip(".") in page("docs/reference/settings.md")
    for model in PUBLIC:
        parameters = " ".join(re.findall(r"^    (\w[\w, ]*) : ", model.__doc__, re.M))
        assert set(model().get_params()) <= set(re.findall(r"\w+", parameters))


@pytest.mark.parametrize(
    "command",
    [*"fit predict evaluate suggest init".split(), "style fit", "style rewrite", "style encode"],
)
def test_every_option_is_documented(command, capsys):
    with pytest.raises(SystemExit):
        main([*command.split(), "--help"])
    options = set(re.findall(r"--[a-z]+", capsys.readouterr().out)) - {"--help", "--output"}
    assert options
    assert options <= set(re.findall(r"--[a-z]+", page("docs/reference/commands.md")))


@pytest.mark.network
@pytest.mark.parametrize("documented", DOCUMENTED, ids=lambda x: x.__qualname__)
def test_a_docstrings_example_runs(documented, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    test = doctest.DocTestParser().get_doctest(documented.__doc__, {}, "example", None, 0)
    failed, attempted = doctest.DocTestRunner().run(test)
    assert attempted
    assert not failed


def test_links_lead_somewhere():
    for file in [ROOT / "README.md", ROOT / "stages/README.md", *ROOT.glob("docs/**/*.md")]:
        for target, anchor in re.findall(
            r"\]\((?!http)([^)#]+)#?([^)]*)\)", file.read_text("utf-8")
        ):
            headings = re.findall(r"^#+ (.+)", (file.parent / target).read_text("utf-8"), re.M)
            assert anchor in ["", *(x.lower().replace(" ", "-") for x in headings)], (file, target)


@pytest.mark.network
def test_the_readmes_example_runs():
    (example,) = blocks("README.md", "python")
    names = {}
    exec(example, names)
    mix = dict(zip(names["model"].labels_, names["mix"], strict=True))
    assert sum(mix.values()) == pytest.approx(1)
    assert min(mix["fear"], mix["sadness"]) > mix["joy"]  # the headline is about a storm


@pytest.mark.network
def test_the_tutorial_runs(tmp_path, monkeypatch, capsys, headlines):
    monkeypatch.chdir(tmp_path)
    exec(*blocks("docs/tutorial.md", "python"), {})
    for line in "".join(blocks("docs/tutorial.md", "sh")).splitlines():
        main(shlex.split(line)[1:])
        if "suggest" in line:  # the reader fills the sheet in
            rated = headlines[
                headlines["id"].isin(pd.read_excel("next.xlsx", engine="openpyxl")["id"])
            ]
            rated.to_excel("next.xlsx", index=False)
    out, err = capsys.readouterr()
    assert "The model is better than" in out
    assert "60 labelled texts" in err
    assert (
        pd.read_excel("scored.xlsx", engine="openpyxl")
        .filter(like="p_")
        .sum(axis=1)
        .round(6)
        .tolist()
        == [1] * 300
    )
