"""`emodist evaluate`"""

from argparse import Namespace
from pathlib import Path

import pandas as pd

from emodist.cli.common import ratings_of, say
from emodist.corpus.output import require_writable
from emodist.errors import InputError
from emodist.files import replacing


def run(options: Namespace) -> None:
    name = Path(options.files[0]).stem
    report = options.report or Path(f"{'stdin' if name == '-' else name}.report.html")
    require_writable(report, options.files, [".html", ".htm"])
    ratings = ratings_of(options)

    # These take seconds to import, which a faulty file need not wait for.
    from emodist.cli.methods import backbone_of, estimator, with_emotion
    from emodist.report.examples import extremes
    from emodist.report.page import render
    from emodist.report.study import FOLDS, MIN_ROWS, study
    from emodist.report.tables import plain_text
    from emodist.text.sources import open_vectors
    from emodist.text.tokens import tokenize
    from emodist.text.vectors import WordTable, covering

    names = [*(options.methods or ["transfer", "edl_meta"]), "mean"]
    methods = {method: estimator(method, options) for method in names}
    data = with_emotion(ratings, options, MIN_ROWS)
    texts = data.texts.tolist()

    # Texts and words are encoded once, for all the folds.
    if "transfer" in methods:
        vectors = WordTable.of(texts, backbone_of(options).embed(texts))
        methods["transfer"].set_params(features=vectors.lookup)
    if on_words := [method for method, x in methods.items() if hasattr(x, "vectors")]:
        try:
            tokens = tokenize(texts)
            matrix = covering(open_vectors(methods[on_words[0]].vectors), tokens)
            for method in on_words:
                methods[method].set_params(vectors=WordTable.of(tokens.words, matrix))
        except InputError as error:
            if options.methods or options.vectors:
                raise
            say(f"edl_meta is left out. {error}")
            del methods["edl_meta"]

    found = study(data, methods)
    page = render(
        title=", ".join(Path(file).name for file in options.files),
        about=f"{len(texts):,} texts with an emotion, in {FOLDS}-fold cross-validation. "
        + found.advice,
        results=found.results,
        reference=names[0],
        examples=extremes(pd.Series(texts), data.truth, found.predicted),
    )
    with replacing(report) as partial:
        partial.write_text(page, "utf-8")
    print(plain_text(found.results.comparison("methods", ["kl", "euclidean", "intersection"])))
    print(found.advice)
    say(f"The report is {report}.")
