"""Sentences as numbers, and back. One placeholder stands for every name and rare word."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple, Self

from emodist.style.words import folded, is_punctuation, is_spaced, is_stop_word, names_in, words_of

END, RARE = 0, 1


class Sentence(NamedTuple):
    ids: list[int]  # with END
    rare: list[str]  # as typed, one for each RARE


class Vocabulary:
    def __init__(self, words: list[str], keep_stop_words: bool) -> None:
        self.words, self._keep_stop_words = words, keep_stop_words
        self._ids = {word: number for number, word in enumerate(words) if number > RARE}

    @classmethod
    def of(cls, texts: Iterable[str], size: int, keep_stop_words: bool) -> Self:
        """The `size` most frequent words."""
        empty = cls([], keep_stop_words)
        counts = Counter(folded(x) for text in texts for x, name in empty._words(text) if not name)
        return cls(["", "", *(word for word, _ in counts.most_common(size))], keep_stop_words)

    def read(self, text: str) -> Sentence:
        found = Sentence([], [])
        for word, name in self._words(text):
            found.ids.append(RARE if name else self._ids.get(folded(word), RARE))
            if found.ids[-1] == RARE:
                found.rare.append(word)
        found.ids.append(END)
        return found

    def write(self, ids: list[int], source: str) -> str:
        """With the source's rare words in their order, and its spacing and capitals."""
        rare = iter(self.read(source).rare)
        words = [next(rare) if x == RARE else self.words[x] for x in ids if x != END]
        text = " ".join([*words, *rare])
        if not is_spaced(source):
            text = re.sub(r" (?=[.,;:!?)])", "", text)
        if not source.islower():
            text = re.sub(r"(?<!\S)i\b", "I", text)
        return text[:1].upper() + text[1:] if source[:1].isupper() else text

    def _words(self, text: str) -> list[tuple[str, bool]]:
        words = words_of(text)
        return [
            (word, name)
            for word, name in zip(words, names_in(words), strict=True)
            if self._keep_stop_words or not (is_stop_word(folded(word)) or is_punctuation(word))
        ]
