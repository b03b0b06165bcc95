"""Every stage of the four pipelines, run on toy corpora, against what its YAML says it depends on.

The functions that a stage really calls are traced. To see which of them its fingerprint covers,
without trusting the fingerprint's own account, each gets a marker in a copy of the source.
"""

import ast
import gzip
import hashlib
import inspect
import json
import pkgutil
import re
import runpy
import shlex
import shutil
import sys
import threading
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
import toy
from dvc.repo import Repo
from networkx import dfs_postorder_nodes
from project import METHODS, UNAVAILABLE, Project
from sklearn.base import BaseEstimator
from tiny import make_language_model, make_writer

import emodist
from emodist import baselines, load
from emodist.corpus.emotions import BASIC_EMOTIONS
from emodist.stages import params
from emodist.stages.sources import find_reaches
from emodist.transfer.backbone import Backbone
from emodist.transfer.build.ratings import hash_text
from emodist.transfer.prior import Prior

PACKAGE = Path(emodist.__file__).parent


class Trace(NamedTuple):
    sources: list[str]  # the stage's dependencies under data/sources
    tracked: list[str]  # its params
    called: set[str]  # markers
    read: set[str]  # settings; a whole section ends in a dot


def mark(file, line):
    return f"<{Path(file).relative_to(PACKAGE)}:{line}>"


def copy_with_markers(folder):
    shutil.copytree(PACKAGE, folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in PACKAGE.rglob("*.py"):
        tree = ast.parse(file.read_bytes())
        for node in list(ast.walk(tree)):
            if isinstance(node, ast.FunctionDef):
                line = min(x.lineno for x in [node, *node.decorator_list])
                node.body.append(ast.Return(ast.Constant(mark(file, line))))
            elif isinstance(node, ast.Lambda):
                node.body = ast.Tuple([node.body, ast.Constant(mark(file, node.lineno))])
        (folder / file.relative_to(PACKAGE)).write_text(ast.unparse(tree), "utf-8")
    return folder


def write_prior_inputs(root, headlines):
    """Corpora in the formats of the real ones, their list, and ratings of some of their texts."""
    texts = headlines["text"].tolist()

    def lines(part, form):
        return "".join(form.format(text, n % 3 + 1) for n, text in enumerate(texts[part::10]))

    files = {
        "goemotions/labels.txt": "admiration\nanger\njoy\nneutral",
        "goemotions/train.tsv": lines(0, "{}\t{}\tid\n"),
        "goodnewseveryone/gne-release-v1.0.tsv": "headline\tdominant_emotion\n"
        + lines(1, "{}\tjoy\n"),
        "xed/AnnotatedData/en-annotated.tsv": lines(2, "{}\t{}, 8\n"),
        "xed/AnnotatedData/neu_en.txt": lines(3, "9\t{}\n"),
        "xed/Projections/de-projections.tsv": lines(4, "{}\t{}\n"),
        "clickbait/non_clickbait_data.gz": lines(5, "{}\n\n"),
        "crowdflower/text_emotion.csv": "content\n" + lines(6, '"{}"\n'),
        "banking77/train.csv": "text\n" + lines(7, '"{}"\n'),
        "vader/vader_lexicon.txt": lines(8, "{}\t{}\t0.5\t[1, 2]\n"),
    }
    for name in "tweets nytEditorialSnippets amazonReviewSnippets movieReviewSnippets".split():
        files[f"vader/{name}_GroundTruth.txt"] = lines(9, "1\t-{1}\t{0}\n")
    sources = []
    for name, text in files.items():
        path, (corpus, file) = root / "downloads" / name, name.split("/", 1)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(text.encode()) if ".gz" in name else text.encode())
        checksum = hashlib.sha256(path.read_bytes()).hexdigest()
        sources.append({"corpus": corpus, "url": "unused", "files": {file: checksum}})
    (root / "stages/prior/sources.yaml").write_text(json.dumps(sources))
    ratings = headlines[BASIC_EMOTIONS][:62].assign(finer="pride 40")
    ratings.insert(0, "text_sha256", [*map(hash_text, [*texts[:60], "😡", "🥳"])])
    ratings.to_csv(root / "stages/prior/model_labelled/ratings.csv", index=False)


def make_small(project, headlines, encoder):
    retweets = headlines[:15].assign(text="RT @user: " + headlines["text"][:15])
    pd.concat([headlines[:45], retweets]).to_csv(project.root / "corpora/toy.csv", index=False)
    methods = [x for x in baselines.list_methods() if x not in UNAVAILABLE]
    features = {"bert": encoder} | {x: x for x in {"doc2vec"} - UNAVAILABLE}
    others = [x for x in methods if x not in METHODS]
    project.set("", corpora=["toy"], vectors={"toy": encoder}, reading={"toy": {"floor": 0}})
    project.set("normalise", seeds=[1, 2], labelled_percent={"toy": 40})
    project.set("transfer", encoder=encoder)
    project.set("cnn", filters=4)
    project.set("meta_train", iterations=3)
    project.set("curve", methods=methods, percents={"toy": [20]})
    project.set("paper", corpora=["toy"], features=features, baselines=others)
    project.set("paper", neighbours=[*features, "random", "labelled_tensor"])
    project.set("paper", grid={"neighbours": [4], "rank": [2], "folds": 2})

    file, rows = "stages/prior/params.yaml", {"rated": 24, "comments": 12, "groups": 6}
    tokenizer = {"encoder": encoder, "revision": "main"}
    reading = {"layers": 1, "window": 40, "unit": True}
    plan = {"epochs": 1, "learning_rate": 0.01, "rows": rows}
    preset = (
        tokenizer | plan | {"reading": reading, "frozen_layers": 0, "rank": 2, "batch_size": 16}
    )
    project.set("", file, presets=dict.fromkeys(["large", "small", "multilingual"], preset))
    remixed = dict.fromkeys(["spliced_news", "spliced_posts", "rare_words", "passages"], 5)
    project.set("", file, tokenizer=tokenizer, remixed=remixed)
    teaching = {"width": 8, "rows": rows}
    project.set("teachers", file, large=teaching, small=teaching)
    project.set("fast", file, width=8)

    file, rows = "stages/style/params.yaml", toy.rows()[:150]
    ticks = pd.get_dummies(rows["label"], dtype=int).to_dict("records")
    unified = rows[["text"]].assign(source="toy", emotions=ticks)
    unified.to_json(project.root / "corpora/unify.jsonl", orient="records", lines=True)
    corpus = {"labels": [*toy.FEELINGS], "held_out": 4, "max_words": 25, "seed": 0}
    project.set("", file, corpora={"emotion3": corpus | {"unify": "corpora/unify.jsonl"}})
    pipeline = project.root / "stages/style/dvc.yaml"  # `compare` names its corpora
    pipeline.write_text(re.sub(r" +- data/style/yelp/.*\n", "", pipeline.read_text()))
    changes = {"adversary": "kernel", "steps": 1}
    ablation = {"corpus": "emotion3", "setting": "default", "changes": changes}
    project.set("", file, ablations={"kernel": ablation})
    writer = make_writer(project.root / "writer", toy.KNOWN)
    reader = make_language_model(project.root / "proofreader", toy.KNOWN)
    project.set("default", file, encoder=encoder, writer=writer, proofreader=reader, steps=2)
    project.set("vectors", file, source=encoder)
    project.set("gru", file, steps={"emotion3": 2})
    project.set("evaluate", file, judge=encoder, language_model=reader)


def run_traced(command, patch):
    """From the moment that the settings have been read and checked."""
    called, read, paths = set(), set(), {}

    def record_call(frame, event, argument):
        code = frame.f_code
        is_function = code.co_name == "<lambda>" or code.co_name[0] != "<"
        if is_function and code.co_filename.startswith(str(PACKAGE)):
            called.add(mark(code.co_filename, code.co_firstlineno))

    def record_setting(section, name):
        value = object.__getattribute__(section, name)
        if id(section) in paths and name == "__dict__":
            read.add(paths[id(section)])
        elif id(section) in paths and name in type(section).model_fields:
            if isinstance(value, params.Section):
                paths[id(value)] = f"{paths[id(section)]}{name}."
            else:
                read.add(paths[id(section)] + name)
        return value

    def read_and_start(*arguments, read_params=params.read_params):
        settings = read_params(*arguments)
        paths[id(settings)] = ""
        threading.settrace(record_call)
        sys.settrace(record_call)
        return settings

    for module in [x for name, x in sys.modules.items() if name.startswith("emodist.")]:
        for cached in vars(module).values():  # or a stage would not call what an earlier one did
            if hasattr(type(cached), "cache_clear"):
                cached.cache_clear()
    _, _, *arguments = shlex.split(command)
    with patch.context() as inner:
        inner.setattr(params, "read_params", read_and_start)
        inner.setattr(params.Section, "__getattribute__", record_setting, raising=False)
        inner.setattr(sys, "argv", arguments)
        try:
            runpy.run_path(import_module(arguments[0]).__file__, run_name="__main__")
        finally:
            sys.settrace(None)
            threading.settrace(None)
    return called, read


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("stages")


@pytest.fixture(scope="module")
def traces(root, headlines, vectors, tiny_encoder):
    for module in pkgutil.walk_packages([str(PACKAGE)], "emodist."):
        if module.name != "emodist.__main__":
            # What runs on import is no stage's call. Nor are annotations, which run at first use.
            for value in vars(import_module(module.name)).values():
                if isinstance(value, type) and issubclass(value, BaseEstimator):
                    inspect.signature(value)
    make_small(Project.create(root, vectors), headlines, tiny_encoder)
    traces = {}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        patch.setenv("DVC_SITE_CACHE_DIR", str(root / "site"))
        patch.setenv("LOKY_MAX_CPU_COUNT", "1")  # so that every call is in this process
        patch.setattr("emodist.baselines.nli_encoder.NLIEncoder.source", tiny_encoder)
        patch.setattr("emodist.baselines.edl_cnn_tuned.MAX_EPOCHS", 20)
        patch.setenv("EMODIST_DATA", str(root / "downloads"))
        write_prior_inputs(root, headlines)
        with Repo() as repository:
            plan = list(dfs_postorder_nodes(repository.index.graph))
        for stage in plan:
            assert all(Path(x.def_path).exists() for x in stage.deps), stage
            called, read = run_traced(stage.cmd, patch)
            assert all(Path(x.def_path).exists() for x in stage.outs), stage
            paths = [x.def_path for x in stage.deps]
            sources = [x.removeprefix("data/sources/") for x in paths if "data/sources" in x]
            tracked = [name for file in stage.params for name in file.params or [""]]
            traces[stage.addressing] = Trace(sources, tracked, called, read)
    del traces["sources"]
    return traces


def test_a_stage_calls_nothing_outside_its_fingerprint(traces, tmp_path):
    reaches = find_reaches(copy_with_markers(tmp_path / "emodist"))
    for name, trace in traces.items():
        (source,) = trace.sources
        assert trace.called, name
        assert not {x for x in trace.called if x not in reaches[source].code}, name
    unrun = {prefix + x for x in UNAVAILABLE for prefix in ("", "stages/curve/")}
    # The paper's own two methods have stages of their own, and never go through `baseline`.
    unrun |= {"edl_meta", "edl_cnn"}
    assert reaches.keys() - {x.sources[0] for x in traces.values()} == unrun
    assert any(x not in reaches["mean"].code for x in traces["meta_train@toy"].called)


def test_a_stage_reads_no_setting_that_it_does_not_track(traces):
    assert "meta_train.inner_rate" in traces["adapt@toy"].read
    for name, (_, tracked, _, read) in traces.items():
        for setting in read - {""} if tracked != [""] else []:
            is_covered = any(f"{setting}.".startswith(f"{x}.") for x in tracked)
            # A stage tracks its own entry of a table such as `vectors`.
            assert is_covered or any(x.startswith(f"{setting}.") for x in tracked), (name, setting)


def test_a_study_never_tests_on_a_near_duplicate_of_a_labelled_text(traces, root):
    folder = root / "data/toy"
    originals = pd.read_parquet(folder / "texts.parquet")["text"].str.removeprefix("RT @user: ")
    sizes = originals.map(originals.value_counts()).to_numpy()
    for results in "methods", "curve/mean":
        rows = pd.read_parquet(folder / f"results/{results}.parquet").query("name == 'mean'")
        assert rows["group"].nunique() == originals.iloc[rows["row"]].nunique()
        for _, split in rows.groupby("split"):
            tested = split["group"].map(split["group"].value_counts())
            # Splits are cut to one size, which can cost the last group a row.
            assert (tested == sizes[split["row"]])[:-1].all()
    splits = np.load(folder / "splits.npz")
    for labelled, test in zip(splits["labelled"], splits["test"], strict=True):
        assert not {*originals.iloc[labelled]} & {*originals.iloc[test]}


def test_the_prior_pipeline_makes_presets_that_run(traces, root, texts):
    def run(name):
        prior = Prior.read(root / f"data/prior/shipped/{name}.safetensors")
        assert prior.metadata["languages"] == ["en"]
        backbone = Backbone(prior.metadata["encoder"], prior, None, "cpu")
        return prior.apply_heads(backbone.embed(texts[:60]))

    np.testing.assert_allclose(run("fast").mean(axis=0), run("small").mean(axis=0), atol=0.02)
    rows = pd.read_parquet(root / "data/prior/rows.parquet").set_index("text")
    assert rows.loc[texts[0], ["part", "rated:pride"]].tolist() == ["rated", pytest.approx(0.4)]
    assert rows.loc[texts[109], "valence"] == 0.25  # -2, on a scale from -4 to 4
    assert rows.loc[texts[103], "xed:neutral"] == 1


def test_the_style_pipeline_makes_models_and_their_measures(traces, root):
    for model, suffix in ("default", ""), ("gru", "_gru"):
        assert load(root / "data/style/emotion3" / model).labels_ == [*toy.FEELINGS]
        metrics = json.loads((root / f"metrics/style/emotion3{suffix}.json").read_text())
        assert (metrics["chance"], metrics["supervised_accuracy"]) == (0.3333, 1)
        assert ("frame_probe" in metrics) == (model == "default")
