"""A word's effect: the prediction for its passage, less the prediction without the word.

This is leave-one-out occlusion (Li, Monroe & Jurafsky 2016). A passage has a bounded number of
words, so the cost grows in step with a text's length.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from emodist.batches import batch_in_order
from emodist.errors import InputError
from emodist.text.passages import Passage, split_into_passages

_PASSAGES_AT_ONCE = 1 << 7
_DIGITS = 6  # the rest is the rounding error of 32 bits


class Explanation(NamedTuple):
    row: int  # the text's position
    passage: Passage
    prediction: np.ndarray  # (labels,): shares, or scores where the model has no mix
    effects: np.ndarray  # (words, labels)

    def select_labels(self, at: list[int]) -> "Explanation":
        return self._replace(prediction=self.prediction[at], effects=self.effects[:, at])


def is_of_scores(model: Any, measure: str | None) -> bool:
    """Shares are explained by default, where the model has them."""
    known = ["share"] * model.has_mix_ + ["score"] * model.has_scores_
    if measure not in (None, *known):
        raise InputError(f"For this model, the measure is {' or '.join(known)}, not {measure}.")
    return (measure or known[0]) == "score"


def explain_words(model: Any, texts: list[str], of_scores: bool) -> pd.DataFrame:
    """A row a word. A text without a prediction has none."""
    backbone = getattr(model, "backbone_", None)
    wanted = backbone.check_readable(texts) if backbone else [True] * len(texts)
    explanations = list(explain_passages(model, texts, wanted, of_scores))
    return tabulate_effects(model.labels_, texts, explanations)


def explain_passages(
    model: Any, texts: Sequence[str], wanted: Iterable[bool], of_scores: bool = False
) -> Iterator[Explanation]:
    """For a caller that has checked the texts' language. `of_scores`: even if there is a mix."""
    variants = (
        (row, passage, _leave_each_word_out(texts[row], passage))
        for row, passage in find_passages(texts, wanted)
    )
    for batch in batch_in_order(variants, _PASSAGES_AT_ONCE, lambda x: sum(map(len, x[2]))):
        predicted = predict_unchecked(
            model, [text for *_, some in batch for text in some], of_scores
        )
        blocks = np.split(predicted, np.cumsum([len(some) for *_, some in batch[:-1]], dtype=int))
        for (row, passage, _), block in zip(batch, blocks, strict=True):
            effects = (block[0] - block[1:]).round(_DIGITS) + 0  # -0.0 + 0 is 0.0
            yield Explanation(row, passage, block[0], effects)


def find_passages(texts: Sequence[str], wanted: Iterable[bool]) -> Iterator[tuple[int, Passage]]:
    for row, (text, is_wanted) in enumerate(zip(texts, wanted, strict=True)):
        yield from ((row, passage) for passage in split_into_passages(text if is_wanted else ""))


def predict_unchecked(model: Any, texts: list[str], of_scores: bool = False) -> np.ndarray:
    """What is left of a text may look foreign, or be blank, and still needs a prediction."""
    if hasattr(model, "predict_rows"):
        records = model.predict_rows(texts, np.ones(len(texts), bool))
        return np.asarray(records["scores" if of_scores or not model.has_mix_ else "mix"])
    return np.asarray(model.predict([text if text.strip() else "." for text in texts]))


def tabulate_effects(
    labels: list[str], texts: Sequence[str], explanations: Sequence[Explanation]
) -> pd.DataFrame:
    places = [(x.row, *span) for x in explanations for span in x.passage.words]
    table = pd.DataFrame(places, columns=["row", "start", "end"], dtype="int64")
    table["word"] = pd.Series([texts[row][start:end] for row, start, end in places], dtype=object)
    effects = np.vstack([np.empty((0, len(labels))), *(x.effects for x in explanations)])
    return table.join(pd.DataFrame(effects, columns=[f"effect_{label}" for label in labels]))


def _leave_each_word_out(text: str, passage: Passage) -> list[str]:
    """The whole passage comes first. A space keeps the word's neighbours from joining."""
    first, last, words = passage
    return [text[first:last], *(f"{text[first:start]} {text[end:last]}" for start, end in words)]
