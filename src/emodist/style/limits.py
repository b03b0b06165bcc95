"""The style models work on sentences and short posts."""

from collections.abc import Iterable

from emodist.errors import InputError

MAX_CHARACTERS = 1000


def require_sentences(texts: Iterable[str]) -> None:
    if len(longest := max(texts, key=len, default="")) > MAX_CHARACTERS:
        raise InputError(
            f"The text that starts {longest[:40]!r} has {len(longest):,} characters; "
            f"the limit is {MAX_CHARACTERS:,}. Split it into sentences."
        )
