"""The values that the style models' own settings may take."""

import math
import os
from collections.abc import Mapping

from emodist.errors import InputError
from emodist.settings import Rule, check_settings, number, one_of, whole


def _optional(rule: Rule) -> Rule:
    return Rule(f"None or {rule.wanted}", lambda x: x is None or rule.holds(x))


_PATH = Rule("a name or a path", lambda x: isinstance(x, str | os.PathLike) and x)
_FLAG = Rule("true or false", lambda x: isinstance(x, bool))
_WEIGHT = number("from 0 up", lambda x: 0 <= x < math.inf)

RULES = {
    "steps": _optional(whole(1)),
    "checkpoint": _optional(_PATH),
    "writer": _PATH,
    "proofreader": _optional(_PATH),
    "strength": _WEIGHT,
    "hidden": whole(1, 4096),
    "encoder_layers": whole(1, 16),
    "decoder_layers": whole(1, 16),
    "vocabulary": whole(1),
    "keep_stop_words": _FLAG,
    "style_per_label": _FLAG,
    "adversary": one_of("subtract", "entropy", "kernel"),
    "adversary_weight": _WEIGHT,
    "erase": _FLAG,
    "kl_schedule": one_of("linear", "constant", "cyclic"),
}


def check_style_settings(settings: Mapping[str, object]) -> None:
    check_settings(settings)
    for name, value in settings.items():
        if name in RULES and not RULES[name].holds(value):
            raise InputError(RULES[name].complaint(name, value))
