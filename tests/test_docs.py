"""The docs say what the project does."""

import doctest
import json
import re
import shlex

import pandas as pd
import pytest
import yaml
from project import ROOT

from docs.generate import generated
from emodist import EDLMeta, EmotionModel, StyleModel, StyleVAE, load
from emodist.cli.example import SOURCE
from emodist.cli.main import main
from emodist.evaluation.metrics import METRICS
from emodist.report.tables import PUBLISHED
from emodist.stages.params import Params

PUBLIC = EmotionModel, EDLMeta, StyleModel, StyleVAE
METHODS = {
    EmotionModel: "fit predict score save pretrained predict_frame predict_details suggest",
    StyleModel: "fit encode rewrite rewrite_frame reconstruct",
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
        parameters = " ".join(re.findall(r"^(\w[\w, ]*) : ", model.__doc__, re.M))
        assert set(model().get_params()) <= set(re.findall(r"\w+", parameters))


@pytest.mark.parametrize(
    "command",
    [
        *"rate fit predict evaluate explain suggest compare init".split(),
        *["style fit", "style rewrite", "style encode"],
    ],
)
def test_every_option_is_documented(command, capsys):
    with pytest.raises(SystemExit):
        main([*command.split(), "--help"])
    options = set(re.findall(r"--[a-z]+", capsys.readouterr().out)) - {"--help", "--output"}
    assert options
    own = page("docs/how-to/rating.md") if command == "rate" else ""
    assert options <= set(re.findall(r"--[a-z]+", page("docs/reference/commands.md") + own))


@pytest.mark.network
@pytest.mark.parametrize("documented", DOCUMENTED, ids=lambda x: x.__qualname__)
def test_a_docstrings_example_runs(documented, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    test = doctest.DocTestParser().get_doctest(documented.__doc__, {}, "example", None, 0)
    failed, attempted = doctest.DocTestRunner().run(test)
    assert attempted
    assert not failed


def list_anchors(file):
    headings = re.findall(r"^#+ (.+)", file.read_text("utf-8"), re.M)
    return [re.sub(r"[^\w -]", "", x).lower().replace(" ", "-") for x in headings]


def test_links_lead_somewhere_and_the_readme_leads_to_every_page():
    pages = [*ROOT.glob("docs/**/*.md")]
    for file in [*ROOT.glob("*.md"), ROOT / "stages/README.md", *pages]:
        links = re.findall(r'(?:\]\(|src=")(?!http)([^)"#]*)#?([^)"]*)', file.read_text("utf-8"))
        for path, anchor in links:
            target = file.parent / path if path else file
            assert target.exists(), (file, path)
            assert not anchor or anchor in list_anchors(target), (file, path, anchor)
    assert not [x for x in pages if f"({x.relative_to(ROOT).as_posix()})" not in page("README.md")]


def test_the_version_is_the_one_to_cite(capsys):
    with pytest.raises(SystemExit):
        main(["--version"])
    assert capsys.readouterr().out == f"emodist {yaml.safe_load(page('CITATION.cff'))['version']}\n"


@pytest.mark.network
def test_the_readmes_example_runs():
    (example,) = blocks("README.md", "python")
    names = {}
    exec(example, names)
    mix = dict(zip(names["model"].labels_, names["mix"], strict=True))
    assert sum(mix.values()) == pytest.approx(1)
    assert min(mix["fear"], mix["sadness"]) > mix["joy"]  # the headline is about a storm


@pytest.fixture
def follow(tmp_path, monkeypatch):
    """Run a page's commands, as a reader who rates the posts as their author did."""
    answers = pd.read_csv(SOURCE, index_col="text")[["anger", "fear", "joy"]]

    def rate_all(listener, options, store, exporter):
        (rater,) = store.enrol(store.read_settings()["raters"])
        task = store.fetch_task(rater)
        while task.text:
            task = store.save(rater, task.number, task.revision, answers.loc[task.text].tolist())

    def follow(name):
        for program, *words in map(shlex.split, "".join(blocks(name, "sh")).splitlines()):
            if program == "cd":
                monkeypatch.chdir(*words)
            elif program == "emodist":
                main(words)

    monkeypatch.setattr("emodist.cli.rate._serve", rate_all)
    monkeypatch.chdir(tmp_path)
    return follow


def read_anger_gap():
    table = pd.read_excel("outlets.xlsx", engine="openpyxl")
    return table.query("label == 'anger' and group == 'Courier' and against == 'Gazette'").iloc[0]


@pytest.mark.network
def test_the_readmes_study_runs(follow):
    follow("README.md")
    gap = read_anger_gap()
    assert gap["rated"] == 100
    assert gap["low"] > 0


@pytest.mark.network
def test_the_tutorial_finds_what_it_says(follow):
    follow("docs/tutorial.md")
    assert len(pd.read_csv("ratings.csv")) == 40
    assert min(x["pearson"] for x in load("model").validation_["labels"].values()) > 0.8
    gap = read_anger_gap()
    assert gap["significant"]
    assert gap["estimate"] == pytest.approx(1.2, abs=0.1)
    months = pd.read_excel("months.xlsx", engine="openpyxl").query("against.isna()")
    fear = months.query("label == 'fear'").pivot(index="period", columns="group", values="estimate")
    assert set(fear.idxmax()) == {"2024-03"}
    assert pd.read_excel("scored.xlsx", engine="openpyxl")["score_anger"].between(0, 4).all()
