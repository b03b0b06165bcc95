"""`emodist evaluate`"""

from argparse import Namespace
from pathlib import Path

import pandas as pd

from emodist.cli.common import load_ratings, make_backbone, say
from emodist.cli.validation import (
    make_methods,
    select_readable_rows,
    select_rows_with_emotion,
    share_word_vectors,
)
from emodist.corpus.output import require_writable
from emodist.errors import InputError
from emodist.files import atomic_write


def run(options: Namespace) -> None:
    name = Path(options.files[0]).stem
    report = options.report or Path(f"{'stdin' if name == '-' else name}.report.html")
    require_writable(report, options.files, [".html", ".htm"])
    ratings = load_ratings(options)

    from emodist.evaluation.cross_validation import MIN_ROWS, CrossValidation, compare_methods
    from emodist.report.page import pick_extreme_examples, render_report
    from emodist.report.tables import Results, format_plain_text
    from emodist.text.vectors import WordTable

    methods = make_methods([*(options.methods or ["transfer", "edl_meta"]), "mean"], options)
    readable, readable_scores = select_readable_rows(ratings, methods, options)
    texts, scores = select_rows_with_emotion(readable, readable_scores, MIN_ROWS)
    data, notes = CrossValidation(texts, scores, options.seed), []
    data.require_enough_groups()
    try:
        share_word_vectors(methods, texts, options)
    except InputError as error:
        if options.methods or options.vectors:
            raise
        notes.append(f"edl_meta is left out. {error}")
        say(*notes)
        del methods["edl_meta"]

    known = {}
    if model := methods.get("transfer"):
        # Texts are encoded once, for all the folds. The predictions are those that `fit` judges.
        vectors = WordTable.from_words(readable, make_backbone(options).embed(readable))
        model.set_params(features=vectors.lookup).fit_unchecked(readable, readable_scores)
        known["transfer"] = model.out_of_fold_

    study, tested = compare_methods(data, methods, known), data.folds.tested
    results = Results(study.comparisons, study.label_curve, study.emotions, published=False)
    if left_out := len(ratings.texts) - len(texts):
        notes.append(f"Left out, as without emotion or in another language: {left_out:,}.")
    page = render_report(
        title=", ".join(Path(file).name for file in options.files),
        about=" ".join([*study.findings, *notes]),
        results=results,
        reference=next(iter(methods)),
        examples=pick_extreme_examples(
            pd.Series(data.texts[tested]), data.truth.iloc[tested], study.predicted
        ),
    )
    with atomic_write(report) as partial:
        partial.write_text(page, "utf-8")
    print(format_plain_text(results.comparison("methods", ["kl", "euclidean", "intersection"])))
    print(*study.findings, sep="\n")
    say(f"The report is {report}.")
