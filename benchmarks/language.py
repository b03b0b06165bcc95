"""How many English texts the language check loses, and how many others it lets through.

The check's constants were chosen on other texts: BRIGHTER's training and development files, the
other corpora's development files, the BBC's posts, and earlier lines of the same news headlines.
"""

import gzip
import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.common import record
from benchmarks.corpora import LANGUAGES, read_ratings
from emodist.text.language import COMMON_LANGUAGES, detect_languages


def read_english() -> dict[str, list[str]]:
    folder = Path(os.environ["EMODIST_DATA"])
    news = gzip.decompress((folder / "clickbait/non_clickbait_data.gz").read_bytes()).decode()
    names = {
        "SemEval-2018 tweets": "tweets",
        "GoEmotions comments": "goemotions",
        "CNN posts": "cnn",
        "BRIGHTER, English": "eng",
    }
    return {
        "News headlines": [*filter(None, news.split("\n"))][-5000:],
        **{title: read_ratings(name).index.tolist() for title, name in names.items()},
    }


def measure() -> Iterator[list[str]]:
    def make_row(title: str, texts: list[str], code: str) -> list[str]:
        found = detect_languages(texts)
        shares = [np.isin(found, ["", *known], invert=True) for known in (["en"], COMMON_LANGUAGES)]
        return [title, f"{len(texts):,}", *(f"{x.mean():.2%}" for x in [*shares, found == code])]

    for title, texts in read_english().items():
        yield make_row(title, texts, "en")
    codes = {"esp": "es", "hau": "ha", "ptbr": "pt", "ron": "ro", "rus": "ru", "ukr": "uk"}
    for name, code in codes.items():
        texts = [x for x in read_ratings(name).index if len(x.split()) >= 5]
        yield make_row(f"BRIGHTER, {LANGUAGES.get(name, 'Hausa')}", texts, code)


if __name__ == "__main__":
    header = ["Texts", "Number", "Skipped by an English encoder", "Skipped by `multilingual`"]
    record("language", [*header, "`language` is right"], measure())
