"""Repeats, which differ in letter case and spacing alone, and near-duplicates."""

import html
import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

_LINK_OR_HANDLE = re.compile(
    r"(?:https?://|\bwww\.|\b(?:\w+\.){1,3}[a-z]{2,3}/)\S*"
    r"|(?:\b(?:rt|mt|via) ?)?(?<!\w)@[\w.@]+|^rt\b"
)
_APOSTROPHE = re.compile("['\u2019]")
# Emoji stay: they carry emotion.
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~¡«»¿\u060c\u061f\u0964\u200b-\u206f\u3001-\u301f]+")

_COMPARED = 1000  # characters; past so many, any two texts share most of their trigrams
_MIN_SHARED = 18  # trigrams, about four words: in a shorter text, one word is no small edit
_MAX_EDITED = 0.25  # of the shorter text's trigrams
_MIN_TRUNCATED = 30  # characters that a text must keep, if it has lost more than half
_DRIFT = 1.5  # times as far apart as near-duplicates may the longest texts of two groups be


def normalise_text(text: str) -> str:
    return " ".join(text.casefold().split())


def group_repeats(texts: Iterable[str]) -> np.ndarray:
    """A number for each text, counted from 0 in the order in which they first occur."""
    return _number(map(normalise_text, texts))


def group_near_duplicates(texts: Iterable[str]) -> np.ndarray:
    """As `group_repeats`, but links, handles, punctuation, a cut or a small edit are ignored too.

    Only texts that sort next to each other are compared (the sorted neighbourhood method), so the
    time is near-linear.
    """
    cores = [_strip_decoration(text) for text in texts]
    parents = {core: core for core in cores}  # a union-find, whose roots are the longest texts

    def find_root(text: str) -> str:
        while parents[text] != text:
            parents[text] = parents[parents[text]]
            text = parents[text]
        return text

    for pair in _find_candidates([x for x in parents if len(x) >= _MIN_SHARED]):
        shorter, longer = sorted(map(find_root, pair), key=len)
        # Without the last check, a chain of small edits would join texts that are not alike.
        if shorter != longer and _are_alike(*pair) and _are_alike(shorter, longer, _DRIFT):
            parents[shorter] = longer
    return _number(map(find_root, cores))


def _number(keys: Iterable[Hashable]) -> np.ndarray:
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(key, len(seen)) for key in keys], int)


def _strip_decoration(text: str) -> str:
    """A text that is all decoration stays as it is."""
    text = normalise_text(text)
    bare = _LINK_OR_HANDLE.sub(" ", unicodedata.normalize("NFKC", html.unescape(text)))
    return normalise_text(_PUNCTUATION.sub(" ", _APOSTROPHE.sub("", bare))) or text


def _find_candidates(texts: list[str]) -> Iterator[tuple[str, str]]:
    """Pairs that agree at their start, at their end, or from a word that both would pick."""
    orders: list[Callable[[str], str]] = [
        lambda text: text,
        lambda text: text[::-1],
        *(partial(_start_at_top_word, rank) for rank in (len, str, lambda word: word[::-1])),
    ]
    for order in orders:
        for (key, text), (next_key, next_text) in pairwise(sorted((order(x), x) for x in texts)):
            agreed = min(len(text), len(next_text), 64) // 4
            if key[:agreed] == next_key[:agreed]:
                yield text, next_text


def _start_at_top_word(rank: Callable[[str], Any], text: str) -> str:
    return text[text.index(max(text.split(), key=rank)) :]


def _are_alike(first: str, second: str, tolerance: float = 1) -> bool:
    shorter, longer = sorted((first[:_COMPARED], second[:_COMPARED]), key=len)
    if 2 * len(shorter) < len(longer):
        if len(shorter) < _MIN_TRUNCATED:
            return False
        longer = longer[: len(shorter)]
    own = _find_trigrams(shorter)
    allowed = min(len(own) - _MIN_SHARED, _MAX_EDITED * len(own))
    return len(own - _find_trigrams(longer)) <= allowed * tolerance


def _find_trigrams(text: str) -> set[str]:
    padded = f" {text} "
    return {padded[at : at + 3] for at in range(len(text))}
