"""SemEval-2007's six raters, and the model against one of them. It needs `EMODIST_DATA`."""

import os
import shutil
from collections.abc import Iterator
from itertools import combinations, cycle, islice, product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.common import record
from emodist import EmotionModel
from emodist.corpus import semeval
from emodist.corpus.emotions import BASIC_EMOTIONS
from emodist.evaluation.agreement import estimate_alpha, measure_agreement

DATA = Path(os.environ["EMODIST_DATA"])
DRAWS = 300


def read_raters() -> pd.DataFrame:
    columns = ["text", *BASIC_EMOTIONS, "valence"]
    tables = {
        file.stem: pd.read_csv(file, sep=r"\s+", names=columns, index_col="text")[BASIC_EMOTIONS]
        for file in sorted((DATA / "semeval2007_raters/Annotations").glob("*.txt"))
    }
    return pd.concat(tables, names=["rater"]).swaplevel().astype(float)


def compare_with_one_rater(by_rater: pd.DataFrame) -> Iterator[list[str]]:
    """The fitted model learns from the trial headlines, none of which these raters' files hold."""
    with TemporaryDirectory() as folder:
        for name in semeval.CHECKSUMS:
            shutil.copy(DATA / "semeval2007" / name, folder)
        table = semeval.read(Path(folder)).set_index("id")
    texts = table["text"][by_rater.index.unique("text")]
    trial = table[~table["text"].isin(texts)].sample(125, random_state=0)
    fitted = EmotionModel(floor=0, ceiling=100).fit(trial["text"], trial[BASIC_EMOTIONS])
    unfitted, fitted = (
        measure_agreement(by_rater, pd.DataFrame(x.predict_scores(texts), texts.index, x.labels_))
        for x in (EmotionModel.pretrained(), fitted)
    )
    figures = fitted.labels.assign(unfitted=unfitted.labels["model_r"])
    correlations = ["rater_r", "unfitted", "model_r"]
    for label, row in figures.iterrows():
        alpha = "{alpha:.2f} ({low:.2f} to {high:.2f})".format(**row)
        yield [label, alpha, *(f"{x:.2f}" for x in row[correlations])]
    yield ["mean", *(f"{x:.2f}" for x in figures.mean()[["alpha", *correlations]])]
    gaps = ("{:+.2f} ({:+.2f} to {:+.2f})".format(*x.gap) for x in (unfitted, fitted))
    yield ["less one rater's", "", "", *gaps]


def measure_coverage(by_rater: pd.DataFrame, raters: int, texts: int) -> list[object]:
    """How often a small study's interval holds the alpha of its raters on all the headlines."""
    rng, held = np.random.default_rng(0), []
    names, headlines = (by_rater.index.unique(x) for x in ("rater", "text"))
    panels = [by_rater[by_rater.index.isin(x, level="rater")] for x in combinations(names, raters)]
    truths = [estimate_alpha(panel)["alpha"] for panel in panels]
    for panel, truth in islice(cycle(zip(panels, truths, strict=True)), DRAWS):
        study = panel[panel.index.isin(rng.choice(headlines, texts, False), level="text")]
        found = estimate_alpha(study)
        held.append(truth.between(found["low"], found["high"]).where(found["low"].notna()))
    coverage = pd.DataFrame(held).astype(float).mean()
    return [raters, texts, f"{coverage.mean():.0%}", f"{coverage.min():.0%} ({coverage.idxmin()})"]


if __name__ == "__main__":
    ratings = read_raters()
    header = ["Raters", "Shared texts", "Intervals that hold alpha", "For the worst label"]
    sizes = product([2, 3], [30, 100])
    record("alpha_coverage", header, (measure_coverage(ratings, *size) for size in sizes))
    header = ["Label", "Alpha", "One rater's r", "Model's r, no ratings", "Model's r, 125 ratings"]
    record("agreement", header, compare_with_one_rater(ratings))
