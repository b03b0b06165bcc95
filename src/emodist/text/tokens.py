"""Texts as lower-cased, Treebank-style tokens."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

import numpy as np

from emodist.errors import InputError

MAX_TOKENS = 512

# `\w` leaves out combining marks, which are the vowels of many scripts.
_MARKS = "".join(c for c in map(chr, range(0x300, 0x2000)) if unicodedata.category(c)[0] == "M")
_LETTER = rf"[\w{_MARKS}]"
_CLITIC = r"(?:n't|'(?:s|m|d|ll|re|ve))\b"
_TOKEN = re.compile(
    rf"""
      \bcan(?=not\b)
    | [a-z]+(?!\S)                                            # the common case, quickly
    | {_CLITIC}
    | (?:[a-z]\.){{2,}}(?!\w)                                 # u.s.
    | (?:mr|mrs|ms|dr|st|vs)\.
    | {_LETTER}(?:(?!{_CLITIC})(?:{_LETTER}
                                 | [-']{_LETTER}              # hip-hop, o'clock
                                 | (?<=\d)[.,:]\d             # 3.5, 1,000, 9:30
                                 | \.(?:com|org|net)\b))*
    | \.\.\. | -- | \S
    """,
    re.VERBOSE,
)


def split_words(text: str) -> list[str]:
    """Split off punctuation and clitics: "Don't go." gives do, n't, go and a full stop."""
    plain = unicodedata.normalize("NFC", text.lower()).replace("\u2019", "'")
    return _TOKEN.findall(plain)


@dataclass(frozen=True)
class Tokens:
    """Sentences as indices into `words`, laid end to end."""

    words: list[str]  # sorted, so that no result depends on the order of the sentences
    ids: np.ndarray  # (tokens,)
    lengths: np.ndarray  # (sentences,)

    @property
    def remaining(self) -> np.ndarray:
        """For each token, how many follow it in its sentence."""
        return np.repeat(self.lengths.cumsum(), self.lengths) - np.arange(len(self.ids)) - 1


def tokenize(texts: Iterable[str]) -> Tokens:
    """Tokenise a corpus. A blank text counts as one unknown word."""
    sentences = []
    for text in texts:
        sentence = split_words(text) or [""]
        if len(sentence) > MAX_TOKENS:
            raise InputError(
                f"The text that starts {text[:40]!r} has {len(sentence):,} tokens; "
                f"the limit is {MAX_TOKENS}. Split or shorten it."
            )
        sentences.append(sentence)
    words = sorted(set(chain.from_iterable(sentences)))
    index = {word: i for i, word in enumerate(words)}
    ids = np.fromiter(map(index.__getitem__, chain.from_iterable(sentences)), np.int64)
    return Tokens(words, ids, np.fromiter(map(len, sentences), np.int64))
