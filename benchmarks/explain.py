"""`explain` on GoodNewsEveryone's headlines: its top word against the raters' cues, and LIME.

The priors have learned these headlines' emotions, but never their cues.
"""

import os
import re
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from lime.lime_text import LimeTextExplainer

from benchmarks.common import format_seconds, record, timed
from emodist import EmotionModel
from emodist.text.occlusion import predict_unchecked
from emodist.text.passages import split_into_passages

CUED, AGAINST_LIME = 1500, {"fast": 100, "small": 20}  # headlines
LIME_SAMPLES = 5000, 500  # its default, and a tenth of that
DELETED = 1, 2, 3


def read_headlines() -> pd.DataFrame:
    """Those with a cue that is in the headline, in a fixed random order."""
    file = Path(os.environ["EMODIST_DATA"]) / "goodnewseveryone/gne-release-v1.0.tsv"
    table = pd.read_csv(file, sep="\t").drop_duplicates("headline")
    table["cues"] = [*map(locate_cues, table["headline"], table["cue"])]
    return table[table["cues"].map(bool)].sample(frac=1, random_state=0, ignore_index=True)


def locate_cues(headline: str, cues: str) -> list[tuple[int, int]]:
    """`cues` is a JSON list of lists, but for two rows whose quotation marks are broken."""
    phrases = re.findall(r'"([^"]+)"', cues)
    return [x.span() for cue in phrases for x in re.finditer(re.escape(cue), headline, re.I)]


def measure_cues(preset: str, headlines: pd.DataFrame) -> list[str]:
    """The top word is the one that adds most to the emotion that the model finds strongest."""
    model, texts = EmotionModel.pretrained(preset, "cpu"), headlines["headline"].tolist()
    words = explain_strongest(model, texts)
    words["in_cue"] = [
        any(first <= start and end <= last for first, last in headlines["cues"][row])
        for row, start, end in words[["row", "start", "end"]].to_numpy()
    ]
    hits = words["in_cue"][words.groupby("row")["effect"].idxmax()]
    chance = words.groupby("row")["in_cue"].mean().mean()
    found = f"{hits.mean():.1%} ± {1.96 * hits.sem():.1%}"
    return [f"`{preset}`", f"{len(hits):,}", found, f"{chance:.1%}"]


def explain_strongest(model: EmotionModel, texts: list[str]) -> pd.DataFrame:
    words, strongest = model.explain(texts), model.predict(texts).argmax(axis=1)
    effects = words.filter(like="effect_").to_numpy()
    return words.assign(effect=effects[np.arange(len(words)), strongest[words["row"]]])


def list_words(text: str) -> list[tuple[int, int]]:
    return [span for passage in split_into_passages(text) for span in passage.words]


def rank_by_lime(model: EmotionModel, texts: list[str], samples: int) -> list[np.ndarray]:
    """With our words, each at its own place, and our model, which encodes a repeat only once."""
    explainer = LimeTextExplainer(
        split_expression=lambda text: [text[start:end] for start, end in list_words(text)],
        bow=False,
        mask_string=" ",
        feature_selection="none",
        random_state=0,
    )
    predict, ranks = partial(predict_unchecked, model), []
    for text, label in zip(texts, model.predict(texts).argmax(axis=1), strict=True):
        found = explainer.explain_instance(text, predict, [label], num_samples=samples)
        ranks.append(
            np.array([word for word, _ in sorted(found.as_map()[label], key=lambda x: -x[1])])
        )
    return ranks


def rank_by_explain(model: EmotionModel, texts: list[str]) -> list[np.ndarray]:
    by_text = explain_strongest(model, texts).groupby("row")["effect"]
    return [np.argsort(-effects.to_numpy()) for _, effects in by_text]


def measure_drops(model: EmotionModel, texts: list[str], ranks: list[np.ndarray]) -> np.ndarray:
    """(texts, DELETED): how far the strongest share falls without the top words."""

    def delete(text: str, words: np.ndarray) -> str:
        for start, end in np.array(list_words(text))[words]:
            text = text[:start] + " " * (end - start) + text[end:]
        return text

    whole = model.predict(texts)
    strongest = np.arange(len(texts)), whole.argmax(axis=1)
    left = ([delete(x, order[:n]) for x, order in zip(texts, ranks, strict=True)] for n in DELETED)
    return np.column_stack([(whole - predict_unchecked(model, x))[strongest] for x in left])


def race_lime(preset: str, texts: list[str]) -> Iterator[list[str]]:
    model, rng = EmotionModel.pretrained(preset, "cpu"), np.random.default_rng(0)
    texts = [x for x, mix in zip(texts, model.predict(texts), strict=True) if mix.any()]
    methods = {"`explain`": partial(rank_by_explain, model, texts)}
    methods |= {
        f"LIME, {n:,} samples": partial(rank_by_lime, model, texts, n) for n in LIME_SAMPLES
    }
    for name, rank in methods.items():
        seconds, ranks = timed(rank)
        drops = measure_drops(model, texts, ranks)
        if name == "`explain`":
            our_seconds, our_drops = seconds, drops
        speed = format_seconds(seconds), f"{seconds / our_seconds:.0f}"
        yield [f"`{preset}`", name, *format_drops(drops, our_drops), *speed]
    drops = measure_drops(model, texts, [rng.permutation(x) for x in ranks])
    yield [f"`{preset}`", "random words", *format_drops(drops, our_drops), "", ""]


def format_drops(drops: np.ndarray, ours: np.ndarray) -> list[str]:
    gaps = pd.Series((drops - ours).mean(axis=1))
    paired = "" if drops is ours else f"{gaps.mean():+.3f} ± {1.96 * gaps.sem():.3f}"
    return [*(f"{x:.3f}" for x in drops.mean(axis=0)), paired]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    headlines = read_headlines()
    header = ["Encoder", "Headlines", "Top word is in the cue", "Chance"]
    record("explain_cues", header, (measure_cues(x, headlines[:CUED]) for x in AGAINST_LIME))
    falls = [f"Fall without the top {n}" for n in DELETED]
    header = ["Encoder", "Method", *falls, "Mean fall, less `explain`'s", "Time", "Times as long"]
    races = (race_lime(x, headlines["headline"][:n].tolist()) for x, n in AGAINST_LIME.items())
    record("explain_lime", header, (row for race in races for row in race))
