"""A pipeline's `params.yaml`, read as DVC reads it and checked, and a stage run with it.

The models only refuse values. They must supply none, as by a default or a method: a stage depends
on the values in the file and on its own code, and not on this module.
"""

import re
import sys
from collections.abc import Callable
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, ClassVar, get_args

import yaml
from annotated_types import Interval, MinLen, Predicate
from pydantic import BaseModel, ConfigDict, ValidationError

from emodist import settings
from emodist.baselines import list_methods
from emodist.errors import InputError
from emodist.settings import Expect, describe_fault, matching, one_of, whole_number

RESERVED_NAMES = ("sources", "prior", "style")  # folders under data/ that are no corpus's
OWN_NEIGHBOURS = ("random", "labelled_tensor")  # the kinds that need no `paper.features`


def _distinct(item: Any, *, empty: bool = False) -> Expect:
    """For a list of `item`, which is a type with an `Expect`."""
    description = f"a list without repeats, each item {item.__metadata__[0].description}"
    return Expect(description, Predicate(lambda x: len(set(x)) == len(x)), MinLen(int(not empty)))


CorpusName = Annotated[
    str,
    matching(
        rf"(?!({'|'.join(RESERVED_NAMES)})$)[a-z][a-z0-9_]*",
        f"a name of small letters, digits and _, other than {', '.join(RESERVED_NAMES)}",
    ),
]
Text = Annotated[str, Expect("a name", MinLen(1))]
Cell = str | int | float | bool
Address = Annotated[str, matching(r"http.*", "a web address")]
Percent = Annotated[float, Expect("a number between 0 and 100", Interval(gt=0, lt=100))]
Method = Annotated[str, one_of(*list_methods())]
Baseline = Annotated[str, one_of(*(x for x in list_methods() if x not in ("edl_meta", "edl_cnn")))]
Baselines = Annotated[list[Baseline], _distinct(Baseline, empty=True)]
NeighbourKind = Annotated[str, one_of(*list_methods(), *OWN_NEIGHBOURS)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)


class Reading(Section):
    """Each may be left out, as on the command line."""

    text: Annotated[str | None, Expect("a column's name")] = None
    where: Annotated[
        settings.Condition | list[settings.Condition] | dict[str, Cell] | None,
        Expect("COLUMN=VALUE or COLUMN!=VALUE, or a list of them"),
    ] = None
    sheet: Annotated[str | int | None, Expect("a sheet's name or number")] = None
    header: settings.HeaderRow | None = None
    separator: settings.Separator | None = None
    quotes: settings.Quotes | None = None
    encoding: Annotated[str | None, Expect("a name such as cp1252")] = None
    labels: Annotated[list[str] | None, Expect("a list of columns' names")] = None
    shape: settings.Shape | None = None
    rater: Annotated[str | None, Expect("a column's name, or none")] = None
    floor: Annotated[settings.Finite | None, Expect("a number")] = None
    ceiling: Annotated[settings.Finite | None, Expect("a number")] = None
    missing: Annotated[Cell | list[Cell] | None, Expect("a list of codes")] = None
    scale: Annotated[list[str] | None, Expect("a list of answers")] = None
    decimal: settings.DecimalMark | None = None


class Fetch(Section):
    semeval_url: Address


class Normalise(Section):
    all_zero: Annotated[str, one_of("uniform", "none")]
    labelled_percent: dict[Text, Percent]
    seeds: Annotated[list[settings.Seed], _distinct(settings.Seed)]


class TensorSection(Section):
    window: settings.Window


class Decompose(Section):
    rank: settings.Rank
    max_sweeps: settings.PositiveCount
    tolerance: settings.Share


class TasksSection(Section):
    neighbours: settings.Neighbours


class CNNSection(Section):
    widths: settings.Widths
    filters: settings.FilterCount
    dropout: settings.Dropout
    kl_weight: settings.Share


class MetaTrain(Section):
    iterations: settings.Count
    tasks_per_iteration: settings.TaskCount
    inner_rate: settings.LearningRate
    outer_rate: settings.LearningRate
    order: settings.Order


class Adapt(Section):
    epochs: settings.Count
    batch_size: settings.PositiveCount


class EDLCNNSection(Section):
    epochs: settings.Count
    batch_size: settings.PositiveCount
    learning_rate: settings.LearningRate


class Transfer(Section):
    encoder: settings.EncoderName


class Curve(Section):
    methods: Annotated[list[Method], _distinct(Method, empty=True)]
    percents: dict[Text, Annotated[list[Percent], _distinct(Percent, empty=True)]]


class Grid(Section):
    neighbours: Annotated[list[settings.Neighbours], _distinct(settings.Neighbours)]
    rank: Annotated[list[settings.Rank], _distinct(settings.Rank)]
    folds: Annotated[int, whole_number(2)]


class Paper(Section):
    corpora: Annotated[list[CorpusName], _distinct(CorpusName, empty=True)]
    baselines: Baselines
    features: dict[Baseline, Text]
    neighbours: Annotated[list[NeighbourKind], _distinct(NeighbourKind, empty=True)]
    grid: Grid


class Params(Section):
    """Of the main pipeline and the paper's. docs/reference/settings.md says what each means."""

    corpora: Annotated[list[CorpusName], _distinct(CorpusName)]
    reading: dict[Text, Reading]
    device: settings.Device
    fetch: Fetch
    normalise: Normalise
    vectors: dict[Text, Text]
    tensor: TensorSection
    decompose: Decompose
    tasks: TasksSection
    cnn: CNNSection
    meta_train: MetaTrain
    adapt: Adapt
    edl_cnn: EDLCNNSection
    transfer: Transfer
    baselines: Baselines
    curve: Curve
    paper: Paper


class _Yaml12Loader(yaml.SafeLoader):
    """DVC reads YAML 1.2, and PyYAML 1.1, in which 1e-4 is text, `no` is false and 010 is 8."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]


for _tag, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(\d[\d_]*|0b[01_]+|0o[0-7_]+|0x[\da-fA-F_]+)",
    "float": r"[-+]?(\d[\d_]*(\.[\d_]*)?([eE][-+]?\d+)?|\.[\d_]+([eE][-+]\d+)?|\.(inf|Inf|INF))"
    r"|\.(nan|NaN|NAN)",
    "merge": "<<",
}.items():
    _Yaml12Loader.add_implicit_resolver(
        f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})$", re.ASCII), None
    )


def _construct_int(_: object, node: Any) -> int:
    digits = node.value.replace("_", "")
    return int(digits, 10 if digits.lstrip("+-").isdecimal() else 0)


_Yaml12Loader.add_constructor("tag:yaml.org,2002:int", _construct_int)


def parse_yaml(text: str | bytes) -> Any:
    return yaml.load(text, _Yaml12Loader)


def read_params[Schema: Section](schema: type[Schema], path: str = "params.yaml") -> Schema:
    try:
        return schema.model_validate(parse_yaml(Path(path).read_bytes()))
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not YAML: {error}") from error
    except ValidationError as error:
        # A misspelt name comes first: it explains why another is missing.
        faults = sorted(error.errors(), key=lambda x: x["type"] != "extra_forbidden")
        raise list_faults(path, [_describe(schema, fault) for fault in faults]) from None


def list_faults(path: str, faults: list[str]) -> InputError:
    return InputError("\n  ".join([f"in {path}:", *faults]))


def _describe(schema: type[Section], fault: Any) -> str:
    place = [part for part in fault["loc"] if part != "[key]"]
    name = ".".join(map(str, place)) or "The file"
    match fault["type"]:
        case "missing":
            return f"{name} is missing."
        case "extra_forbidden" | "invalid_key":
            known = _list_settings(schema, place[:-1])
            close = get_close_matches(str(place[-1]), known, n=1) or known
            return f"{name} is not a setting. Did you mean {' or '.join(close)}?"
        case "model_type":
            return f"{name} must be a section with {', '.join(_list_settings(schema, place))}."
        case "dict_type":
            return f"{name} must be a section, with a setting under each name."
    subject = f"The name of {name}" if "[key]" in fault["loc"] else name
    return describe_fault(subject, fault["msg"], fault["input"])


def _list_settings(section: Any, place: list[Any]) -> list[str]:
    for part in place:
        by_name = get_args(section)  # as in `dict[str, Reading]`
        section = by_name[1] if by_name else section.model_fields[part].annotation
    return list(section.model_fields)


def run_stage(
    *stages: Callable[..., None], schema: type[Section] = Params, path: str = "params.yaml"
) -> None:
    """Call a stage with the settings and the command line's arguments.

    Of several stages, the first argument names one. `sources` finds the stages by this call.
    """
    arguments = sys.argv[1:]
    stage = {x.__name__: x for x in stages}[arguments.pop(0)] if len(stages) > 1 else stages[0]
    try:
        stage(read_params(schema, path), *arguments)
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit("interrupted")
