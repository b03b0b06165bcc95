"""A sentence's words with their places, so that a rewrite leaves all else as it was typed."""

import re
from collections.abc import Iterable

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from emodist.errors import InputError

MAX_CHARACTERS = 1000
_WORD = re.compile(
    r"""
      (?:https?://|www\.)\S+
    | [@#]?\w[\w\u0300-\u036f]*(?:(?:[-'\u2019@/]|\.(?=[a-z\d]{2})|(?<=\d)[.,:](?=\d))\w+)*
    | (?<=\s)'(?:s|m|d|ll|re|ve)\b      # a clitic that a tokeniser has set apart
    | (\S)\1*
    """,
    re.VERBOSE,
)
_PLAIN = re.compile(r"'?[^\W\d_]+(?:[-'][^\W\d_]+)*")
_HAS_LETTER = re.compile(r"\w")

Span = tuple[int, int]


def find_word_spans(text: str) -> list[Span]:
    return [match.span() for match in _WORD.finditer(text)]


def find_words(text: str) -> list[str]:
    """Punctuation counts as words."""
    return [match[0] for match in _WORD.finditer(text)]


def fold_case(word: str) -> str:
    return word.lower().replace("\u2019", "'")


def find_bare_words(text: str) -> list[str]:
    """In lower case, without punctuation."""
    return [word for word in find_words(fold_case(text)) if _HAS_LETTER.search(word)]


def is_plain(word: str) -> bool:
    """Not punctuation, a number, a handle, a tag or an address."""
    return bool(_PLAIN.fullmatch(fold_case(word)))


def is_punctuation(word: str) -> bool:
    return not _HAS_LETTER.search(word)


def is_spaced(text: str) -> bool:
    """Whether a tokeniser has set its punctuation apart, as in "good food , too ."."""
    return bool(re.search(r" [.,!?](?: |$)", text)) and not re.search(r"\w[.,!?](?: |$)", text)


def is_stop_word(word: str) -> bool:
    return word in ENGLISH_STOP_WORDS or "'" in word or word in ("did", "does", "just", "really")


def is_title(words: list[str]) -> bool:
    """Whether They Are Written Like a Headline, where a capital marks no name."""
    long = [word for word in words if len(word) > 3 and word.isalpha()]
    return len(long) > 3 and all(word[0].isupper() for word in long)


def mark_names(words: list[str]) -> list[bool]:
    """Which words have a capital that neither a sentence's start nor shouting explains."""
    if is_title(words):
        return [False] * len(words)
    is_name, starts = [], True
    for word in words:
        capital = word[0].isupper() and not word.isupper() and fold_case(word)[:2] != "i'"
        is_name.append(capital and not starts)
        starts = word[-1] in '.!?:"\u201c' or (starts and not is_plain(word))
    # "Happy Valley" starts a sentence with a name.
    return [
        name or (following and word.istitle() and not is_stop_word(fold_case(word)))
        for word, name, following in zip(words, is_name, [*is_name[1:], False], strict=False)
    ]


def require_sentences(texts: Iterable[str]) -> None:
    """The style models work on sentences and short posts."""
    for text in texts:
        if len(text) > MAX_CHARACTERS:
            raise InputError(
                f"The text that starts {text[:40]!r} has {len(text):,} characters; "
                f"the limit is {MAX_CHARACTERS:,}. Split it into sentences."
            )
