"""The language of a text, by py3langid (Lui & Baldwin 2012), and a tally of the unreadable."""

import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from emodist.errors import InputError

if TYPE_CHECKING:
    from emodist.text.detector import Detector

# Those that the multilingual encoder was trained on.
COMMON_LANGUAGES = frozenset(
    "ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr "
    "ms my nb nl pl pt ro ru sk sl sq sr sv th tr uk ur vi zh".split()
)
# Prior log odds against a rare language, chosen on development files. The detector is naive Bayes,
# which overstates its evidence, and would take a name for Finnish or Spanish for Aragonese.
_LOG_ODDS = dict.fromkeys(COMMON_LANGUAGES, 10) | {"en": 32, "es": 20}
_READ_CHARACTERS = 200  # more would cost time, and add next to nothing
_NOT_WORDS = re.compile(
    r"[@#&]\w+|(?:http|www\.|pic\.)[!-~]+|[\u2190-\u2bff\ufe0f\U0001f000-\U0001faff]+", re.ASCII
)
_LETTER = re.compile(r"[^\W\d_]")
_MANY = 2000  # texts, which are worth the import that reading them together needs


def detect_languages(texts: Iterable[str]) -> np.ndarray:
    """ISO 639-1 codes, and "" for a text without words. One too short to tell counts as English."""
    words = [*map(_keep_words, texts)]
    if len(words) < _MANY:
        return np.array([x and _classify(x) for x in words], "U2")
    return np.where([*map(bool, words)], _load_detector().classify_many(words), "")


def _keep_words(text: str) -> str:
    """In lower case, as capitals mostly mark names."""
    text = unicodedata.normalize("NFKC", text[: 5 * _READ_CHARACTERS])
    # `in` is many times as fast as a search for the pattern.
    has_mark = "@" in text or "#" in text or "&" in text or not text.isascii()
    if has_mark or "http" in text or "www." in text or "pic." in text:
        text = _NOT_WORDS.sub("", text)
    text = text.strip()[:_READ_CHARACTERS]
    return text.lower() if text[:1].isalpha() or _LETTER.search(text) else ""


@lru_cache(1 << 13)  # a sample is checked before it is scored, and each fold checks its rows
def _classify(words: str) -> str:
    return _load_detector().classify(words)


@cache
def _load_detector() -> "Detector":
    from emodist.text.detector import Detector  # the numerical core imports without its libraries

    return Detector(_LOG_ODDS, default="en")


class ForeignTextCounter:
    """A tally of the texts that are not in an encoder's languages, and what to say of them."""

    def __init__(self) -> None:
        self._written, self._languages, self._example = 0, Counter[str](), ""

    def count(self, texts: Sequence[str], readable: np.ndarray) -> None:
        skipped = [texts[row] for row in np.flatnonzero(~readable).tolist() if texts[row].strip()]
        self._written += int(readable.sum()) + len(skipped)
        self._languages.update(detect_languages(skipped).tolist())
        self._example = self._example or "".join(skipped[:1])[:60]

    def refuse_if_most(self, what: str = "texts") -> None:
        if 2 * self._languages.total() > self._written:
            raise InputError(f"{self._summarise(what)} {self._advise()}")

    def warn(self) -> None:
        if self._languages:
            message = f"{self._summarise('texts')} They are skipped. {self._advise()}"
            warnings.warn(message, stacklevel=3)

    def _summarise(self, what: str) -> str:
        return (
            f"{self._languages.total():,} of {self._written:,} {what} are in a language that the "
            f"encoder does not read ({list_commonest(self._languages)}), such as {self._example!r}."
        )

    def _advise(self) -> str:
        if self._languages.most_common(1)[0][0] in COMMON_LANGUAGES:
            return 'Use --encoder multilingual (in Python, encoder="multilingual").'
        return "Translate them, or fit a model on ratings with an --encoder that reads them."


def list_commonest(languages: Counter[str]) -> str:
    return ", ".join(code for code, _ in languages.most_common(3)) + ", ..." * (len(languages) > 3)
