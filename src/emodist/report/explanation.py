"""The page of `explain`: texts with their words shaded, for the label that the reader picks."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from emodist.analysis.words import pick_top_words, sum_effects_by_word
from emodist.report.layout import render_template
from emodist.report.tables import use_minus_sign
from emodist.text.occlusion import Explanation, tabulate_effects

_PAGE = Path(__file__).with_name("explanation.html")
_FAINTEST = 0.05  # of the full shade; any less cannot be seen
_FULL_QUANTILE = 0.9  # of the passages' largest effects
_TOP_WORDS, _TOP_LABELS = 12, 3


class Word(NamedTuple):
    before: str  # what lies between it and the last word
    text: str
    shades: dict[int, float]  # from -1 to 1, by the label's position
    effects: str  # the largest, in words


class Line(NamedTuple):
    words: list[Word]
    rest: str
    prediction: list[str]  # for each label
    strongest: int


def shade_passages(
    text: str, explanations: Sequence[Explanation], labels: list[str], full: float, has_mix: bool
) -> list[Line]:
    """An effect of `full` or more has the full shade."""
    lines = []
    for _, (at, last, spans), prediction, effects in explanations:
        words = []
        for (start, end), effect in zip(spans, effects, strict=True):
            shades = (effect / full).clip(-1, 1).round(2).tolist()
            largest = np.argsort(-np.abs(effect))[:_TOP_LABELS]
            described = ", ".join(
                f"{labels[i]} {_format(effect[i], has_mix, '+')}" for i in largest
            )
            visible = {i: x for i, x in enumerate(shades) if abs(x) >= _FAINTEST}
            words.append(Word(text[at:start], text[start:end], visible, described))
            at = end
        figures = [_format(x, has_mix) for x in prediction]
        lines.append(Line(words, text[at:last].rstrip(), figures, int(prediction.argmax())))
    return lines


def find_full_effect(explanations: Sequence[Explanation]) -> float:
    """One scale for a whole page, so that its texts can be compared."""
    largest = [np.abs(x.effects).max() for x in explanations]
    return float(np.quantile(largest or [1], _FULL_QUANTILE)) or 1


def render_explanation(
    *,
    title: str,
    notes: list[str],
    labels: list[str],
    has_mix: bool,
    texts: Sequence[str],
    file_rows: Sequence[int],
    explanations: Sequence[Explanation],
) -> str:
    full = find_full_effect(explanations)
    totals = sum_effects_by_word(tabulate_effects(labels, texts, explanations))
    return render_template(
        _PAGE,
        title=title,
        notes=notes,
        labels=labels,
        has_mix=has_mix,
        full=_format(full, has_mix),
        top_words=[[pick_top_words(x * totals[y], _TOP_WORDS) for x in (1, -1)] for y in labels],
        texts=[
            (file_rows[row], shade_passages(texts[row], list(own), labels, full, has_mix))
            for row, own in groupby(explanations, lambda x: x.row)
        ],
    )


def _format(value: float, is_share: bool, sign: str = "") -> str:
    return use_minus_sign(format(value, f"{sign}z.0%" if is_share else f"{sign}z.2f"))
