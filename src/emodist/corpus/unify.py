"""Unify Emotion (Bostan & Klinger 2018): its JSON Lines file, and three of its sources."""

import html
import re
import tarfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from emodist.corpus.tables import Table
from emodist.errors import InputError

_TALES = {"A": "anger", "D": "disgust", "F": "fear", "H": "joy", "Sa": "sadness", "Su": "surprise"}
_TWEETS = {"hate": "anger", "boredom": "disgust", "worry": "fear", "neutral": "noemo"}
_TWEETS |= dict.fromkeys(["happy", "fun", "relief"], "joy")
_NO_REPORT = re.compile(r"\[.*|no response\W*|.{0,8}(not|n't) appl\w+\W*", re.IGNORECASE)

Rows = Iterator[tuple[str, str | None]]  # a text, and its label if it has one


def is_unify(table: Table) -> bool:
    return "emotions" in table.cells and all(isinstance(x, dict) for x in table.cells["emotions"])


def flatten_emotions(table: Table) -> Table:
    """`text`, and a column for each emotion that any row has. Null means "not asked"."""
    emotions = pd.DataFrame(table.cells["emotions"].tolist(), table.cells.index)
    emotions = emotions.loc[:, emotions.fillna(0).astype(bool).any()]
    return replace(table, cells=emotions.assign(text=table.cells[table.find_column("text")]))


def read_unified(table: Table) -> pd.DataFrame:
    """`origin`, `text` and `label`: the strongest emotion, unless there is a tie."""
    if not is_unify(table):
        raise InputError(f"{table.name} is not Unify Emotion's file: a row lacks `emotions`.")
    flat = flatten_emotions(table)
    scores = flat.cells.drop(columns="text").apply(pd.to_numeric, errors="coerce").fillna(0)
    alone = scores.eq(scores.max(axis=1), axis=0).sum(axis=1) == 1
    columns = {
        "origin": table.get_strings(table.find_column("source")),
        "text": flat.get_strings("text"),
    }
    return pd.DataFrame(columns | {"label": scores.idxmax(axis=1).where(alone).tolist()})


def read_isear(file: Path) -> Rows:
    header, *lines = file.read_text("utf-8").splitlines()
    label, text = map(header.split("|").index, ["Field1", "SIT"])
    for line in lines:
        cells = line.split("|")
        # A report may have pipes of its own. An accented a marks where its lines broke.
        report = " ".join(re.sub(r'á|\\|"', " ", " ".join(cells[text:-2])).split())
        if not _NO_REPORT.fullmatch(report):
            yield report, cells[label]


def read_tales(*archives: Path) -> Rows:
    """A sentence has an emotion if both raters name it, or one does and the other names none."""
    for archive in archives:
        with tarfile.open(archive) as files:
            for name in sorted(x for x in files.getnames() if x.endswith(".emmood")):
                file = files.extractfile(name)
                for line in file.read().decode().splitlines() if file else []:
                    _, codes, _, text = line.split("\t")
                    named = {_TALES[x.rstrip("+-")] for x in codes.split(":") if x != "N"}
                    yield text.strip(), named.pop() if len(named) == 1 else None


def read_crowdflower(file: Path) -> Rows:
    tweets = pd.read_csv(file, keep_default_na=False)
    for text, label in zip(tweets["content"], tweets["sentiment"], strict=True):
        if text.isascii():  # the others' letters were lost to a wrong encoding
            yield " ".join(html.unescape(text).split()), _TWEETS.get(label, label)
