"""Refuse a misspelt, missing or out-of-range setting. Every other stage waits for this one."""

import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

from emodist import baselines
from emodist.errors import InputError
from emodist.settings import RULES, SEED, Rule, list_of, number, one_of, whole
from emodist.stages.common import Params, run, writing

_CORPUS = Rule(
    "a name of small letters, digits and _, other than sources, prior or style",
    lambda x: isinstance(x, str) and re.fullmatch(r"(?!(sources|prior|style)$)[a-z][a-z0-9_]*", x),
)
_PERCENT = number("between 0 and 100", lambda x: 0 < x < 100)
_BASELINES = list_of(
    one_of(*(name for name in baselines.names() if name not in ("edl_meta", "edl_cnn"))), empty=True
)
_OWN_NEIGHBOURS = ("random", "labelled_tensor")
_SOURCES = Rule(
    "a section that gives a method's name doc2vec or a sentence encoder",
    lambda x: (
        isinstance(x, dict)
        and _BASELINES.holds(list(x))
        and all(isinstance(source, str) and source for source in x.values())
    ),
)


class ByCorpus(NamedTuple):
    """A section with a setting under each corpus's name."""

    rule: Rule


_READING: dict[str, Any] = {"text": str, "labels": list, "floor": int | float, "encoding": str}
_HOW_TO_READ = Rule(
    "a section with any of text (a column), labels (a list of columns), floor and encoding",
    lambda x: (
        isinstance(x, dict)
        and all(
            key in _READING and (v is None or isinstance(v, _READING[key])) for key, v in x.items()
        )
        and all(isinstance(label, str) for label in x.get("labels") or [])
    ),
)


def _shared(*names: str) -> dict[str, Rule]:
    return {name: RULES[name] for name in names}


SCHEMA = {
    "corpora": list_of(_CORPUS),
    "reading": ByCorpus(_HOW_TO_READ),
    "device": RULES["device"],
    "fetch": {"semeval_url": Rule("a web address", lambda x: str(x).startswith("http"))},
    "normalise": {
        "all_zero": one_of("uniform", "none"),
        "labelled_percent": ByCorpus(_PERCENT),
        "seeds": list_of(SEED),
    },
    "vectors": ByCorpus(RULES["vectors"]),
    "tensor": _shared("window"),
    "decompose": _shared("rank", "max_sweeps", "tolerance"),
    "tasks": _shared("neighbours"),
    "cnn": _shared("widths", "filters", "dropout", "kl_weight"),
    "meta_train": _shared("iterations", "tasks_per_iteration", "inner_rate", "outer_rate", "order"),
    "adapt": _shared("epochs", "batch_size"),
    "edl_cnn": _shared("epochs", "batch_size", "learning_rate"),
    "transfer": _shared("encoder"),
    "baselines": _BASELINES,
    "curve": {
        "methods": list_of(one_of(*baselines.names()), empty=True),
        "percents": ByCorpus(list_of(_PERCENT, empty=True)),
    },
    "paper": {
        "corpora": list_of(_CORPUS, empty=True),
        "baselines": _BASELINES,
        "features": _SOURCES,
        "neighbours": list_of(one_of(*baselines.names(), *_OWN_NEIGHBOURS), empty=True),
        "grid": {
            "neighbours": list_of(RULES["neighbours"]),
            "rank": list_of(RULES["rank"]),
            "folds": whole(2),
        },
    },
}


def faults(
    value: Any, schema: Rule | ByCorpus | Mapping[str, Any], path: str = ""
) -> Iterator[str]:
    if isinstance(schema, Rule):
        if not schema.holds(value):
            yield schema.complaint(path, value)
        return
    if isinstance(schema, ByCorpus):
        schema = dict.fromkeys(
            value if isinstance(value, dict) else ["a corpus's name"], schema.rule
        )
    if not isinstance(value, dict):
        yield f"{path} must be a section with {', '.join(schema)}."
        return
    prefix = f"{path}." if path else ""
    for name in value:
        if name not in schema:
            close = get_close_matches(str(name), list(schema), n=1) or list(schema)
            yield f"{prefix}{name} is not a setting. Did you mean {' or '.join(close)}?"
    for name, inner in schema.items():
        if name in value:
            yield from faults(value[name], inner, f"{prefix}{name}")
        else:
            yield f"{prefix}{name} is missing."


def clashes(params: Params) -> Iterator[str]:
    """Faults between settings that are each in order."""
    needed = {
        "normalise.labelled_percent": params["normalise"]["labelled_percent"],
        "vectors": params["vectors"],
        "curve.percents": params["curve"]["percents"],
    }
    for corpus in params["corpora"]:
        yield from (f"{path}.{corpus} is missing." for path in needed if corpus not in needed[path])
    for corpus in params["reading"].keys() - params["vectors"].keys():
        yield f"reading.{corpus} is for no corpus."
    for kind in params["paper"]["neighbours"]:
        if kind not in (*params["paper"]["features"], *_OWN_NEIGHBOURS):
            yield f"paper.neighbours has {kind}, which paper.features lacks."


def main(params: Params) -> None:
    if found := list(faults(params, SCHEMA)) or list(clashes(params)):
        raise InputError("\n  ".join(["in params.yaml:", *found]))
    # Always the same bytes: it orders the stages, and reruns none.
    with writing(Path("data/params.checked")) as partial:
        partial.write_text("ok\n")


if __name__ == "__main__":
    run(main)
