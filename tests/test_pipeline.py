"""The real pipeline under the real DVC, on the sample with small settings and random vectors."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from distributed import get_task_stream
from imports import ROOT
from ruamel.yaml import YAML

from emodist import EDLMeta
from emodist.baselines.aa_knn import AAKNN
from emodist.baselines.edl_cnn import EDLCNN
from emodist.baselines.mean import Mean
from emodist.corpus.scores import as_distributions
from emodist.evaluation.metrics import mean_metrics
from emodist.evaluation.splits import make_folds, make_splits
from emodist.meta.embeddings import by_cosine
from emodist.stages.artifacts import Artifacts
from emodist.stages.common import writing
from emodist.stages.fitting import predict_splits
from emodist.text.features import embed
from emodist.text.vectors import WordTable

METHODS = ["edl_cnn", "edl_meta", "mean", "transfer", "uniform"]


class Project:
    def __init__(self, root):
        self.root = root
        self.env = {
            name: value for name, value in os.environ.items() if not name.startswith("GIT_")
        }
        self.env |= {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": str(root / "src"),
            "DVC_SITE_CACHE_DIR": str(root.parent / f"{root.name}-site"),
        }

    def start(self, command):
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(
            command.split(), cwd=self.root, env=self.env, start_new_session=True, **output
        )

    def run(self, command, fails=False):
        process = self.start(command)
        output = process.communicate()[0]
        assert bool(process.returncode) == fails, output
        return output

    def set(self, section, **values):
        params = YAML().load(self.root / "params.yaml")
        (params[section] if section else params).update(values)
        YAML().dump(params, self.root / "params.yaml")

    def stale(self):
        return set(json.loads(self.run("dvc status --json dvc.yaml").splitlines()[-1]))

    def table(self, name):
        return pd.read_csv(self.root / f"metrics/sample/{name}.csv")

    def metrics(self, method):
        return json.loads((self.root / f"metrics/sample/{method}.json").read_text())


def stages_run(output):
    return [name.split("@")[0] for name in re.findall(r"Running stage '(.+)'", output)]


@pytest.fixture(scope="module")
def finished(tmp_path_factory, vectors, tiny_encoder):
    project = Project(tmp_path_factory.mktemp("project"))
    for folder in ("src", "stages"):
        shutil.copytree(
            ROOT / folder, project.root / folder, ignore=shutil.ignore_patterns("*.lock", "prior")
        )
    for folder in (".dvc", "corpora", "vectors"):
        (project.root / folder).mkdir()
    dotfiles = [".gitignore", ".dvcignore", ".dvc/config", ".dvc/.gitignore"]
    for file in ["dvc.yaml", "params.yaml", *dotfiles]:
        shutil.copy(ROOT / file, project.root / file)
    rows = (" ".join([word, *map(str, vectors.matrix[i])]) for word, i in vectors.index.items())
    (project.root / "vectors/glove.txt").write_text("\n".join(rows), "utf-8")

    project.set("", corpora=["sample"])
    project.set("paper", corpora=[])
    project.set("vectors", sample="vectors/glove.txt")
    project.set("normalise", seeds=[7, 3], labelled_percent={"sample": 10, "semeval": 10})
    project.set("transfer", encoder=tiny_encoder)
    project.set("cnn", filters=8)
    project.set("curve", methods=["edl_meta"], percents={"sample": [10], "semeval": []})
    project.set("meta_train", iterations=20, inner_rate=0.1)
    for command in ("init", "config user.name Test", "config user.email test@example.com"):
        project.run(f"git {command}")
    for command in ("dvc repro", "git add .", "git commit --no-gpg-sign -m run"):
        project.run(command)
    return project


@pytest.fixture
def project(finished, tmp_path):
    return Project(shutil.copytree(finished.root, tmp_path / "project"))


def test_the_table_has_a_row_a_method(finished):
    header, *rows = map(str.split, finished.run("dvc metrics show").strip().splitlines())
    assert " ".join(header) == "Path euclidean fidelity intersection kl sorensen squared_chi2"
    assert sorted(row[0] for row in rows) == [f"metrics/sample/{method}.json" for method in METHODS]
    assert not finished.stale()
    assert "data/" not in finished.run("git ls-files")


def test_the_pipeline_and_python_give_the_same_numbers(finished, headlines, scores, vectors):
    table = pd.read_parquet(finished.root / "data/sample/predictions/edl_meta.parquet")
    assert list(table) == ["split", "id", *scores.add_prefix("p_")]
    texts, truth, kl = headlines["text"], as_distributions(scores)[1], []
    for seed, labelled, test in make_splits(300, 10, [7, 3]):
        model = EDLMeta(vectors, filters=8, iterations=20, inner_rate=0.1, random_state=seed)
        expected = model.fit(texts[labelled], truth[labelled], texts[test]).predict(texts[test])
        rows = table[table["split"] == seed]
        assert rows["id"].tolist() == headlines["id"][test].tolist()
        np.testing.assert_allclose(rows.iloc[:, 2:], expected, atol=1e-5)
        kl.append(mean_metrics(truth[test], expected)["kl"])
    assert finished.metrics("edl_meta")["kl"] == pytest.approx(np.mean(kl), abs=1e-5)


def test_a_method_is_told_the_labels_names(finished, scores, monkeypatch):
    monkeypatch.chdir(finished.root)
    data, model = Artifacts("sample"), Mean()
    predict_splits(data, "mean", data.splits(), lambda split: model)
    assert model.labels_ == list(scores)


def test_changing_k_reruns_the_tasks_and_what_follows(project):
    project.set("tasks", neighbours=6)
    assert re.search(r"tasks.neighbours +20 +6", project.run("dvc params diff"))
    ran = stages_run(project.run("dvc repro"))
    assert sorted(ran) == sorted(
        ["check", "tasks", "meta_train", "adapt", "evaluate", "curve", "compare", "report"]
    )
    changed = json.loads(project.run("dvc metrics diff --json"))
    assert [path for path in changed if changed[path]] == ["metrics/sample/edl_meta.json"]
    (plot,) = json.loads(project.run("dvc plots diff --json --split"))["data"].values()
    points = plot[0]["anchor_definitions"]["<DVC_METRIC_DATA>"]
    assert len({point["rev"] for point in points}) == len({point["kl"] for point in points}) == 2


def test_a_new_method_is_a_file_and_a_line(project):
    page = (ROOT / "docs/pipeline.md").read_text("utf-8")
    (project.root / "src/emodist/baselines/ridge.py").write_text(
        re.findall(r"```python\n(.*?)```", page, re.S)[0]
    )
    project.set("", baselines=["mean", "uniform", "transfer", "ridge"])
    ran = stages_run(project.run("dvc repro"))
    assert sorted(ran[:2]) == ["check", "sources"]
    assert ran[2:] == ["baseline", "evaluate", "compare", "report"]
    assert "metrics/sample/ridge.json" in project.run("dvc metrics show")
    assert "<th>ridge</th>" in (project.root / "data/sample/report.html").read_text("utf-8")


def test_the_papers_tables_agree_with_fits_from_python(project, headlines, scores, vectors):
    project.set("curve", methods=["edl_meta", "aa_knn"], percents={"sample": [5], "semeval": []})
    project.set("paper", corpora=["sample"], baselines=["aa_knn"], features={"doc2vec": "doc2vec"})
    project.set("paper", neighbours=["doc2vec", "random", "labelled_tensor"])
    project.set("paper", grid={"neighbours": [4], "rank": [2, 3], "folds": 2})
    assert "meta_train" not in stages_run(project.run("dvc repro"))
    texts, truth = headlines["text"], as_distributions(scores)[1]

    def meta(seed, **changes):
        settings = {"filters": 8, "iterations": 20, "inner_rate": 0.1, "random_state": seed}
        return EDLMeta(vectors, **settings, **changes)

    def knn(split):
        cnn = EDLCNN(vectors, filters=8, random_state=split.seed)
        return AAKNN(cnn.fit(texts[split.labelled], truth[split.labelled]).transform)

    def kl(build, splits=None, unlabelled=True):
        return -np.mean(
            [
                build(s)
                .fit(texts[s.labelled], truth[s.labelled], texts[s.test] if unlabelled else ())
                .score(texts[s.test], truth[s.test])
                for s in splits or make_splits(300, 10, [7, 3])
            ]
        )

    doc2vec = WordTable.of(texts, by_cosine(embed("doc2vec", texts.tolist()))).lookup
    folds, few = make_folds(make_splits(300, 10, [7])[0], 2), make_splits(300, 5, [7, 3])
    expected = {
        "aa_knn": kl(knn),
        "meta_only": kl(lambda s: meta(s.seed, adapt_epochs=0)),
        "meta_order_2": kl(lambda s: meta(s.seed, order=2)),
        "meta_with_doc2vec": kl(lambda s: meta(s.seed, features=doc2vec)),
        "meta_with_labelled_tensor": kl(lambda s: meta(s.seed), unlabelled=False),
        "K = 4, R = 3": kl(lambda s: meta(s.seed, neighbours=4, rank=3), folds),
    }
    rows = project.table("comparisons").query("metric == 'kl' and table != 'curve'")
    found = rows.groupby("name")["mean"].first()
    assert found[list(expected)].to_dict() == pytest.approx(expected, abs=1e-4)
    assert {"adapt_only", "meta_with_random", "mean_of_tensor", "mean_of_random"} < {*found.index}
    curve = [kl(lambda s: meta(s.seed), few), found["edl_meta"], kl(knn, few), found["aa_knn"]]
    assert project.table("label_curve")["kl"].tolist() == pytest.approx(curve, abs=1e-4)


def test_an_experiment_with_a_seventh_label(project, finished):
    project.run(
        "dvc exp run evaluate@sample -S normalise.all_zero=none -S baselines=[uniform] -n seventh"
    )
    assert "seventh" in project.run("dvc exp list")
    assert "p_none" in pd.read_parquet(project.root / "data/sample/predictions/edl_meta.parquet")
    assert project.metrics("uniform")["kl"] > finished.metrics("uniform")["kl"]


@pytest.mark.parametrize(
    ("file", "stages"),
    [
        ("src/emodist/meta/maml.py", {"sources", "meta_train@sample", "curve@sample-edl_meta"}),
        ("src/emodist/report/page.html", {"sources", "report@sample"}),
        ("vectors/glove.txt", {"vectors@sample"}),
    ],
)
def test_an_edit_outdates_only_the_stages_that_use_the_file(project, file, stages):
    with (project.root / file).open("a") as source:
        source.write("\n")
    assert project.stale() == stages


def test_an_edit_to_a_methods_imports_reruns_that_method_alone(project):
    with (project.root / "src/emodist/transfer/mix.py").open("a") as source:
        source.write("\n")
    ran = re.findall(r"Running stage '(.+)'", project.run("dvc repro"))
    assert ran == ["sources", "baseline@sample-transfer"]


def test_a_rerun_gives_the_same_bytes_even_on_a_cluster_so_later_stages_are_skipped(
    project, cluster
):
    project.env["EMODIST_SCHEDULER"] = cluster.scheduler.address
    for name in ("cp", "maml"):
        with (project.root / f"src/emodist/meta/{name}.py").open("a") as source:
            source.write("\n")
    with get_task_stream(cluster) as tasks:
        ran = stages_run(project.run("dvc repro evaluate@sample"))
    assert sorted(ran) == ["decompose", "meta_train", "sources"]
    assert len(tasks.data) == 2  # a split each


@pytest.mark.parametrize(
    ("section", "values", "name"),
    [("adapt", {"epochs": -1}, "adapt.epochs"), ("", {"devise": "cpu"}, "devise")],
)
def test_a_bad_setting_is_refused_before_any_work(project, section, values, name):
    project.set("tensor", window=3)
    project.set(section, **values)
    output = project.run("dvc repro", fails=True)
    assert set(stages_run(output)) == {"check"}
    assert name in output
    assert "Traceback" not in output


def test_a_killed_stage_shows_progress_and_leaves_no_result(project):
    project.set("meta_train", iterations=500_000)
    with project.start("dvc repro") as process:
        try:
            assert any(re.search(r"Meta-training.* [1-9]\d*/1000000", x) for x in process.stdout)
        finally:
            os.killpg(process.pid, signal.SIGKILL)
    assert not (project.root / "data/sample/meta_learners.npz").exists()
    assert "meta_train@sample" in project.stale()


def test_a_write_that_is_cut_short_is_not_the_target(tmp_path):
    with pytest.raises(OSError, match="full"), writing(tmp_path / "result") as partial:
        partial.write_text("half")
        raise OSError("disk full")
    assert not (tmp_path / "result").exists()
    with writing(tmp_path / "result") as partial:
        partial.write_text("whole")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["whole"]
