"""dvc.yaml and params.yaml, read but not run."""

import configparser
import re

import pytest
from imports import PIPELINES, ROOT, sources_of
from ruamel.yaml import YAML

from emodist import EDLMeta, baselines
from emodist.baselines.edl_cnn import EDLCNN
from emodist.stages.check import SCHEMA, clashes, faults


def load(name):
    return YAML(typ="safe").load(ROOT / name)


STAGES = {
    f"{file}:{name}": stage.get("do", stage)
    for file in PIPELINES
    for name, stage in load(file)["stages"].items()
}


@pytest.mark.parametrize("name", STAGES)
def test_a_stage_depends_on_exactly_the_source_it_imports(name):
    listed = [dep for dep in STAGES[name]["deps"] if dep.endswith(".py")]
    assert listed == sources_of(STAGES[name]["cmd"]), "run `make deps`"


@pytest.mark.parametrize("name", sorted(STAGES.keys() - {"dvc.yaml:check"}))
def test_a_stage_tracks_exactly_the_sections_it_reads(name):
    scripts = [file for file in sources_of(STAGES[name]["cmd"]) if "stages/" in file]
    tracked = STAGES[name].get("params", [])
    if tracked and isinstance(tracked[0], dict):  # in a file of their own
        (tracked,) = tracked[0].values()
    read = re.findall(r'params\["(\w+)"\]', "".join((ROOT / file).read_text() for file in scripts))
    assert set(read) == {param.split(".")[0] for param in tracked}


def test_python_has_the_pipelines_defaults():
    params = load("params.yaml")
    shared = params["cnn"] | {"widths": tuple(params["cnn"]["widths"]), "device": params["device"]}
    meta = shared | params["tensor"] | params["decompose"] | params["tasks"] | params["meta_train"]
    meta |= {f"adapt_{name}": value for name, value in params["adapt"].items()}
    assert meta.items() <= EDLMeta().get_params().items()
    assert (shared | params["edl_cnn"]).items() <= EDLCNN().get_params().items()
    for method, source in params["paper"]["features"].items():
        assert baselines.find(method).source == source


@pytest.mark.parametrize(
    ("section", "value", "fault"),
    [
        ("tasks", {"neighbors": 20}, "tasks.neighbors is not a setting. Did you mean neighbours?"),
        ("tasks", {}, "tasks.neighbours is missing."),
        ("tasks", 20, "tasks must be a section with neighbours."),
        ("task", {}, "task is not a setting. Did you mean tasks?"),
        ("tensor", {"window": True}, "tensor.window must be a whole number from 2 to 100"),
        ("baselines", ["mean", "median"], "baselines must be a list without repeats"),
        ("corpora", [], "corpora must be a list"),
        ("corpora", ["../x"], "corpora must be a list"),
        ("reading", {"x": {"lables": []}}, "reading.x must be a section with any of"),
    ],
)
def test_a_fault_is_named(section, value, fault):
    assert not list(faults(load("params.yaml"), SCHEMA))
    assert next(faults(load("params.yaml") | {section: value}, SCHEMA)).startswith(fault)


def test_neighbours_without_features_are_refused():
    params = load("params.yaml")
    assert not list(clashes(params))
    del params["paper"]["features"]["doc2vec"]
    assert list(clashes(params)) == ["paper.neighbours has doc2vec, which paper.features lacks."]


def test_dvc_sends_nothing_home():
    config = configparser.ConfigParser()
    config.read(ROOT / ".dvc/config")
    assert (config["core"]["analytics"], config["core"]["check_update"]) == ("false", "false")
