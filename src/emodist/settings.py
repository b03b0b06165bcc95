"""The values that each setting may take, in Python, on the command line and in `params.yaml`.

A setting's range is part of its type. An estimator's constructor is annotated with these types,
and so are the models of `params.yaml`.
"""

import math
import os
import re
from collections.abc import Sequence
from functools import cache
from inspect import signature
from typing import Annotated, Any, Literal

from annotated_types import Ge, Interval, MinLen, Predicate

from emodist.errors import InputError

DEFAULT_ENCODER = "small"


class Expect:
    """Pydantic constraints, and the words that stand for all of them in a message."""

    def __init__(self, description: str, *constraints: object) -> None:
        self.description, self.constraints = description, constraints

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic_core import core_schema

        kind: Any = Annotated[source, *self.constraints] if self.constraints else source
        schema = handler.generate_schema(kind)
        return core_schema.custom_error_schema(
            schema, "setting", custom_error_message=self.description
        )


def whole_number(low: int, high: int | None = None) -> Expect:
    span = f"of at least {low}" if high is None else f"from {low} to {high}"
    return Expect(f"a whole number {span}", Interval(ge=low, le=high))


def one_of(*names: str) -> Expect:
    return Expect(f"one of {', '.join(names)}", Predicate(names.__contains__))


def matching(pattern: str, description: str) -> Expect:
    fullmatch: Any = re.compile(pattern).fullmatch
    return Expect(description, Predicate(fullmatch))


NameOrPath = Annotated[str, MinLen(1)] | os.PathLike[str]
_SEEDS = whole_number(0, 2**32 - 1)

Flag = Annotated[bool, Expect("true or false")]
Count = Annotated[int, whole_number(0)]
PositiveCount = Annotated[int, whole_number(1)]
Finite = Annotated[float, Expect("a finite number", Interval(gt=-math.inf, lt=math.inf))]
ScaleEnd = Annotated[
    float | None, Expect("None or a finite number", Interval(gt=-math.inf, lt=math.inf))
]
Share = Annotated[float, Expect("a number from 0 to 1", Interval(ge=0, le=1))]
Weight = Annotated[float, Expect("a number from 0 up", Interval(ge=0, lt=math.inf))]
LearningRate = Annotated[float, Expect("a number above 0", Interval(gt=0, lt=math.inf))]
Dropout = Annotated[float, Expect("a number from 0 to below 1", Interval(ge=0, lt=1))]
Seed = Annotated[int, _SEEDS]
RandomState = Annotated[int | None, Expect(f"None or {_SEEDS.description}", *_SEEDS.constraints)]
Device = Annotated[str, matching(r"auto|cpu|cuda(:\d+)?", "auto, cpu, cuda or cuda:N")]
EncoderName = Annotated[
    NameOrPath,
    Expect("small, large, multilingual, fast, or a sentence encoder's hub name or folder"),
]
Location = Annotated[NameOrPath, Expect("a name or a path")]
OptionalLocation = Annotated[NameOrPath | None, Expect("None or a name or a path")]
Steps = Annotated[int | None, Expect("None or a whole number of at least 1", Ge(1))]

# A file's layout.
SHAPES = ("scores", "raters", "names", "long", "votes")
Shape = Annotated[str, one_of(*SHAPES)]
Separator = Annotated[str, matching(r"[,;|]|tab|none", "a comma, a semicolon, a bar, tab or none")]
Quotes = Annotated[str, one_of("double", "none")]
DecimalMark = Annotated[str, one_of("point", "comma")]
HeaderRow = Annotated[
    Annotated[int, Ge(1)] | Literal["none"], Expect("a row's number from 1, or none")
]
Condition = Annotated[str, matching(r"(?s).+=.*", "COLUMN=VALUE or COLUMN!=VALUE")]

# EDL-Meta's own.
Window = Annotated[int, whole_number(2, 100)]
Rank = Annotated[int, whole_number(1, 100)]
Neighbours = Annotated[int, whole_number(2, 1000)]
Widths = Annotated[
    Sequence[Annotated[int, Interval(ge=1, le=20)]],
    Expect("a list, each item a whole number from 1 to 20", MinLen(1)),
]
FilterCount = Annotated[int, whole_number(1, 1000)]
TaskCount = Annotated[int, whole_number(1, 100)]
Order = Annotated[int, whole_number(1, 2)]


def check_settings(estimator: Any) -> None:
    """Check each of the constructor's parameters whose type has an `Expect`."""
    for name, parameter in signature(type(estimator)).parameters.items():
        if any(isinstance(x, Expect) for x in getattr(parameter.annotation, "__metadata__", ())):
            check_setting(name, getattr(estimator, name), parameter.annotation)


def check_setting(name: str, value: object, kind: Any) -> None:
    from pydantic import ValidationError  # not at the top, so that `--help` stays instant

    try:
        _make_validator(kind).validate_python(_to_builtin(value), strict=True)
    except ValidationError as error:
        raise InputError(describe_fault(name, error.errors()[0]["msg"], value)) from None


def describe_fault(name: str, expected: str, value: object) -> str:
    return f"{name} must be {expected}, not {value!r}."


@cache
def _make_validator(kind: Any) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(kind, config={"arbitrary_types_allowed": True})


def _to_builtin(value: Any) -> Any:
    """A search over `np.arange` gives NumPy's numbers, which strict validation would refuse."""
    if isinstance(value, list | tuple):
        return [_to_builtin(item) for item in value]
    return value.item() if getattr(value, "shape", None) == () else value
