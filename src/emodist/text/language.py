"""Which texts are plainly not English."""

import re
import warnings
from collections.abc import Iterable

import pycld2

from emodist.errors import InputError

# CLD2 often takes a few English words for a rare language, so in Latin script only these count.
_COMMON_LANGUAGES = set(
    "af ca cs da de es et fi fr hr hu id it lt lv ms nl no pl pt ro sk sl sq sv sw tl tr vi".split()
)
_ENGLISH_STOP_WORDS = set(
    "the and to you it that this with for are what have not my he she they be".split()
)
# A short text counts as foreign only if it also has an accent or one of these.
_FOREIGN_STOP_WORDS = set(
    "de del el la las los que una muy es estoy por con le les des est je suis une pas ich und der "
    "das ist nicht ein sehr il che di sono molto non muito estou uma het een ik niet".split()
)
_WORD = re.compile(r"(?<![@#/.\w])[^\W\d_]+")  # not in a handle, a tag or an address
_ADVICE = 'Use --encoder multilingual (in Python, encoder="multilingual").'


def is_foreign(text: str) -> bool:
    """It errs toward English: a name or two foreign words are not enough."""
    words = _WORD.findall(text)
    letters = "".join(words)
    if not letters.isascii():
        # Past Latin's blocks, and short of the symbols and styled letters that decorate English.
        other = sum("\u0370" <= x < "\u1d00" or "\u3040" <= x < "\ud7b0" for x in letters)
        if other > max(1, len(letters) / 2):
            return True
    plain = " ".join(words).lower()
    if len(words) < 3 or len(_ENGLISH_STOP_WORDS.intersection(plain.split())) > len(words) // 20:
        return False
    # English has its share of accents, in names and in words like café.
    accented = any(word.islower() and not word.replace("é", "").isascii() for word in words)
    if len(words) < 10 and not accented and _FOREIGN_STOP_WORDS.isdisjoint(plain.split()):
        return False
    reliable, _, (best, *_) = pycld2.detect(plain, isPlainText=True, bestEffort=True)
    return bool(reliable and best[1] in _COMMON_LANGUAGES and best[2] > 80)


class ForeignTextCounter:
    """A tally of the texts that an English encoder skips, and what to tell the user of them."""

    def __init__(self) -> None:
        self._written, self._foreign, self._example = 0, 0, ""

    def count(self, texts: list[str], readable: Iterable[bool]) -> None:
        written = [(x, known) for x, known in zip(texts, readable, strict=True) if x.strip()]
        foreign = [text for text, known in written if not known]
        self._written += len(written)
        self._foreign += len(foreign)
        self._example = self._example or "".join(foreign[:1])[:60]

    def refuse_if_most(self, what: str = "texts") -> None:
        if 2 * self._foreign > self._written:
            raise InputError(f"{self._summarise(what)} {_ADVICE}")

    def warn(self) -> None:
        if self._foreign:
            warnings.warn(f"{self._summarise('texts')} They are skipped. {_ADVICE}", stacklevel=3)

    def _summarise(self, what: str) -> str:
        share = f"{self._foreign:,} of {self._written:,}"
        return f"{share} {what} are not in English, such as {self._example!r}."
