"""The style models work on sentences and short posts."""

import re
from collections.abc import Iterable

from emodist.errors import InputError

MAX_CHARACTERS = 1000
_SURROGATE = re.compile(r"[\ud800-\udfff]")


def require_sentences(texts: Iterable[str]) -> None:
    for text in texts:
        if len(text) > MAX_CHARACTERS:
            raise InputError(
                f"The text that starts {text[:40]!r} has {len(text):,} characters; "
                f"the limit is {MAX_CHARACTERS:,}. Split it into sentences."
            )
        if _SURROGATE.search(text):
            raise InputError(f"The text that starts {text[:40]!r} has half of a character in it.")
