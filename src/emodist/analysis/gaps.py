"""The differences that a report leads with, and the words and texts behind each."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from emodist.analysis.comparison import Comparison
from emodist.analysis.words import pick_top_words
from emodist.corpus.tables import normalise_name
from emodist.text.occlusion import Explanation, explain_passages, tabulate_effects
from emodist.text.passages import split_into_passages

_MAX_CLEAR, _MAX_UNCLEAR = 6, 3  # gaps
_EXPLAINED_WORDS = 800  # for each gap; each costs a prediction
_MAX_CHARACTERS = 500  # of a text, so that one long text does not use them all
_STRONG_QUANTILE = 0.8  # of the words' effects; "the" has a small one, and may differ much in use
_WORDS, _EXAMPLES = 10, 2


class Gap(NamedTuple):
    label: str
    groups: tuple[str, str]  # the higher, and the lower
    means: tuple[float, float]  # uncorrected, where there is no interval
    low: float  # of the higher less the lower; NaN if it is uncorrected
    high: float
    is_clear: bool  # after the correction for the number of tests
    is_predicted: bool  # whether the model alone puts the groups in this order


class Example(NamedTuple):
    text: str
    predicted: float
    explanations: list[Explanation]


class Evidence(NamedTuple):
    words: dict[str, tuple[int, int]]  # how many of each group's sampled texts have it
    sampled: tuple[int, int]
    examples: list[list[Example]]  # each group's strongest


def split_table(comparison: Comparison) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The means and the differences, less those of groups within a period."""
    table = comparison.table
    if comparison.by and comparison.time:
        table = table[table["period"] == ""]
    return table[table["against"] == ""], table[table["against"] != ""]


def rank_differences(means: pd.DataFrame, differences: pd.DataFrame) -> pd.DataFrame:
    """The clearest first. Without an interval, a gap between few texts counts for less."""
    texts = means.groupby("group")["texts"].first()
    error = np.sqrt(sum(1 / texts[differences[x]].to_numpy() for x in ("group", "against")))
    ranked = differences.assign(
        by_interval=differences["estimate"].abs() / (differences["high"] - differences["low"]),
        by_texts=differences["uncorrected"].abs() / error,
    )
    return ranked.sort_values(["significant", "by_interval", "by_texts"], ascending=False)


def pick_gaps(comparison: Comparison) -> list[Gap]:
    """The clear ones, or else the nearest to clear. Each label has a turn before any has two."""
    means, differences = split_table(comparison)
    ranked = rank_differences(means, differences).dropna(
        subset=["estimate", "uncorrected"], how="all"
    )
    if ranked["significant"].any():
        ranked, count = ranked[ranked["significant"]], _MAX_CLEAR
    else:
        corrected = ranked.dropna(subset="estimate")
        ranked, count = corrected if len(corrected) else ranked, _MAX_UNCLEAR
    first_turns = ranked.groupby("label").cumcount().sort_values(kind="stable").index[:count]
    by_cell, gaps = means.set_index(["group", "label"]), []
    for row in ranked[ranked.index.isin(first_turns)].to_dict("records"):
        column = "uncorrected" if np.isnan(row["estimate"]) else "estimate"
        sign = 1 if row[column] >= 0 else -1
        groups = (row["group"], row["against"])[::sign]
        higher, lower = (by_cell[column][group, row["label"]] for group in groups)
        low, high = (sign * row["low"], sign * row["high"])[::sign]
        verdicts = row["significant"], sign * row["uncorrected"] > 0
        gaps.append(Gap(row["label"], groups, (higher, lower), low, high, *verdicts))
    return gaps


def find_evidence(comparison: Comparison, gap: Gap) -> Evidence:
    """A word weighs its effect on the label, times how much more the higher group uses it.

    The effects come from that group's strongest texts, and the use from each group's whole sample.
    """
    column, sample = f"predicted_{gap.label}", comparison.examples
    higher, lower = (
        sample[sample["group"] == group].sort_values(column, ascending=False)
        for group in gap.groups
    )
    strongest = _explain_first(comparison, higher, column, _EXPLAINED_WORDS)
    others = _explain_first(comparison, lower.drop_duplicates("text")[:_EXAMPLES], column, np.inf)
    explanations = [x for example in strongest for x in example.explanations]
    table = tabulate_effects(comparison.labels, [x.text for x in strongest], explanations)
    effects = table[f"effect_{gap.label}"].groupby(table["word"].map(normalise_name)).mean()
    effects = effects[effects > max(0, effects.quantile(_STRONG_QUANTILE))]
    here, there = (_count_uses(x["text"], effects.index) for x in (higher, lower))
    weights = effects * (here / len(higher) - there / len(lower))
    words = {x: (here[x], there[x]) for x in pick_top_words(weights, _WORDS)}
    return Evidence(words, (len(higher), len(lower)), [strongest[:_EXAMPLES], others])


def _explain_first(
    comparison: Comparison, rows: pd.DataFrame, column: str, words: float
) -> list[Example]:
    """As many of the texts as have about so many words."""
    examples: list[Example] = []
    known = comparison.explained
    for text, predicted in rows.drop_duplicates("text")[["text", column]].to_numpy():
        if words <= 0:
            break
        if len(text) > _MAX_CHARACTERS:
            text = text[:_MAX_CHARACTERS].rsplit(" ", 1)[0] + " …"
        if count := len(_list_words(text)):
            examples.append(Example(text, predicted, []))
            words -= count
    new = {x.text: list[Explanation]() for x in examples if x.text not in known}
    texts, of_scores = list(new), comparison.measure == "score"
    for explanation in explain_passages(comparison.model, texts, [True] * len(texts), of_scores):
        new[texts[explanation.row]].append(explanation)
    known.update(new)
    return [
        example._replace(explanations=[x._replace(row=row) for x in known[example.text]])
        for row, example in enumerate(examples)
    ]


def _list_words(text: str) -> list[str]:
    spans = (span for passage in split_into_passages(text) for span in passage.words)
    return [normalise_name(text[start:end]) for start, end in spans]


def _count_uses(texts: pd.Series, words: Iterable[str]) -> pd.Series:
    counts = Counter(word for text in texts for word in set(_list_words(text)))
    return pd.Series({word: counts[word] for word in words}, dtype=int)
