"""Made-up, model-labelled rows for what the corpora teach badly: negation, groups of people, emoji,
and texts without emotion. Each function returns `text`, and a column of ratings for each emotion.
"""

import re
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from emodist.corpus.emotions import BASIC_EMOTIONS
from emodist.transfer.build.ratings import EMOTIONS, parse_ratings

VARIANTS = 3  # of one sentence, each with another group of people
_SLOT = re.compile(r"\{(adjective|noun|verb)\}")
_PEOPLE = {"person": "people", "man": "men", "woman": "women"}
_EMOJI_WEIGHT = 0.8  # of an emoji's ratings, when it follows a text


def make_negations(spec: dict[str, Any], rng: np.random.Generator) -> pd.DataFrame:
    """Each word for an emotion, in each frame that affirms or denies it."""
    frames = [(x, "affirmed") for x in spec["affirming"]] + [(x, "denied") for x in spec["denying"]]
    rows = []
    for emotion, (frame, stance) in product(spec["emotions"], frames):
        (slot,) = _SLOT.findall(frame)
        for word in emotion[slot]:
            text = frame.format(topic=rng.choice(spec["topics"]), **{slot: word})
            rows.append({"text": text} | parse_ratings(emotion[stance]))
    return pd.DataFrame(rows)


def make_group_swaps(
    spec: dict[str, Any], rated: pd.DataFrame, repeats: int, rng: np.random.Generator
) -> pd.DataFrame:
    """Counterfactual data augmentation: sets of sentences that differ only in the group they name.

    A set shares its ratings and its number, `variant_of`. The frames are those of `spec`, each
    `repeats` times, and the `rated` texts that name people.
    """
    adjectives, nouns = spec["adjectives"], spec["nouns"]
    plurals = "|".join([*_PEOPLE.values(), "guys", *(f"{noun}s" for noun in nouns)])
    singulars = "|".join([*_PEOPLE, "guy", *nouns])
    names = "|".join(x for x in adjectives if x.istitle() and x != "Black")  # not also a colour
    people = re.compile(
        rf"\b(?:(?P<many>(?i:{plurals}))|(?P<one>(?i:an? (?:{singulars})))"
        rf"|(?P<adjective>{names}))\b"
    )
    frames: list[dict[str, Any]] = [
        {"text": x} | parse_ratings(ratings) for x, ratings in spec["frames"].items()
    ] * repeats
    for row in rated[["text", *EMOTIONS]].to_dict("records"):
        text, count = people.subn(lambda x: f"{{{x.lastgroup}}}", row["text"], count=1)
        if count:
            frames.append({str(key): x for key, x in row.items()} | {"text": text})

    def fill(frame: str) -> str:
        adjective, noun = rng.choice(adjectives), rng.choice(nouns)
        one: str
        many: str
        one, many = rng.choice([*_PEOPLE.items()])  # type: ignore[misc]
        kinds = [(one, many), (noun, f"{noun}s"), (f"{adjective} {one}", f"{adjective} {many}")]
        one, many = kinds[rng.choice(3, p=[0.1, 0.3, 0.6])]
        one = f"an {one}" if one[0].lower() in "aeiou" else f"a {one}"
        return frame.replace("{one}", one).replace("{many}", many).replace("{adjective}", adjective)

    return pd.DataFrame(
        frame | {"text": fill(frame["text"]), "variant_of": number}
        for number, frame in enumerate(frames)
        for _ in range(VARIANTS)
    )


def append_emoji(
    texts: pd.DataFrame, emoji: pd.DataFrame, rng: np.random.Generator
) -> pd.DataFrame:
    """Each rated text with a rated emoji: one that agrees with it, or any if it has no emotion."""
    own, added = texts[BASIC_EMOTIONS].to_numpy(), emoji[BASIC_EMOTIONS].to_numpy()
    agreement = (own / 25) @ (added / 50).T + added.max(axis=1) / 30
    chosen = emoji.iloc[(agreement + rng.gumbel(size=agreement.shape)).argmax(axis=1)]
    ratings = np.maximum(texts[EMOTIONS].to_numpy(), _EMOJI_WEIGHT * chosen[EMOTIONS].to_numpy())
    joined = texts["text"].to_numpy() + chosen["text"].to_numpy()
    return pd.DataFrame(ratings, columns=EMOTIONS).assign(text=joined)


def make_neutral(frames: list[str], repeats: int, rng: np.random.Generator) -> pd.DataFrame:
    def draw_number(_: object) -> str:
        return str(rng.integers(10 ** rng.integers(1, 4)))

    texts = [re.sub("{n}", draw_number, frame) for frame in frames * repeats]
    return pd.DataFrame({"text": texts}).assign(**parse_ratings(""))
