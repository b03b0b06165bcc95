"""The values that each setting may take, in `params.yaml` and in Python alike."""

import math
import os
import re
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple

from emodist.errors import InputError


class Rule(NamedTuple):
    wanted: str
    holds: Callable[[Any], object]

    def complaint(self, name: str, value: object) -> str:
        return f"{name} must be {self.wanted}, not {value!r}."


def whole(low: int, high: float = math.inf) -> Rule:
    span = f"of at least {low}" if high == math.inf else f"from {low} to {high}"
    return Rule(
        f"a whole number {span}",
        lambda x: isinstance(x, Integral) and not isinstance(x, bool) and low <= int(x) <= high,
    )


def number(span: str, holds: Callable[[float], bool]) -> Rule:
    return Rule(
        f"a number {span}",
        lambda x: isinstance(x, Real) and not isinstance(x, bool) and holds(float(x)),
    )


def one_of(*names: str) -> Rule:
    return Rule(f"one of {', '.join(names)}", lambda x: isinstance(x, str) and x in names)


def list_of(item: Rule, *, distinct: bool = True, empty: bool = False) -> Rule:
    return Rule(
        f"a list{' without repeats' if distinct else ''}, each item {item.wanted}",
        lambda x: (
            isinstance(x, list | tuple)
            and (empty or x)
            and all(map(item.holds, x))
            and (not distinct or len(set(x)) == len(x))
        ),
    )


SEED = whole(0, 2**32 - 1)
_RATE = number("above 0", lambda x: 0 < x < math.inf)

RULES = {
    "vectors": Rule(
        "a file, a sentence encoder or a name in gensim's downloader",
        lambda x: (isinstance(x, str | os.PathLike) and x) or hasattr(x, "lookup"),
    ),
    "encoder": Rule(
        "small, large, multilingual, fast, or a sentence encoder's hub name or folder",
        lambda x: isinstance(x, str | os.PathLike) and x,
    ),
    "features": Rule(
        "None or a function from texts to vectors", lambda x: x is None or callable(x)
    ),
    "window": whole(2, 100),
    "rank": whole(1, 100),
    "max_sweeps": whole(1),
    "tolerance": number("from 0 to 1", lambda x: 0 <= x <= 1),
    "neighbours": whole(2, 1000),
    "widths": list_of(whole(1, 20), distinct=False),
    "filters": whole(1, 1000),
    "dropout": number("from 0 to below 1", lambda x: 0 <= x < 1),
    "kl_weight": number("from 0 to 1", lambda x: 0 <= x <= 1),
    "iterations": whole(0),
    "tasks_per_iteration": whole(1, 100),
    "inner_rate": _RATE,
    "outer_rate": _RATE,
    "order": whole(1, 2),
    "adapt_epochs": whole(0),
    "adapt_batch_size": whole(1),
    "epochs": whole(0),
    "batch_size": whole(1),
    "learning_rate": _RATE,
    "device": Rule(
        "auto, cpu, cuda or cuda:N",
        lambda x: isinstance(x, str) and re.fullmatch(r"auto|cpu|cuda(:\d+)?", x),
    ),
    "random_state": Rule(f"None or {SEED.wanted}", lambda x: x is None or SEED.holds(x)),
}


def check_settings(settings: Mapping[str, object]) -> None:
    """Refuse a value that breaks the rule of its name. A name without a rule may have any."""
    for name, value in settings.items():
        if name in RULES and not RULES[name].holds(value):
            raise InputError(RULES[name].complaint(name, value))
