"""Where the words and sentences lie in a text as it was written, before any cleaning.

The boundaries are Unicode's, from ICU, which has dictionaries for Chinese, Japanese and Thai.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from icu4py.breakers import SentenceBreaker, WordBreaker

from emodist.text.cleaning import clean_text

MAX_WORDS = 60  # in a passage

_LOCALE = "en@ss=standard"  # "Mr." ends no sentence
_SURROGATE = re.compile("[\ud800-\udfff]")
_LATIN_RUN = re.compile("[!-~\xc0-\u024f\u2019]+")
_HASHTAG = re.compile(r"(?<!\w)#(?=\w)")
_UNCAPITALISED = re.compile(r"(?<=\w\w\. )[a-z]")  # ICU sees no new sentence in "so sad. it was"
_OPENING_MARKS = "\"'([\u2018“„«¿¡「『"

Span = tuple[int, int]  # `text[start:end]`


class Passage(NamedTuple):
    start: int
    end: int
    words: list[Span]


def split_into_passages(text: str) -> list[Passage]:
    """A short text whole, and a long one by its sentences, of which a long one is cut evenly.

    An emoticon or a run of emoji is a word. A link or a handle, which cleaning drops, is none.
    """
    plain = _HASHTAG.sub("X", _LATIN_RUN.sub(_mask_markup, _SURROGATE.sub("\ufffd", text)))
    words = _find_words(plain)
    sentences = _find_first_words(text, plain, words) if len(words) > MAX_WORDS else [0]
    firsts = []
    for first, last in pairwise([*sentences, len(words)]):
        pieces = -((first - last) // MAX_WORDS)
        firsts += [first + (last - first) * piece // pieces for piece in range(pieces)]
    cuts = [0, *(_find_cut(text, words[x - 1][1], words[x][0]) for x in firsts[1:]), len(text)]
    return [
        Passage(cuts[number], cuts[number + 1], words[first:last])
        for number, (first, last) in enumerate(pairwise([*firsts, len(words)]))
    ]


def _mask_markup(match: re.Match[str]) -> str:
    """What cleaning rewrites becomes one word of the same length, or else a gap."""
    run = match[0]
    if run.isalnum() or (letters := _keep_letters(clean_text(run))) == _keep_letters(run):
        return run
    return ("X" if letters else " ") * len(run)


def _keep_letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _locate(pieces: Iterable[str]) -> Iterator[Span]:
    """ICU's own offsets count an emoji as two characters, and Python as one."""
    return pairwise(accumulate(map(len, pieces), initial=0))


def _find_words(plain: str) -> list[Span]:
    words: list[Span] = []
    end_of_emoji = None
    for start, end in _locate(WordBreaker(plain, _LOCALE)):
        if _keep_letters(piece := plain[start:end]):
            words.append((start, end))
        elif not piece.isascii() and _keep_letters(clean_text(piece)):
            # Cleaning drops an emoji's repeats, so one of them alone would have no effect.
            words.append((words.pop()[0] if start == end_of_emoji else start, end))
            end_of_emoji = end
    return words


def _find_first_words(text: str, plain: str, words: list[Span]) -> list[int]:
    """Of each sentence. An emoji or a hashtag after a full stop belongs to what came before."""
    openers = [number for number, (start, _) in enumerate(words) if text[start].isalnum()]
    starts = [words[number][0] for number in openers]
    sentences = SentenceBreaker(_UNCAPITALISED.sub("X", plain), _LOCALE)
    found = {bisect_left(starts, end) for _, end in _locate(sentences)}
    return sorted({0} | {openers[x] for x in found if x < len(openers)})


def _find_cut(text: str, end_of_word: int, start_of_next: int) -> int:
    return end_of_word + len(text[end_of_word:start_of_next].rstrip(_OPENING_MARKS))
