"""The pipeline's report on one corpus: the paper's study."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from emodist.evaluation.metrics import row_metrics
from emodist.meta.cp import Decomposition
from emodist.report.layout import render_template
from emodist.report.plots import colour_labels, plot_label_curves
from emodist.report.tables import Results

_PAGE = Path(__file__).with_name("page.html")


class Component(NamedTuple):
    words: list[tuple[str, float]]  # the heaviest, each with its share of the squared weights
    text: str  # the one that uses the component most


class Example(NamedTuple):
    text: str
    kl: float
    truth: list[float]
    predicted: list[float]


def describe_components(
    decomposition: Decomposition, words: Sequence[str], texts: Sequence[str], shown: int = 8
) -> list[Component]:
    """The largest component first."""
    shares, uses = decomposition.word_factors**2, np.abs(decomposition.sentence_factors)
    return [
        Component(
            [(str(words[i]), shares[i, r]) for i in np.argsort(-shares[:, r])[:shown]],
            texts[int(uses[:, r].argmax())],
        )
        for r in np.argsort(-np.linalg.norm(uses, axis=0))
    ]


def pick_extreme_examples(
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


def render_report(
    *,
    title: str,
    about: str,
    results: Results,
    reference: str,
    examples: Mapping[str, Sequence[Example]],
    fit: float,
    components: Sequence[Component],
) -> str:
    """`examples` are the `reference` method's."""
    return render_template(
        _PAGE,
        title=title,
        about=about,
        results=results,
        reference=reference,
        plots=plot_label_curves(results.label_curve),
        labels=colour_labels(results.emotions["label"].unique().tolist()),
        fit=fit,
        components=components,
        examples=examples,
    )
