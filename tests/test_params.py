"""params.yaml, read and checked but not run."""

import configparser

import numpy as np
import pytest
from dvc.utils.serialize import parse_yaml as parse_as_dvc_does
from hypothesis import example, given, settings
from hypothesis import strategies as st
from project import ROOT
from ruamel.yaml import YAML

from emodist import EDLMeta, InputError, StyleModel, StyleVAE, baselines
from emodist.baselines.edl_cnn import EDLCNN
from emodist.settings import check_settings
from emodist.stages.check import find_clashes
from emodist.stages.params import Params, parse_yaml, read_params
from emodist.stages.style import StyleParams

PARAMS = read_params(Params, ROOT / "params.yaml")


@pytest.mark.parametrize(
    "value",
    "1e-4 1E5 +1e+4 1.e2 .5 .5e3 -.inf 1_000 010 09 0o17 0x1F 0b11 -0 1:30 no Yes on n true FALSE "
    "~ null Null 1e e5 0.1.2".split(),
)
def test_a_value_means_what_it_means_to_dvc(value):
    text = f"setting: {value}"
    assert repr(parse_yaml(text)) == repr(parse_as_dvc_does(text, "params.yaml"))


@settings(max_examples=300)
@given(st.from_regex(r"[-+]?[0-9.][0-9_]?[.eE]?[-+eE]?[0-9]{1,2}", fullmatch=True))
@example("._1")
def test_any_number_means_what_it_means_to_dvc(value):
    test_a_value_means_what_it_means_to_dvc(value)


def test_python_has_the_pipelines_defaults():
    shared = dict(PARAMS.cnn, widths=tuple(PARAMS.cnn.widths), device=PARAMS.device)
    meta = shared | dict([*PARAMS.tensor, *PARAMS.decompose, *PARAMS.tasks, *PARAMS.meta_train])
    meta |= {f"adapt_{name}": value for name, value in PARAMS.adapt}
    assert meta.items() <= EDLMeta().get_params().items()
    assert (shared | dict(PARAMS.edl_cnn)).items() <= EDLCNN().get_params().items()
    for method, source in PARAMS.paper.features.items():
        assert baselines.import_method(method).source == source
    style = read_params(StyleParams, ROOT / "stages/style/params.yaml")
    assert style.settings["default"].items() <= StyleVAE().get_params().items()
    assert (style.default | {"steps": None}).items() <= StyleModel().get_params().items()


@pytest.mark.parametrize(
    ("section", "value", "fault"),
    [
        ("tasks", {"neighbors": 20}, "tasks.neighbors is not a setting. Did you mean neighbours?"),
        ("tasks", {}, "tasks.neighbours is missing."),
        ("tasks", 20, "tasks must be a section with neighbours."),
        ("task", {}, "task is not a setting. Did you mean tasks?"),
        (
            "tensor",
            {"window": True},
            "tensor.window must be a whole number from 2 to 100, not True",
        ),
        ("tensor", {"window": "5"}, "tensor.window must be a whole number from 2 to 100, not '5'"),
        ("device", "gpu", "device must be auto, cpu, cuda or cuda:N, not 'gpu'."),
        (
            "baselines",
            ["mean", "median"],
            "baselines must be a list without repeats, each item one",
        ),
        ("baselines", ["mean", "mean"], "baselines must be a list without repeats"),
        ("corpora", [], "corpora must be a list"),
        ("corpora", ["../x"], "corpora must be a list"),
        ("corpora", ["style"], "corpora must be a list"),
        ("vectors", "glove", "vectors must be a section"),
        ("vectors", {3: "glove"}, "The name of vectors.3 must be a name"),
        (
            "reading",
            {"x": {"lables": []}},
            "reading.x.lables is not a setting. Did you mean labels?",
        ),
        ("reading", {"x": 1}, "reading.x must be a section with text, where, sheet,"),
        ("reading", {"x": {1: 1}}, "reading.x.1 is not a setting."),
    ],
)
def test_a_fault_is_named(tmp_path, section, value, fault):
    YAML().dump(PARAMS.model_dump() | {section: value}, tmp_path / "params.yaml")
    with pytest.raises(InputError) as error:
        read_params(Params, tmp_path / "params.yaml")
    assert str(error.value).splitlines()[1].strip().startswith(fault)


@pytest.mark.parametrize(("text", "fault"), [("", "must be a section"), ("a: [", "is not YAML")])
def test_a_file_without_settings_is_named(tmp_path, text, fault):
    (tmp_path / "params.yaml").write_text(text)
    with pytest.raises(InputError, match=fault):
        read_params(Params, tmp_path / "params.yaml")


def test_neighbours_without_features_are_refused():
    assert not list(find_clashes(PARAMS))
    params = PARAMS.model_copy(deep=True)
    del params.paper.features["doc2vec"]
    assert [*find_clashes(params)] == ["paper.neighbours has doc2vec, which paper.features lacks."]


def test_numpys_numbers_are_settings_and_nan_is_none(tmp_path):
    widths = tuple(np.arange(1, 4))
    check_settings(EDLMeta(tmp_path, rank=np.int64(3), dropout=np.float32(0), widths=widths))
    for name in "dropout", "tolerance", "inner_rate":
        with pytest.raises(InputError, match=f"^{name} must be a number"):
            check_settings(EDLMeta(**{name: np.nan}))


def test_dvc_sends_nothing_home():
    config = configparser.ConfigParser()
    config.read(ROOT / ".dvc/config")
    assert (config["core"]["analytics"], config["core"]["check_update"]) == ("false", "false")
