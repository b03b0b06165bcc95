"""dvc.yaml and params.yaml, read but not run."""

import configparser
import re

import pytest
from imports import ROOT, imported_files
from ruamel.yaml import YAML

from emodist import EDLMeta
from emodist.baselines.edl_cnn import EDLCNN
from stages.check import SCHEMA, faults


def load(name):
    return YAML(typ="safe").load(ROOT / name)


STAGES = {name: stage.get("do", stage) for name, stage in load("dvc.yaml")["stages"].items()}


@pytest.mark.parametrize("name", STAGES)
def test_a_stage_depends_on_exactly_the_source_it_imports(name):
    stage = STAGES[name]
    script = re.match(r"python -m (\S+)", stage["cmd"])[1]
    for method in load("params.yaml")["baselines"]:
        loaded = [f"emodist.baselines.{method}"] if "${item.method}" in stage["cmd"] else []
        deps = {dep.replace("${item.method}", method) for dep in stage["deps"]}
        source = {dep for dep in deps if dep.endswith(".py")}
        assert source == imported_files(script, *loaded)


@pytest.mark.parametrize("name", STAGES.keys() - {"check"})
def test_a_stage_tracks_exactly_the_sections_it_reads(name):
    read = re.findall(r'params\["(\w+)"\]', (ROOT / f"stages/{name}.py").read_text())
    assert set(read) == {param.split(".")[0] for param in STAGES[name].get("params", [])}


def test_python_has_the_pipelines_defaults():
    params = load("params.yaml")
    shared = params["cnn"] | {"widths": tuple(params["cnn"]["widths"]), "device": params["device"]}
    meta = shared | params["tensor"] | params["decompose"] | params["tasks"] | params["meta_train"]
    meta |= {f"adapt_{name}": value for name, value in params["adapt"].items()}
    assert meta.items() <= EDLMeta().get_params().items()
    assert (shared | params["edl_cnn"]).items() <= EDLCNN().get_params().items()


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
    ],
)
def test_a_fault_is_named(section, value, fault):
    assert not list(faults(load("params.yaml"), SCHEMA))
    assert next(faults(load("params.yaml") | {section: value}, SCHEMA)).startswith(fault)


def test_dvc_sends_nothing_home():
    config = configparser.ConfigParser()
    config.read(ROOT / ".dvc/config")
    assert (config["core"]["analytics"], config["core"]["check_update"]) == ("false", "false")
