"""Model-labelled ratings, from 0 to 100 for each emotion, and the targets that they give."""

from hashlib import sha256
from pathlib import Path

import pandas as pd

from emodist.corpus.emotions import BASIC_EMOTIONS, FINER_EMOTIONS

EMOTIONS = [*BASIC_EMOTIONS, *FINER_EMOTIONS]
# Added to each of the six, so that the mix of a text with next to no emotion is even, not noise.
_SMOOTHING = 1.5
_FULL_INTENSITY = 80  # of a text's strongest emotion


def parse_ratings(ratings: str) -> dict[str, float]:
    """From `joy 60 pride 35`. An emotion that is not named has 0."""
    words = ratings.split()
    named = dict(zip(words[::2], map(float, words[1::2]), strict=True))
    return dict.fromkeys(EMOTIONS, 0.0) | named


def hash_text(text: str) -> str:
    """The file of ratings has this in place of the text, which belongs to its corpus."""
    return sha256(text.encode()).hexdigest()[:12]


def look_up_ratings(texts: pd.Series, path: Path) -> pd.DataFrame:
    """A column an emotion. It has NaN for a text that was not rated."""
    file = pd.read_csv(path, index_col="text_sha256", dtype={"text_sha256": str}, na_filter=False)
    ratings = pd.DataFrame(map(parse_ratings, file["finer"]), file.index)
    ratings[BASIC_EMOTIONS] = file[BASIC_EMOTIONS].astype(float)
    return ratings.reindex(texts.map(hash_text)).set_axis(texts.index)


def make_targets(ratings: pd.DataFrame) -> pd.DataFrame:
    """For the heads of the six emotions' mix, of each emotion's rating, and of intensity."""
    six = ratings[BASIC_EMOTIONS]
    mix = (six + _SMOOTHING).div((six + _SMOOTHING).sum(axis=1), axis=0)
    intensity = (six.max(axis=1) / _FULL_INTENSITY).clip(upper=1).rename("intensity")
    each = ratings[EMOTIONS].add_prefix("rated:") / 100
    return pd.concat([mix.add_prefix("six:"), each, intensity], axis=1)
