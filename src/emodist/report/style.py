"""The report on one corpus of the style study, and the tables that the docs share with it."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from sklearn.manifold import TSNE

from emodist.report.layout import render_template
from emodist.report.plots import draw_svg, pick_colour
from emodist.report.tables import Cell, TextTable

MEASURES = {
    "chance": "Chance",
    "origin_accuracy": "Label from the source corpus alone",
    "tfidf_accuracy": "TF-IDF classifier",
    "supervised_accuracy": "Best supervised classifier",
    "style_probe": "Style probe",
    "content_probe": "Content probe",
    "content_word_overlap": "Words read from the content vector",
    "frame_probe": "Frame probe",
    "reconstruction_overlap": "Reconstruction overlap",
    "transfer_accuracy": "Transfer accuracy",
    "tfidf_transfer_accuracy": "Transfer accuracy, by TF-IDF",
    "word_overlap": "Word overlap",
    "bleu": "BLEU against people's rewrites",
    "perplexity_ratio": "Perplexity over the sources'",
    "rare_words_kept": "Rare words kept",
    "unchanged": "Left unchanged",
    "only_added_to": "Only a clause added, at either end",
    "only_inserted": "Only words or a clause added",
}
_EXAMPLES = 30
_PAGE = Path(__file__).with_name("style.html")


class StyleResults(NamedTuple):
    metrics: Mapping[str, float]
    rewrites: pd.DataFrame
    codes: Mapping[str, np.ndarray]  # style, content and label, of the test rows
    history: pd.DataFrame


def tabulate_measures(columns: Mapping[str, Mapping[str, float]]) -> TextTable:
    """A row for each measure that any of the `columns` has."""
    rows = [
        [Cell(title), *(_format_figure(name, metrics.get(name)) for metrics in columns.values())]
        for name, title in MEASURES.items()
        if any(name in metrics for metrics in columns.values())
    ]
    return TextTable(["", *columns], rows)


def tabulate_ablations(rows: pd.DataFrame) -> TextTable:
    names = (
        "style_probe content_probe reconstruction_overlap transfer_accuracy word_overlap".split()
    )
    body = [
        [Cell(f"`{row['name']}`"), Cell(f"`{row['corpus']}`"), Cell(f"{row['steps']:,}")]
        + [_format_figure(x, row[x]) for x in [*names, "kl_content"]]
        for row in rows.to_dict("records")
    ]
    return TextTable(
        ["", "Corpus", "Steps", *(MEASURES[x] for x in names), "KL of content, nats"], body
    )


def tabulate_transfer(rewrites: pd.DataFrame) -> TextTable:
    """The share of the rewrites from each label that the judge gives to each target."""
    hits = rewrites["judged"] == rewrites["target"]
    shares = hits.groupby([rewrites["label"], rewrites["target"]]).mean().unstack()
    rows = [[Cell(str(x)), *(_format_figure("", y) for y in row)] for x, row in shares.iterrows()]
    return TextTable(["From", *(f"to {x}" for x in shares.columns)], rows)


def render_style_report(title: str, about: str, runs: Mapping[str, StyleResults]) -> str:
    """Every run has rewritten the same rows, so the examples are the same for all."""
    first = next(iter(runs.values())).rewrites
    picked = first.sample(min(_EXAMPLES, len(first)), random_state=0).index
    return render_template(
        _PAGE,
        title=title,
        about=about,
        measures=tabulate_measures({name: run.metrics for name, run in runs.items()}),
        spaces=[
            _plot_space(x, part, run) for x, run in runs.items() for part in ("style", "content")
        ],
        curves=[x for name, run in runs.items() for x in _plot_history(name, run.history)],
        matrices={name: tabulate_transfer(run.rewrites) for name, run in runs.items()},
        examples=[{name: run.rewrites.loc[row] for name, run in runs.items()} for row in picked],
    )


def _format_figure(name: str, value: float | None) -> Cell:
    digits = 1 if name in ("bleu", "kl_content") else 3
    return Cell("" if pd.isna(value) else f"{value:.{digits}f}")


def _plot_space(name: str, part: str, run: StyleResults) -> str:
    vectors, labels = run.codes[part], run.codes["label"]
    tsne = TSNE(perplexity=min(30, len(vectors) / 4), init="random", max_iter=500, random_state=0)
    points, names = tsne.fit_transform(vectors), np.unique(labels)

    def draw(axes: Axes) -> None:
        axes.set(xticks=[], yticks=[])
        for number, label in enumerate(names):
            shade = pick_colour(number, len(names))
            axes.plot(*points[labels == label].T, ".", ms=4, alpha=0.6, color=shade, label=label)

    return draw_svg(f"{name}: {part}", draw, (5, 4.2))


def _plot_history(name: str, history: pd.DataFrame) -> list[str]:
    """The default model is not variational, and has only its loss."""
    means = history.assign(step=history.index).groupby(history.index * 80 // len(history)).mean()
    plots = {"ELBO, nats a sentence": ["elbo"], "KL, nats a sentence": ["kl_style", "kl_content"]}

    def plot(title: str, terms: list[str]) -> str:
        def draw(axes: Axes) -> None:
            axes.set(xlabel="Step")
            for term in terms:
                axes.plot(means["step"], means[term], label=term)

        return draw_svg(f"{name}: {title}", draw)

    chosen = plots if "elbo" in means else {"loss, nats a token": ["loss"]}
    return [plot(*pair) for pair in chosen.items()]
