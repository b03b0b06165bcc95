"""The wheel, outside the checkout: `emodist init`, and the studies that it makes and has made."""

import ast
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from importlib.metadata import packages_distributions
from pathlib import Path

import pandas as pd
import pytest
from project import METHODS, ROOT, Project, replace_in, stages_run, write_vectors

from emodist.stages.project import name_corpus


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
                    found = homes.get(top, [top])  # gensim may not be installed
                    assert names & {x.lower().replace("_", "-") for x in found}, (file, top)


@pytest.mark.network  # the build fetches its backend
def test_a_study_runs_from_the_wheel_and_follows_upgrades(
    tmp_path, headlines, vectors, tiny_encoder
):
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
    likert.iloc[0, 0] = 99
    likert.to_csv(tmp_path / "My-Ratings.csv.gz", sep=";")
    study = Project(tmp_path)
    study.env = study.env | {"PATH": f"{python.parent}:{study.env['PATH']}", "PYTHONPATH": ""}
    options = f"--floor 1 --missing 99 --header 1 --where id!=2 --encoder {tiny_encoder}"
    study.run(f"emodist init study --corpus My-Ratings.csv.gz {options}")
    study.root = tmp_path / "study"
    study.set("meta_train", iterations=10)
    study.set("vectors", my_ratings=write_vectors(study.root, vectors))  # quicker than an encoder's
    study.env["LOKY_MAX_CPU_COUNT"] = "1"
    study.run("dvc repro")
    shown = re.findall(r"metrics/my_ratings/(\w+)\.json", study.run("dvc metrics show"))
    assert sorted(shown) == METHODS
    predicted = pd.read_parquet(study.root / "data/my_ratings/predictions/transfer.parquet")
    assert set(predicted["id"]) <= set(headlines["id"].astype(str)[2:40])
    assert (study.root / "data/my_ratings/report.html").exists()
    assert "my_ratings.csv" not in study.run("git status --porcelain --untracked-files")

    # As a clone on Windows would write them.
    study.run("git -c core.autocrlf=true checkout-index --prefix=../clone/ corpora/README.md")
    assert b"\r" not in (tmp_path / "clone/corpora/README.md").read_bytes()

    assert stages_run(study.run("dvc repro tensor")) == ["sources"]
    replace_in(site / "emodist/meta/tensor.py", "range(1, window)", "range(1, window + 1)")
    assert stages_run(study.run("dvc repro tensor")) == ["sources", "tensor"]


def test_a_study_of_format_1_runs_on_this_package(tmp_path, headlines, vectors, tiny_encoder):
    study, saved = Project.create(tmp_path, vectors), ROOT / "tests/saved/study-1"
    places = {"main": "dvc.yaml", "paper": "stages/paper/dvc.yaml", "params": "params.yaml"}
    for name, place in places.items():
        shutil.copy(saved / f"{name}.yaml", study.root / place)
    for pipeline in "prior", "style":
        shutil.rmtree(study.root / "stages" / pipeline)
    headlines[:40].to_csv(study.root / "corpora/ratings.csv", index=False)
    study.set("vectors", ratings="vectors/glove.txt")
    study.set("transfer", encoder=tiny_encoder)
    study.set("meta_train", iterations=5)
    study.set("curve", methods=["mean"])
    study.set("paper", corpora=["ratings"], baselines=[], features={"bert": tiny_encoder})
    study.set("paper", neighbours=["random"], grid={"neighbours": [4], "rank": [2], "folds": 2})
    study.env["LOKY_MAX_CPU_COUNT"] = "1"
    study.run("dvc repro")
    shown = re.findall(r"metrics/ratings/(\w+)\.json", study.run("dvc metrics show"))
    assert sorted(shown) == METHODS
    assert "Table 4" in (study.root / "data/ratings/report.html").read_text("utf-8")
    study.edit("meta/tensor.py", "range(1, window)", "range(1, window + 1)")
    assert "tensor" in stages_run(study.run("dvc repro tensor"))


@pytest.mark.parametrize(
    ("file", "name"),
    [("My Ratings.xlsx", "my_ratings"), ("2024.csv", "corpus_2024"), ("Style.csv", "corpus_style")],
)
def test_a_study_names_its_corpus_as_the_pipeline_allows(file, name):
    assert name_corpus(Path(file)) == name
