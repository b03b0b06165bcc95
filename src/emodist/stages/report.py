"""Everything about one corpus, on one self-contained page."""

import pandas as pd

from emodist.meta.cp import Decomposition
from emodist.report.page import describe_components, pick_extreme_examples, render_report
from emodist.report.tables import Results
from emodist.stages.artifacts import Artifacts
from emodist.stages.params import Params, run_stage

CREDITS = {
    "sample": "A language model invented and scored these headlines. They are model-labelled: "
    "a demonstration, not evidence.",
    "semeval": "SemEval-2007 Task 14 is the work of Strapparava & Mihalcea (2007) and their "
    "annotators.",
}


def main(params: Params, corpus: str) -> None:
    data = Artifacts(corpus)
    texts, truth, splits = data.load_texts(), data.load_distributions(), data.load_splits()
    first, decomposition = splits[0], Decomposition(**data.load_arrays("decomposition"))
    tested = truth.iloc[first.test]
    predicted = pd.DataFrame(data.load_predictions("edl_meta")[0], tested.index, tested.columns)
    page = render_report(
        title=corpus,
        about=f"{len(texts):,} texts, in {len(splits)} random splits with {len(first.labelled):,} "
        f"labelled and {len(first.test):,} to test on. {CREDITS.get(corpus, '')}",
        results=Results.read(data.metrics, published=corpus == "semeval"),
        reference="edl_meta",
        fit=float(decomposition.fits[-1]),
        components=describe_components(
            decomposition, data.load_arrays("vectors")["words"], texts.tolist()
        ),
        examples=pick_extreme_examples(texts.iloc[first.test], tested, predicted),
    )
    data.save_text("report.html", page)


if __name__ == "__main__":
    run_stage(main)
