"""Words with their places in a text, so that a rewrite leaves all else as it was typed."""

import re

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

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


def spans_of(text: str) -> list[Span]:
    return [match.span() for match in _WORD.finditer(text)]


def words_of(text: str) -> list[str]:
    """Punctuation counts as words."""
    return [match[0] for match in _WORD.finditer(text)]


def folded(word: str) -> str:
    return word.lower().replace("\u2019", "'")


def bare_words(text: str) -> list[str]:
    """In lower case, without punctuation."""
    return [word for word in words_of(folded(text)) if _HAS_LETTER.search(word)]


def is_plain(word: str) -> bool:
    """Not punctuation, a number, a handle, a tag or an address."""
    return bool(_PLAIN.fullmatch(folded(word)))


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


def names_in(words: list[str]) -> list[bool]:
    """Which words have a capital that neither a sentence's start nor shouting explains."""
    if is_title(words):
        return [False] * len(words)
    found, starts = [], True
    for word in words:
        capital = word[0].isupper() and not word.isupper() and folded(word)[:2] != "i'"
        found.append(capital and not starts)
        starts = word[-1] in '.!?:"\u201c' or (starts and not is_plain(word))
    # "Happy Valley" starts a sentence with a name.
    return [
        name or (following and word.istitle() and not is_stop_word(folded(word)))
        for word, name, following in zip(words, found, [*found[1:], False], strict=False)
    ]
