"""The words that a rewrite may take out or put in. They are listed in opinions.yaml."""

import re
from pathlib import Path

import yaml

_LISTED = yaml.safe_load(Path(__file__).with_name("opinions.yaml").read_bytes())
_GROUPS = [
    (word, kind, direction)
    for kind, groups in _LISTED["kinds"].items()
    for direction, words in groups.items()
    for word in words.split(", ")
]

KINDS_OF: dict[str, frozenset[str]] = {}  # every listed word or phrase
for _word, _kind, _ in _GROUPS:
    KINDS_OF[_word] = KINDS_OF.get(_word, frozenset()) | {_kind}
WORDS = sorted(KINDS_OF)
INCOMING = {(word, kind) for word, kind, direction in _GROUPS if direction == "in"}
LITERAL = re.compile(rf"(?=((?<!\w)(?:{'|'.join(_LISTED['literal'])})\b))", re.IGNORECASE)
CONTEXTS = {kind: re.compile(x, re.VERBOSE) for kind, x in _LISTED["contexts"].items()}
