"""The report: one HTML page that loads nothing and runs nothing."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from jinja2 import DictLoader, Environment, StrictUndefined

from emodist.evaluation.metrics import METRICS, row_metrics
from emodist.meta.cp import Decomposition
from emodist.report.plots import pick_colour, plot_label_curve
from emodist.report.tables import Results

_PAGE = Path(__file__).with_name("page.html")
_PARTS = Path(__file__).with_name("parts.html")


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
            texts[uses[:, r].argmax()],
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


def render_template(page: Path, **values: object) -> str:
    """A page can import `parts.html` alone, so these two files are all that it depends on."""
    environment = Environment(
        loader=DictLoader({_PARTS.name: _PARTS.read_text("utf-8")}),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.from_string(page.read_text("utf-8")).render(values)


def render_report(
    *,
    title: str,
    about: str,
    results: Results,
    reference: str,
    examples: Mapping[str, Sequence[Example]],
    fit: float | None = None,
    components: Sequence[Component] = (),
) -> str:
    """`examples` are the `reference` method's. With `components`, it is the paper's study."""
    curve, labels = results.label_curve, results.emotions["label"].unique()
    return render_template(
        _PAGE,
        title=title,
        about=about,
        results=results,
        reference=reference,
        plots=[] if curve.empty else [plot_label_curve(curve, metric) for metric in METRICS],
        labels=[(label, pick_colour(number, len(labels))) for number, label in enumerate(labels)],
        fit=fit,
        components=components,
        examples=examples,
    )
