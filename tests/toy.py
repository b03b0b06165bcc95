"""A made-up corpus in which one word carries the emotion, and the others the content."""

from itertools import chain, cycle, product

import numpy as np
import pandas as pd

from emodist.style.infill import opinions
from emodist.text.vectors import WordTable

FEELINGS = {"anger": ["furious", "angry"], "joy": ["glad", "happy"], "sadness": ["sad", "gloomy"]}
WHO = "baker nurse pilot farmer judge singer".split()
WHAT = "letter garden train dinner window concert".split()
WHERE = "town school church harbour market castle".split()
WHEN = "today tonight yesterday lately early late".split()
WORDS = [*"the was about at i it".split(), *WHO, *WHAT, *WHERE, *WHEN, *chain(*FEELINGS.values())]
KNOWN = sorted({*WORDS, *filter(str.isalpha, opinions.WORDS)})  # to the tiny pretrained models


def rows():
    """No two sentences have the same content."""
    feelings = [(label, word) for label, words in FEELINGS.items() for word in words]
    contents = np.random.RandomState(0).permutation([*product(WHO, WHAT, WHERE, WHEN)])
    return pd.DataFrame(
        {
            "split": "test" if number < 90 else "train",
            "origin": "toy",
            "text": f"the {who} was {word} about the {what} at the {where} {when}",
            "label": label,
        }
        for number, ((who, what, where, when), (label, word)) in enumerate(
            zip(contents, cycle(feelings))
        )
    )


def vectors():
    return WordTable.from_words(WORDS, np.random.default_rng(0).normal(size=(len(WORDS), 30)))


def feeling_in(text):
    """The oracle: the one emotion that the text names."""
    named = [label for label, words in FEELINGS.items() if set(words) & set(text.lower().split())]
    return named[0] if len(named) == 1 else None
