"""The corpora that the prior learns from, as one table with a column for each of its heads."""

import pandas as pd

from emodist.corpus.download import fetch_files
from emodist.corpus.emotions import BASIC_EMOTIONS, FAMILIES

CREDITS = {
    "goemotions": "GoEmotions: Demszky et al. 2020 and their raters (Apache-2.0)",
    "goodnewseveryone": "GoodNewsEveryone: Bostan, Kim & Klinger 2020 and their raters (CC BY 4.0)",
    "brighter": "BRIGHTER, training files: Muhammad et al. 2025 and their raters (CC BY 4.0)",
}
_CHECKSUMS = {
    "goemotions": {
        "labels.txt": "45c3ef86782d2a4d7fedcd6d8c111aa0d0e94720689bd164fac94fefb4495a89",
        "train.tsv": "1c254a142be5c00e80d819b9ae1bbd36d94b2eeb8f4b1271846508d57e57d9c5",
    },
    "goodnewseveryone": {
        "gne-release-v1.0.tsv": "7dda5c3bb0ae2a8979d649f23ebccbed11231413ededc26724f8a71f8c138953",
    },
    "brighter": {
        "train/eng.csv": "7e7b967bfd96304e74498db28278c4ed343a58fb6f40cd03c6b2df1bedc8bc54",
        "train/esp.csv": "3d0d55c5afb5dff90cc581a4280d024d6c8b1bcea314cabf00923250e19f617d",
    },
}


def read_corpora(urls: dict[str, str]) -> pd.DataFrame:
    """`corpus`, `text`, and targets from 0 to 1, which are NaN where a corpus has none."""
    files = {
        name: fetch_files(name, checksums, urls[name]) for name, checksums in _CHECKSUMS.items()
    }

    names, train = files["goemotions"]
    comments = pd.read_csv(train, sep="\t", header=None, dtype=str)
    ticked = comments[1].str.get_dummies(",")
    ticked = ticked.rename(columns={str(i): x for i, x in enumerate(names.read_text().split())})
    emotions = ticked.drop(columns="neutral")
    parts = {"goemotions": _make_targets(comments[0], emotions, 1, {"goemotions": ticked})}

    news = pd.read_csv(files["goodnewseveryone"][0], sep="\t")
    dominant = news["dominant_emotion"].str.get_dummies()
    other, reader = (
        news[column].str.get_dummies().reindex(columns=dominant.columns, fill_value=0)
        for column in ("other_emotions", "reader_emotions")
    )
    # Readers report annoyance as often at joyful headlines as at angry ones: it says nothing.
    other["annoyance"] = reader["annoyance"] = 0
    emotions = dominant + (other + reader) / 2
    reader = reader.drop(columns="annoyance")
    parts["goodnewseveryone"] = _make_targets(
        news["headline"], emotions, 2, {"news": dominant, "reader": reader}
    )

    for name, file in zip(["brighter", "brighter_spanish"], files["brighter"], strict=True):
        posts = pd.read_csv(file, keep_default_na=False)
        ratings = posts.drop(columns=["id", "text"])
        parts[name] = _make_targets(posts["text"], ratings, 3, {"brighter": ratings / 3})
    return pd.concat(parts, names=["corpus"]).reset_index("corpus").reset_index(drop=True)


def _make_targets(
    texts: pd.Series, emotions: pd.DataFrame, full_intensity: float, heads: dict[str, pd.DataFrame]
) -> pd.DataFrame:
    """A row whose `emotions` add up to `full_intensity` has the highest intensity."""
    members = {
        x: [float(fine in FAMILIES[x].split()) for fine in emotions.columns] for x in BASIC_EMOTIONS
    }
    families = pd.DataFrame(members, emotions.columns)
    six = emotions @ families.div(families.sum(axis=1), axis=0)
    six = six.div(six.sum(axis=1), axis=0).fillna(0)  # a row without emotion has no mix
    six.loc[:, ~families.any()] = float("nan")  # English BRIGHTER did not ask about disgust
    targets = [table.add_prefix(f"{group}:") for group, table in {"six": six, **heads}.items()]
    intensity = (emotions.sum(axis=1) / full_intensity).clip(upper=1).rename("intensity")
    return pd.concat([texts.rename("text"), *targets, intensity], axis=1)
