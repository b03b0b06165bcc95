"""Raw files to texts, distributions and seeded splits."""

from pathlib import Path
from typing import Any

import pandas as pd

from emodist.corpus import sample, semeval
from emodist.corpus.layout import Layout
from emodist.corpus.ratings import read_ratings
from emodist.corpus.scores import as_distributions
from emodist.stages.artifacts import Artifacts
from emodist.stages.params import Params, run_stage

BUILT_IN: dict[str, Any] = {"sample": sample.read, "semeval": semeval.read}


def _read_own_corpus(folder: Path, layout: Layout) -> tuple[pd.Series, pd.DataFrame]:
    ratings = read_ratings([str(file) for file in sorted(folder.iterdir())], layout)
    print(*ratings.notes, sep="\n")
    return pd.Series(ratings.texts, ratings.scores.index), ratings.scores


def main(params: Params, corpus: str) -> None:
    data, settings = Artifacts(corpus), params.normalise
    if corpus in BUILT_IN:
        table = BUILT_IN[corpus](data.folder / "raw").set_index("id")
        texts, scores = table["text"], table.drop(columns="text")
    else:
        layout = Layout.from_settings(dict(params.reading.get(corpus, {})))
        texts, scores = _read_own_corpus(data.folder / "raw", layout)
        if settings.all_zero == "uniform":  # they have no mix to learn or to test on
            texts, scores = texts[scores.any(axis=1)], scores[scores.any(axis=1)]
    labels, distributions = as_distributions(scores, settings.all_zero)

    data.save_table("texts", texts.to_frame("text"))
    data.save_table("ratings", scores)
    data.save_table("distributions", pd.DataFrame(distributions, texts.index, labels))
    percent = settings.labelled_percent[corpus]
    # The paper's splits are of rows.
    splits = data.save_splits(percent, settings.seeds, by_group=corpus not in BUILT_IN)
    print(f"{len(texts):,} texts; {len(splits)} splits with {len(splits[0].labelled):,} labelled")


if __name__ == "__main__":
    run_stage(main)
