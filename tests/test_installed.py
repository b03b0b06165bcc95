"""The wheel, outside the checkout: `emodist init`, and the study that it makes."""

import ast
import re
import subprocess
import sys
import sysconfig
import tomllib
import venv
from importlib.metadata import packages_distributions

import pandas as pd
import pytest
from imports import ROOT
from test_pipeline import METHODS, Project, stages_run


def test_the_package_imports_only_what_it_declares():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = project["dependencies"] + project["optional-dependencies"]["dask"]
    names = {re.match(r"[\w.-]+", x)[0] for x in declared}
    homes = packages_distributions()
    for file in ROOT.glob("src/**/*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                top = getattr(node, "module", node.names[0].name).split(".")[0]
                if top != "emodist" and top not in sys.stdlib_module_names:
                    assert names & {x.lower().replace("_", "-") for x in homes[top]}, (file, top)


@pytest.mark.network  # the build fetches its backend
def test_a_study_runs_from_the_wheel_and_follows_upgrades(tmp_path, headlines, tiny_encoder):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "-w", tmp_path, ROOT], check=True)
    venv.create(tmp_path / "env")
    python = tmp_path / "env/bin/python"
    subprocess.run(
        [*pip, "--python", python, "install", "--no-deps", *tmp_path.glob("*.whl")], check=True
    )
    (site,) = tmp_path.glob("env/lib/*/site-packages")
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))  # without their .pth files
    assert len(list(site.glob("emodist/transfer/priors/*.safetensors"))) == 4

    likert = headlines[:40].set_index(["id", "text"]).map(lambda x: 1 + min(x, 4))
    likert.to_csv(tmp_path / "My-Ratings.csv", sep=";")
    study = Project(tmp_path)
    study.env = study.env | {"PATH": f"{python.parent}:{study.env['PATH']}", "PYTHONPATH": ""}
    study.run(f"emodist init study --corpus My-Ratings.csv --floor 1 --encoder {tiny_encoder}")
    study.root = tmp_path / "study"
    study.set("meta_train", iterations=10)
    study.run("dvc repro")
    shown = re.findall(r"metrics/my_ratings/(\w+)\.json", study.run("dvc metrics show"))
    assert sorted(shown) == METHODS
    predicted = pd.read_parquet(study.root / "data/my_ratings/predictions/transfer.parquet")
    assert set(predicted["id"]) <= set(headlines["id"].astype(str)[:40])
    assert (study.root / "data/my_ratings/report.html").exists()
    assert "my_ratings.csv" not in study.run("git status --porcelain --untracked-files")

    assert stages_run(study.run("dvc repro tensor")) == ["sources"]
    with (site / "emodist/meta/tensor.py").open("a") as source:
        source.write("\n")
    assert "tensor" in stages_run(study.run("dvc repro tensor"))
