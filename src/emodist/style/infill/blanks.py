"""Where a sentence may be edited. All else stays exactly as it was typed, and so do its facts."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from emodist.style.infill.opinions import CONTEXTS, KINDS_OF, LITERAL
from emodist.style.words import (
    find_word_spans,
    find_words,
    fold_case,
    is_spaced,
    is_title,
    mark_names,
)

_MAX_BLANKS = 6
_LONGEST_PHRASE = 3  # words
# How a statement starts, and how an occasion without a main clause does: "When I lost my keys."
_STATEMENT = re.compile(
    r"(?![^.!]*\?)((?i:im?|we|you|s?he|its?|they|there|the|th(is|at)|an?|my|our|his|her|their|"
    r"just|still|got|had|went|today|someone|every\w+|nobody)|[a-z]{2,}ing)\b(?![-.])"
)
_ENDS_IN_WORDS = re.compile(r"(?:(?<!\S)[^\W\d_][\w']* ){2}[^\W\d_]+\Z")
_OCCASION = re.compile(r"(when|during)\b[^,;.!?]*\.?$", re.IGNORECASE)
# A negation that bears on the next word alone, as in "was n't a very ".
_NEGATION = re.compile(
    r"\b(?:not|never|no longer|(is|are|was|were|do|does|did|would) ?n['\u2019]?t) "
    r"(?:(?:at all|all that|that|too|even|exactly|particularly|overly) )?"
    r"(?=(?:(?:an?|be|feel|feeling|very|so|really) )*$)",
    re.IGNORECASE,
)
_NEEDS_NEGATION = re.compile(
    r"[^.,;!?]*\b(at all|any\w*|either|ever|enough|or|bit)\b|.*\bnor\b", re.IGNORECASE
)


class Blank(NamedTuple):
    text: str
    start: int
    end: int
    kinds: frozenset[str]  # of the words that may fill it
    lead: str = ""  # what comes before a word that is put in where there was none
    separator: str = ""  # and what follows it

    @property
    def word(self) -> str:
        return fold_case(self.text[self.start : self.end])


def find_opinions(text: str) -> list[Blank]:
    """The opinion words, but for names and words that are meant literally."""
    spans, blanks, at = find_word_spans(text), [], 0
    is_name = mark_names(find_words(text))
    literal = [match.span(1) for match in LITERAL.finditer(text)]
    while at < len(spans):
        for last in reversed(range(at, min(at + _LONGEST_PHRASE, len(spans)))):
            start, end = spans[at][0], spans[last][1]
            kinds = _find_kinds(text, start, end)
            if kinds and not is_name[at] and not any(a <= start < b for a, b in literal):
                blanks.append(Blank(text, start, end, kinds))
                at = last
                break
        at += 1
    return blanks[:_MAX_BLANKS]


def _find_kinds(text: str, start: int, end: int) -> frozenset[str]:
    if not (kinds := KINDS_OF.get(fold_case(word := text[start:end]), frozenset())):
        return kinds
    context = fold_case(f"{text[:start].replace('@@', '')}@@{text[end:].replace('@@', '')}")
    kinds -= {x for x in kinds & CONTEXTS.keys() if not CONTEXTS[x].search(context)}
    if word.istitle():  # it may be Joy
        return kinds - {"emotion", "thing"}
    return kinds - {"emotion"} if "thing" in kinds else kinds


def find_additions(text: str) -> list[Blank]:
    """Where a feeling could be added: "Sadly, we left.", "We left, and I hate it."."""
    rest = re.sub(r"^\s*(@\w+\s+)*", "", text)
    start, end = len(text) - len(rest), len(text.rstrip(" .!\u2026"))
    if _OCCASION.match(rest):
        return [Blank(text, start, start, frozenset(["feeling"]), "I was ", " ")]
    blanks, comma = [], " , " if is_spaced(text) else ", "
    if _STATEMENT.match(rest) and not any("stance" in x.kinds for x in find_opinions(text)):
        blanks.append(Blank(text, start, start, frozenset(["stance"]), "", comma))
    if _ENDS_IN_WORDS.search(text, 0, end):
        blanks.append(Blank(text, end, end, frozenset(["remark"]), f"{comma}and I ", " it"))
    return blanks


def drop_negations(text: str) -> str:
    """Only those of an opinion word: "not good" loses its "not", and "not safe" keeps it."""
    for blank in reversed(find_opinions(text)):
        match = _NEGATION.search(text, 0, blank.start)
        if match and not _NEEDS_NEGATION.match(text, blank.end):
            rest = (f"{match[1]} " if match[1] else "") + text[match.end() :]
            text = text[: match.start()] + (_capitalise(rest) if match[0].istitle() else rest)
    return text


def fill_blanks(blanks: Sequence[Blank], words: Sequence[str]) -> str:
    """The blanks are of one text. The words get its capitals, and the right article."""
    source = text = blanks[0].text
    for blank, word in reversed(list(zip(blanks, words, strict=True))):
        before, old, after = text[: blank.start], text[blank.start : blank.end], text[blank.end :]
        word = (blank.lead.lower() if source.islower() else blank.lead) + word
        if source.isupper() or (old.isupper() and old[:2].isalpha()):
            word = word.upper()
        elif is_title(find_words(source)):
            word = word.title()
        elif (old or after)[:1].isupper():
            word, after = _capitalise(word), after if old else _uncapitalise(after)
        if article := re.search(r"(?<!\S)(a)n? $", before, re.IGNORECASE):
            n = "n" if re.match(r"(?!us)[aeiou]", word.lower()) else ""
            before = f"{before[: article.end(1)]}{n.upper() if source.isupper() else n} "
        separator = blank.separator.upper() if source.isupper() else blank.separator
        text = before + word + separator + after
    return text


def _capitalise(text: str) -> str:
    return text[:1].upper() + text[1:]


def _uncapitalise(text: str) -> str:
    return text if re.match(r"I\b|[A-Z]{2}", text) else text[0].lower() + text[1:]
