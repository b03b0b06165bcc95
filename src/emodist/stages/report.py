"""Everything about one corpus, on one self-contained page."""

import pandas as pd

from emodist.meta.cp import Decomposition
from emodist.report.examples import components, extremes
from emodist.report.page import render
from emodist.report.tables import Results
from emodist.stages.artifacts import Artifacts
from emodist.stages.common import Params, run, writing

CREDITS = {
    "sample": "A language model invented and scored these headlines. They are model-labelled: "
    "a demonstration, not evidence.",
    "semeval": "SemEval-2007 Task 14 is the work of Strapparava & Mihalcea (2007) and their "
    "annotators.",
}


def main(params: Params, corpus: str) -> None:
    data = Artifacts(corpus)
    texts, truth, splits = data.texts(), data.distributions(), data.splits()
    first, decomposition = splits[0], Decomposition(**data.arrays("decomposition"))
    tested = truth.iloc[first.test]
    predicted = pd.DataFrame(data.predictions("edl_meta")[0], tested.index, tested.columns)
    page = render(
        title=corpus,
        about=f"{len(texts):,} texts, in {len(splits)} random splits with {len(first.labelled):,} "
        f"labelled and {len(first.test):,} to test on. {CREDITS.get(corpus, '')}",
        results=Results.read(data.metrics, published=corpus == "semeval"),
        reference="edl_meta",
        fit=float(decomposition.fits[-1]),
        components=components(decomposition, data.arrays("vectors")["words"], texts.tolist()),
        examples=extremes(texts.iloc[first.test], tested, predicted),
    )
    with writing(data.folder / "report.html") as partial:
        partial.write_text(page, "utf-8")


if __name__ == "__main__":
    run(main)
