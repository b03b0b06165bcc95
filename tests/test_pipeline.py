"""The real pipeline under the real DVC, on the sample with small settings and random vectors.

It runs once. A test that changes something works on a copy, and reruns only what it is about.
"""

import json
import os
import re
import shutil
import signal

import numpy as np
import pandas as pd
import pytest
from distributed import get_task_stream
from project import METHODS, ROOT, Project, stages_run
from sklearn.preprocessing import normalize

from emodist import EDLMeta
from emodist.baselines.aa_knn import AAKNN
from emodist.baselines.edl_cnn import EDLCNN
from emodist.corpus.scores import as_distributions
from emodist.evaluation.metrics import mean_metrics
from emodist.evaluation.splits import make_folds, make_splits
from emodist.text.features import embed_corpus
from emodist.text.vectors import WordTable

REPRO = "python -m emodist.stages.repro"
FITS_EDL_META = {
    "curve@sample-edl_meta",
    "grid@sample",
    "order@sample",
    *(f"neighbours@sample-{kind}" for kind in ("bert", "labelled_tensor")),
}


@pytest.fixture(scope="module")
def finished(tmp_path_factory, vectors, tiny_encoder):
    project = Project.create(tmp_path_factory.mktemp("project"), vectors)
    project.set("", corpora=["sample"])
    project.set("vectors", sample="vectors/glove.txt")
    project.set("normalise", seeds=[7, 3], labelled_percent={"sample": 10})
    project.set("transfer", encoder=tiny_encoder)
    project.set("cnn", filters=8)
    project.set("meta_train", iterations=20, inner_rate=0.1)
    project.set("curve", methods=["edl_meta", "aa_knn"], percents={"sample": [5, 10]})
    project.set("paper", corpora=["sample"], baselines=["aa_knn"], features={"bert": tiny_encoder})
    project.set("paper", neighbours=["bert", "labelled_tensor"])
    project.set("paper", grid={"neighbours": [4], "rank": [2, 3], "folds": 2})
    for command in REPRO, "git add .", "git commit --no-gpg-sign -m run":
        project.run(command)
    return project


@pytest.fixture
def project(finished, tmp_path):
    return Project(shutil.copytree(finished.root, tmp_path / "project"))


def test_the_table_has_a_row_a_method(finished):
    header, *rows = map(str.split, finished.run("dvc metrics show").strip().splitlines())
    assert " ".join(header) == "Path euclidean fidelity intersection kl sorensen squared_chi2"
    assert sorted(row[0] for row in rows) == [
        f"metrics/sample/{method}.json" for method in sorted(["aa_knn", *METHODS])
    ]
    assert "data/" not in finished.run("git ls-files")


def test_a_second_run_does_nothing(finished):
    assert not stages_run(finished.run("dvc repro"))
    assert not finished.run("git status --porcelain")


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


def test_the_papers_tables_agree_with_fits_from_python(
    finished, headlines, scores, vectors, tiny_encoder
):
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

    bert = WordTable.from_words(texts, normalize(embed_corpus(tiny_encoder, texts.tolist()))).lookup
    folds, few = make_folds(make_splits(300, 10, [7])[0], 2), make_splits(300, 5, [7, 3])
    expected = {
        "aa_knn": kl(knn),
        "meta_only": kl(lambda s: meta(s.seed, adapt_epochs=0)),
        "meta_order_2": kl(lambda s: meta(s.seed, order=2)),
        "meta_with_bert": kl(lambda s: meta(s.seed, features=bert)),
        "meta_with_labelled_tensor": kl(lambda s: meta(s.seed), unlabelled=False),
        "K = 4, R = 3": kl(lambda s: meta(s.seed, neighbours=4, rank=3), folds),
    }
    rows = finished.table("comparisons").query("metric == 'kl' and table != 'curve'")
    found = rows.groupby("name")["mean"].first()
    assert found[list(expected)].to_dict() == pytest.approx(expected, abs=1e-4)
    assert {"adapt_only", "mean_of_tensor", "mean_of_bert"} < {*found.index}
    curve = [kl(lambda s: meta(s.seed), few), found["edl_meta"], kl(knn, few), found["aa_knn"]]
    assert finished.table("label_curve")["kl"].tolist() == pytest.approx(curve, abs=1e-4)


def test_a_changed_setting_reruns_its_stage_and_what_follows(project):
    project.set("paper", corpora=[])
    project.set("curve", methods=["edl_meta"], percents={"sample": [10]})
    project.set("tasks", neighbours=6)
    assert re.search(r"tasks.neighbours +20 +6", project.run("dvc params diff"))
    ran = stages_run(project.run("dvc repro"))
    assert sorted(ran) == sorted(
        ["check", "tasks", "meta_train", "adapt", "evaluate", "curve", "compare", "report"]
    )
    changed = json.loads(project.run("dvc metrics diff --json"))
    assert [x for x in changed if "diff" in changed[x].get("kl", {})] == [
        "metrics/sample/edl_meta.json"
    ]
    (plot,) = json.loads(project.run("dvc plots diff --json --split"))["data"].values()
    points = plot[0]["anchor_definitions"]["<DVC_METRIC_DATA>"]
    at_10 = [x for x in points if (x["method"], x["label_percent"]) == ("edl_meta", "10")]
    assert len({point["rev"] for point in at_10}) == len({point["kl"] for point in at_10}) == 2


def test_a_new_method_is_a_file_and_a_line(project):
    page = (ROOT / "docs/reference/pipeline.md").read_text("utf-8")
    (project.root / "src/emodist/baselines/ridge.py").write_text(
        re.findall(r"```python\n(.*?)```", page, re.S)[0]
    )
    project.set("", baselines=["mean", "uniform", "transfer", "ridge"])
    assert project.stale()["baseline@sample-ridge"] == "never run"
    ran = stages_run(project.run("dvc repro"))
    assert ran == ["sources", "check", "baseline", "evaluate", "compare", "report"]
    assert "metrics/sample/ridge.json" in project.run("dvc metrics show")
    assert "<th>ridge</th>" in (project.root / "data/sample/report.html").read_text("utf-8")


def test_an_experiment_with_a_seventh_label(project, finished):
    project.run("dvc exp run baseline@sample-uniform -S normalise.all_zero=none -n seventh")
    assert "seventh" in project.run("dvc exp list")
    assert "p_none" in pd.read_parquet(project.root / "data/sample/predictions/uniform.parquet")
    assert project.metrics("uniform")["kl"] > finished.metrics("uniform")["kl"]


def test_stale_needs_no_data_and_names_the_reasons(project):
    for folder in "data", ".dvc/cache":
        shutil.rmtree(project.root / folder)
    assert project.stale() == {}
    project.edit("meta/maml.py", "outer_rate / per_model", "outer_rate / per_model / 2")
    project.set("tensor", window=4)
    stale = project.stale()
    assert {name for name in stale if "code" in stale[name]} == {
        "meta_train@sample",
        *FITS_EDL_META,
    }
    assert (stale["tensor@sample"], stale["grid@sample"]) == ("settings", "code, settings")


def test_a_formula_reruns_its_users_and_stale_knows_what_has_not_caught_up(project):
    project.edit("transfer/settings.py", "INTERCEPT_SCALE = 0.8", "INTERCEPT_SCALE = 0.5")
    assert project.stale() == {"baseline@sample-transfer": "code"}
    assert stages_run(project.run("dvc repro baseline")) == ["sources", "baseline"]
    assert project.stale() == {"evaluate@sample": "inputs"}


def test_a_comment_reruns_nothing_and_a_file_of_vectors_is_watched(project):
    project.edit("meta/cnn.py", "import torch\n", "import torch  # for tensors\n")
    assert stages_run(project.run("dvc repro")) == ["sources"]
    with (project.root / "vectors/glove.txt").open("a") as file:
        file.write("\n")
    assert set(json.loads(project.run("dvc status --json dvc.yaml"))) == {"vectors@sample"}


def test_a_rerun_gives_the_same_bytes_even_on_a_cluster_so_later_stages_are_skipped(
    project, cluster
):
    project.env["EMODIST_SCHEDULER"] = cluster.scheduler.address
    project.edit("meta/cp.py", "_HALVINGS = 12", "_HALVINGS = 6 + 6")
    project.edit("meta/maml.py", "1 << 26", "2 << 25")
    with get_task_stream(cluster) as tasks:
        ran = stages_run(project.run("dvc repro adapt"))
    assert sorted(ran) == ["decompose", "meta_train", "sources"]
    assert len(tasks.data) == 2  # a split each


def test_a_bad_setting_is_refused_before_any_work(project):
    project.set("tensor", window=3)
    project.set("adapt", epochs=-1)
    output = project.run("dvc repro", fails=True)
    assert set(stages_run(output)) == {"check"}
    assert "adapt.epochs must be a whole number of at least 0, not -1." in output
    assert "Traceback" not in output


def test_a_stage_that_fails_in_dvcs_process_stops_the_run_with_its_message(project):
    project.set("adapt", epochs=-1)
    output = project.run(f"{REPRO} adapt", fails=True)
    assert "adapt.epochs must be a whole number" in output
    assert "failed to reproduce 'check'" in output
    assert "Traceback" not in output


def test_a_killed_stage_shows_progress_and_leaves_no_result(project):
    project.set("meta_train", iterations=500_000)
    with project.start("dvc repro meta_train") as process:
        try:
            assert any(re.search(r"Meta-training.* [1-9]\d*/1000000", x) for x in process.stdout)
        finally:
            os.killpg(process.pid, signal.SIGKILL)
    assert not (project.root / "data/sample/meta_learners.npz").exists()
    assert project.stale()["meta_train@sample"] == "settings"
