"""More texts for the teacher to read, made from real ones. They need not be good English."""

import numpy as np

_PHRASE_WORDS, _REPLACED_WORDS = 10, 3
_MAX_PASSAGE_TEXTS = 10


def splice_texts(texts: np.ndarray, count: int, rng: np.random.Generator) -> list[str]:
    """The start of one text, and the end of another."""
    spliced = []
    for pair, cut in zip(rng.choice(texts, (count, 2)), rng.uniform(0.2, 0.8, count), strict=True):
        first, second = map(str.split, pair)
        words = first[: round(cut * len(first))] + second[int(cut * len(second)) :]
        spliced.append(" ".join(words))
    return spliced


def replace_words(
    texts: np.ndarray, vocabulary: list[str], count: int, rng: np.random.Generator
) -> list[str]:
    """Real phrases with random words in them, as the corpora lack much of the vocabulary."""
    words = np.array([x for x in vocabulary if x.isascii() and x.isalpha()], np.object_)
    odds = 1 / (np.arange(len(words)) + len(words) / 10)  # WordPiece lists the commonest first
    drawn = rng.choice(words, (count, _REPLACED_WORDS), p=odds / odds.sum())

    def change(text: str, new: np.ndarray) -> str:
        phrase = text.split()
        start = rng.integers(max(1, len(phrase) - _PHRASE_WORDS + 1))
        phrase = phrase[start : start + _PHRASE_WORDS]
        for place, word in zip(rng.permutation(len(phrase)), new, strict=False):
            phrase[place] = word
        return " ".join(phrase)

    return list(map(change, rng.choice(texts, count), drawn))


def join_texts(texts: np.ndarray, count: int, rng: np.random.Generator) -> list[str]:
    """Passages of several texts, as nearly all of the corpora's are one sentence."""
    sizes = rng.integers(2, _MAX_PASSAGE_TEXTS + 1, count)
    return [" ".join(x) for x in np.split(rng.choice(texts, sizes.sum()), sizes.cumsum()[:-1])]
