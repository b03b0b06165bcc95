"""The corpus's own words and texts, picked to show what the model does."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from emodist.evaluation.metrics import row_metrics
from emodist.meta.cp import Decomposition


class Component(NamedTuple):
    words: list[tuple[str, float]]  # the heaviest, each with its share of the squared weights
    text: str  # the one that uses the component most


class Example(NamedTuple):
    text: str
    kl: float
    truth: list[float]
    predicted: list[float]


def components(
    decomposition: Decomposition, words: Sequence[str], texts: Sequence[str], shown: int = 8
) -> list[Component]:
    """The largest component first."""
    shares, uses = decomposition.word_factors**2, np.abs(decomposition.sentence_factors)
    return [
        Component(
            [(str(words[i]), shares[i, r]) for i in np.argsort(-shares[:, r])[:shown]],
            texts[uses[:, r].argmax()],
        )
        for r in np.argsort(-np.linalg.norm(uses, axis=0))
    ]


def extremes(
    texts: pd.Series, truth: pd.DataFrame, predicted: pd.DataFrame, shown: int = 6
) -> dict[str, list[Example]]:
    """The predictions with the lowest KL, and those with the highest."""
    p, q = truth.to_numpy(), predicted.to_numpy()
    kl = row_metrics(p, q)["kl"]
    order = np.argsort(kl, kind="stable")
    return {
        title: [Example(texts.iloc[i], kl[i], p[i].tolist(), q[i].tolist()) for i in rows[:shown]]
        for title, rows in {"Best": order, "Worst": order[::-1]}.items()
    }
