"""`emodist evaluate`"""

from argparse import Namespace
from pathlib import Path

import pandas as pd

from emodist.cli.common import load_ratings, make_backbone, make_method, say, select_usable_rows
from emodist.corpus.output import require_writable
from emodist.errors import InputError
from emodist.files import atomic_write


def run(options: Namespace) -> None:
    name = Path(options.files[0]).stem
    report = options.report or Path(f"{'stdin' if name == '-' else name}.report.html")
    require_writable(report, options.files, [".html", ".htm"])
    ratings = load_ratings(options)

    from emodist.evaluation.cross_validation import (
        FOLDS,
        MIN_ROWS,
        CrossValidation,
        compare_methods,
    )
    from emodist.report.page import pick_extreme_examples, render_report
    from emodist.report.tables import Results, format_plain_text
    from emodist.text.tokens import tokenize
    from emodist.text.vector_sources import open_vectors
    from emodist.text.vectors import WordTable, lookup_corpus_words

    names = [*(options.methods or ["transfer", "edl_meta"]), "mean"]
    methods = {method: make_method(method, options) for method in names}
    data = CrossValidation(*select_usable_rows(ratings, options, MIN_ROWS), options.seed)
    texts = data.texts.tolist()

    # Texts and words are encoded once, for all the folds.
    if "transfer" in methods:
        vectors = WordTable.from_words(texts, make_backbone(options).embed(texts))
        methods["transfer"].set_params(features=vectors.lookup)
    if on_words := [method for method, x in methods.items() if hasattr(x, "vectors")]:
        try:
            tokens = tokenize(texts)
            matrix = lookup_corpus_words(
                open_vectors(methods[on_words[0]].vectors, options.device), tokens
            )
            for method in on_words:
                methods[method].set_params(vectors=WordTable.from_words(tokens.words, matrix))
        except InputError as error:
            if options.methods or options.vectors:
                raise
            say(f"edl_meta is left out. {error}")
            del methods["edl_meta"]

    study = compare_methods(data, methods)
    results = Results(study.comparisons, study.label_curve, study.emotions, published=False)
    page = render_report(
        title=", ".join(Path(file).name for file in options.files),
        about=f"{len(texts):,} texts with an emotion, in {FOLDS}-fold cross-validation. "
        + study.advice,
        results=results,
        reference=names[0],
        examples=pick_extreme_examples(pd.Series(texts), data.truth, study.predicted),
    )
    with atomic_write(report) as partial:
        partial.write_text(page, "utf-8")
    print(format_plain_text(results.comparison("methods", ["kl", "euclidean", "intersection"])))
    print(study.advice)
    say(f"The report is {report}.")
