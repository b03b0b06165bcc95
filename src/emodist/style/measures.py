"""How near a rewrite is to its source, and to a person's rewrite."""

import math
import re
from collections import Counter
from typing import Any

import numpy as np

from emodist.style.words import bare_words, is_punctuation
from emodist.text.tokens import split_words

_UNKNOWN = re.compile(r"<(?:unk|pad|/?s|extra_id_\d+)>|\[UNK]|\u2047")


def words(text: str) -> set[str]:
    return {word for word in split_words(text) if not is_punctuation(word)}


def word_overlap(sources: list[str], rewrites: list[str]) -> float:
    """The mean intersection over union of the sets of words, without case or punctuation."""
    pairs = zip(map(words, sources), map(words, rewrites), strict=True)
    return float(np.mean([len(a & b) / len(a | b) if a | b else 1 for a, b in pairs]))


def bleu(references: list[str], rewrites: list[str]) -> float:
    """Corpus BLEU-4 from 0 to 100, on lower-cased tokens, with one reference a rewrite."""
    wanted, given = [*map(split_words, references)], [*map(split_words, rewrites)]

    def grams(words: list[str], n: int) -> Counter[tuple[str, ...]]:
        return Counter(zip(*(words[start:] for start in range(n)), strict=False))

    def precision(n: int) -> float:
        pairs = [(grams(a, n), grams(b, n)) for a, b in zip(wanted, given, strict=True)]
        return sum((a & b).total() for a, b in pairs) / max(1, sum(b.total() for _, b in pairs))

    brevity = min(0, 1 - sum(map(len, wanted)) / max(1, sum(map(len, given))))
    return 100 * math.exp(brevity) * math.prod(map(precision, range(1, 5))) ** (1 / 4)


def edits(sources: list[str], rewrites: list[str], known: set[str]) -> dict[str, Any]:
    """Shares that the overlap hides. A rare word is one that is not `known`."""
    pairs = list(zip(sources, rewrites, strict=True))
    kept = [word in words(new) for old, new in pairs for word in words(old) - known]
    spelled = [(bare_words(old), bare_words(new)) for old, new in pairs]
    return {
        "unchanged": np.mean([old == new for old, new in spelled]),
        "only_added_to": np.mean([old != new and old == new[: len(old)] for old, new in spelled]),
        "rare_words_kept": np.mean(kept or [True]),
        "unknown_tokens": sum(len(_UNKNOWN.findall(text)) for text in rewrites),
    }
