"""The public corpora that the priors learn from, with the labels that people gave them."""

import gzip
from collections.abc import Mapping
from pathlib import Path

import emoji
import pandas as pd

CREDITS = [
    "GoEmotions: Demszky et al. 2020 and their raters (Apache-2.0)",
    "GoodNewsEveryone: Bostan, Kim & Klinger 2020 and their raters (CC BY 4.0)",
    "XED: Öhman et al. 2020 and their raters (CC BY 4.0)",
    "VADER: Hutto & Gilbert 2014 and their raters (MIT)",
    "Texts alone: CrowdFlower 2016 (public domain), Chakraborty et al. 2016 (MIT), and "
    "BANKING77: Casanueva et al. 2020 (CC BY 4.0)",
    "Graded ratings of some of these texts, and made-up sentences: model-labelled",
]
_XED_LABELS = "anger anticipation disgust fear joy sadness surprise trust neutral".split()
_VADER_PARTS = {
    "tweets": "tweets",
    "nytEditorialSnippets": "editorials",
    "amazonReviewSnippets": "reviews",
    "movieReviewSnippets": "reviews",
}


def read_corpora(files: Mapping[str, Path]) -> pd.DataFrame:
    """`part`, `text`, and a column for each head: from 0 to 1, or NaN where it was not asked.

    A part is a kind of text. `files` is by `corpus/name`.
    """
    names = files["goemotions/labels.txt"].read_text().split()
    comments = pd.read_csv(files["goemotions/train.tsv"], sep="\t", header=None, dtype=str)
    ticks = _read_ticks(comments[1], dict(enumerate(names))).add_prefix("goemotions:")
    tables = [ticks.assign(part="comments", text=comments[0])]

    news = pd.read_csv(files["goodnewseveryone/gne-release-v1.0.tsv"], sep="\t")
    ticks = news["dominant_emotion"].str.get_dummies().add_prefix("news:")
    tables.append(ticks.assign(part="headlines", text=news["headline"]))

    for name, path in files.items():
        if name.startswith("xed/"):
            lines = _read_tabs(path, ["ticks", "text"] if "neu_" in name else ["text", "ticks"])
            ticks = _read_ticks(lines["ticks"], dict(enumerate(_XED_LABELS, 1))).add_prefix("xed:")
            part = "translated_subtitles" if "Projections" in name else "subtitles"
            tables.append(ticks.assign(part=part, text=lines["text"]))
        elif name.startswith("clickbait/"):
            titles = gzip.decompress(path.read_bytes()).decode().split("\n")
            part = "headlines" if "non_" in name else "clickbait"
            tables.append(pd.DataFrame({"part": part, "text": titles}))

    rated = [
        _read_tabs(files[f"vader/{name}_GroundTruth.txt"], ["id", "mean", "text"]).assign(part=part)
        for name, part in _VADER_PARTS.items()
    ]
    words = _read_tabs(files["vader/vader_lexicon.txt"], ["text", "mean", "spread", "ratings"])
    for table in *rated, words.assign(part="words"):
        tables.append(table[["part", "text"]].assign(valence=table["mean"].astype(float) / 8 + 0.5))

    usual = emoji.STATUS["fully_qualified"]
    unlabelled = {
        "tweets": pd.read_csv(files["crowdflower/text_emotion.csv"])["content"],
        "questions": pd.read_csv(files["banking77/train.csv"])["text"],
        "emoji": [x for x, about in emoji.EMOJI_DATA.items() if about["status"] == usual],
    }
    tables += [pd.DataFrame({"part": part, "text": texts}) for part, texts in unlabelled.items()]
    rows = pd.concat(tables, ignore_index=True)
    rows["text"] = rows["text"].str.strip()
    return rows[rows["text"].str.len() > 0].drop_duplicates("text", ignore_index=True)


def _read_tabs(path: Path, columns: list[str]) -> pd.DataFrame:
    """Quotes are part of the text. A few lines have a tab too many, and are left out."""
    return pd.read_csv(
        path, sep="\t", names=columns, quoting=3, dtype=str, na_filter=False, on_bad_lines="skip"
    )


def _read_ticks(lists: pd.Series, names: Mapping[int, str]) -> pd.DataFrame:
    """From the likes of `1, 7`, a column of 0 and 1 for each name."""
    ticks = lists.str.replace(" ", "").str.get_dummies(",")
    return pd.DataFrame({name: ticks.get(str(number), 0) for number, name in names.items()})
