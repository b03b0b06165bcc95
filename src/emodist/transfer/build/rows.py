"""All that the priors learn from, as one table."""

from typing import Any

import numpy as np
import pandas as pd

from emodist.text.cleaning import clean_text
from emodist.transfer.build import augmentation, remixing
from emodist.transfer.build.ratings import EMOTIONS, make_targets

KEYS = ["part", "text", "variant_of"]  # every other column is a head's target
_MASKS = {r"\[(NAME|PERSON)]": "Sam", r"\[LOCATION]": "Boston"}  # in GoEmotions and XED
_GROUP_REPEATS, _NEUTRAL_REPEATS, _SHORT_TEXT = 150, 6, 70
_NEWS = ["headlines", "clickbait", "editorials"]
_PERSONAL = ["comments", "tweets", "subtitles", "reviews"]


def assemble_rows(
    corpora: pd.DataFrame,
    ratings: pd.DataFrame,
    made_up: dict[str, Any],
    vocabulary: list[str],
    remixed: dict[str, int],
    seed: int,
) -> pd.DataFrame:
    """The `corpora` with their model-labelled `ratings`, made-up rows and `remixed` ones, cleaned.

    The rated rows make parts of their own. Rows with the same `variant_of` are a set that should
    get one answer. The sets are in random order, so a part's first rows are a sample of it.
    """
    rng, real = np.random.default_rng(seed), corpora.join(ratings)
    real["text"] = real["text"].replace(_MASKS, regex=True)
    news, posts = (real["text"][real["part"].isin(x)].to_numpy() for x in (_NEWS, _PERSONAL))
    either = np.concatenate([news, posts])
    unlabelled = {
        "spliced_news": remixing.splice_texts(news, remixed["spliced_news"], rng),
        "spliced_posts": remixing.splice_texts(posts, remixed["spliced_posts"], rng),
        "rare_words": remixing.replace_words(either, vocabulary, remixed["rare_words"], rng),
        "passages": remixing.join_texts(either, remixed["passages"], rng),
    }
    is_rated, is_translated = ratings.notna().all(axis=1), real["part"] == "translated_subtitles"
    emoji = real[is_rated & (real["part"] == "emoji")]
    english = real[is_rated & ~is_translated & (real["part"] != "emoji")]
    personal = english[english["part"].isin(["comments", "tweets", "subtitles", "words"])]
    short = personal[personal["text"].str.len() < _SHORT_TEXT]
    real.loc[english.index, "part"], real.loc[emoji.index, "part"] = "rated", "rated_emoji"
    real.loc[is_rated & is_translated, "part"] = "rated_translations"

    added = {
        "negations": augmentation.make_negations(made_up["negation"], rng),
        "groups": augmentation.make_group_swaps(made_up["groups"], english, _GROUP_REPEATS, rng),
        "with_emoji": augmentation.append_emoji(short, emoji, rng),
        "neutral": augmentation.make_neutral(made_up["neutral"], _NEUTRAL_REPEATS, rng),
    } | {part: pd.DataFrame({"text": texts}) for part, texts in unlabelled.items()}
    rows = pd.concat([real, *(x.assign(part=part) for part, x in added.items())], ignore_index=True)
    rows["text"] = rows["text"].map(clean_text)
    rows = rows[rows["joy"].notna() | ~rows["text"].duplicated()]

    sets, distinct = pd.factorize(rows["variant_of"].fillna(-1 - rows.index.to_series()))
    rows = rows.assign(variant_of=rng.permutation(len(distinct))[sets])
    rows = rows.sort_values("variant_of", kind="stable", ignore_index=True)
    targets = make_targets(rows).join(rows.drop(columns=[*KEYS, *EMOTIONS]))
    return rows[KEYS].join(targets.astype(np.float32))


def draw_rows(rows: pd.DataFrame, counts: dict[str, int]) -> np.ndarray:
    """The numbers of each part's first rows. A part with too few is gone through again."""
    parts = rows.groupby("part").indices
    return np.concatenate([np.resize(parts[part], count) for part, count in counts.items()])
