"""The corpora of the style study, each as one table: `split`, `origin`, `text` and `label`.

The splits are `train`, `dev`, `test` and `unlabelled`. Yelp's test rows have a `reference` too.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from emodist.corpus import unify
from emodist.corpus.download import fetch_files
from emodist.errors import InputError
from emodist.style.words import find_bare_words

_CHECKSUMS = {
    "yelp_shen": {
        "sentiment.dev.0": "405ef6d4bfbc8bb92c3c55b496f315069cb5edb49ed34a07b1206341b83c344b",
        "sentiment.dev.1": "3509f6573411bbda2d5c071ed72ad276c12356c15c06205b8fdf74b217970c61",
        "sentiment.test.0": "b7466e8859e9948892a859af7938a82c801c99b69f884014082fd072a155bbf2",
        "sentiment.test.1": "a66e0ec3f0e1230ad4d2c822750a381cf6d99a99fa9b5ae79546f21ff79ed5c3",
    },
    "yelp_li": {
        "sentiment.dev.0": "085ac5d10594f7a433c00c13a8cb10940a43b4a0d777d2d99b265a639fdfcfec",
        "sentiment.dev.1": "b9c49b3b9b761cdd3daa3ca554aaaf97d3f3a46b264894f483704a8d6c143f07",
        "reference.0": "a0a162722a4dcbc2d38fd9770f37d39f383777e0c545a6df5cd7ac58247d7a77",
        "reference.1": "5cc4011b1e7fdd72a3c56786a02ab2e50caf08ffd3bbd70bde854322e809f734",
    },
    "crowdflower": {
        "text_emotion.csv": "4ed88b0d336400ba6af6b0131daae6d67a6878f9211c3c125677a5c361e5e436",
    },
    "isear": {
        "isear.csv": "370110fff70a1e1d9e23b10cf6db1f64876120fa02276afe5916fbfeb038cdca",
    },
    "tales": {
        "Grimms.tar.gz": "8ebca159e1490ad731a5cb833c16e4adf36936a7bdc8eca9c31ecddb74801e8e",
        "HCAndersen.tar.gz": "199758298e936b46d0a0ff8160410c67621135391c70da4b098da3a9c1f88a81",
        "Potter.tar.gz": "463819280e040d55674f24efe36ca562f152b016b15f0cc56cae76854e15db10",
    },
}
_SENTIMENTS = {".0": "negative", ".1": "positive"}
_MIN_WORDS = 3


def read_yelp(urls: Mapping[str, str]) -> pd.DataFrame:
    """Shen et al.'s sentences for training, and Li et al.'s for `dev` and `test`."""

    def read_part(split: str, file: Path) -> pd.DataFrame:
        lines = pd.Series(file.read_text("utf-8").splitlines()).str.partition("\t")
        columns = {"text": lines[0].str.strip(), "reference": lines[2].str.strip()}
        return pd.DataFrame(columns).assign(split=split, label=_SENTIMENTS[file.suffix])

    held = _fetch("yelp_li", urls)
    parts = [read_part("test", file) for file in held if file.stem == "reference"]
    parts += [read_part("dev", file) for file in held if file.stem != "reference"]
    parts += [read_part("train", file) for file in _fetch("yelp_shen", urls)]
    rows = pd.concat(parts, ignore_index=True).assign(origin="yelp")
    return rows[(rows["split"] == "test") | ~_make_repeat_keys(rows).duplicated()].reset_index(
        drop=True
    )


def read_emotion_sources(urls: Mapping[str, str]) -> pd.DataFrame:
    """ISEAR, Tales and CrowdFlower under Unify Emotion's labels, not yet split."""
    readers = {
        "isear": unify.read_isear(*_fetch("isear", urls)),
        "tales": unify.read_tales(*_fetch("tales", urls)),
        "crowdflower": unify.read_crowdflower(*_fetch("crowdflower", urls)),
    }
    rows = [(origin, *row) for origin, reader in readers.items() for row in reader]
    return pd.DataFrame(rows, columns=["origin", "text", "label"])


def split_rows(
    rows: pd.DataFrame, labels: Sequence[str], *, max_words: int, held_out: int, seed: int
) -> pd.DataFrame:
    """`held_out` rows of each label for `test`, and as many for `dev`.

    Rows of other labels, and texts whose repeats disagree, are `unlabelled`.
    """
    keys = _make_repeat_keys(rows)
    agreed = rows["label"].fillna("").groupby(keys).transform("nunique") == 1
    rows = rows.assign(label=rows["label"].where(agreed & rows["label"].isin(labels)))
    sized = (keys.str.count(" ") + 1).between(_MIN_WORDS, max_words)
    rows = rows[sized & ~keys.duplicated()].sample(frac=1, random_state=seed, ignore_index=True)
    for label in labels:
        if (count := (rows["label"] == label).sum()) < 3 * held_out:
            raise InputError(f"Only {count} texts are {label}: too few to hold out 2 x {held_out}.")
    rank = rows.groupby("label").cumcount()
    cases = [rank.isna(), rank < held_out, rank < 2 * held_out]
    return rows.assign(split=np.select(cases, ["unlabelled", "test", "dev"], "train"))


def _fetch(corpus: str, urls: Mapping[str, str]) -> list[Path]:
    return fetch_files(corpus, _CHECKSUMS[corpus], urls[corpus])


def _make_repeat_keys(rows: pd.DataFrame) -> pd.Series:
    """Texts that differ only in case, punctuation or whom they address are repeats."""
    return rows["text"].map(lambda x: " ".join(w for w in find_bare_words(x) if w[0] != "@"))
