"""`emodist evaluate`"""

from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from emodist.cli.common import load_ratings, make_backbone, say
from emodist.cli.validation import (
    make_methods,
    report_agreement,
    require_mix_for,
    select_readable_rows,
    select_rows_with_emotion,
    share_word_vectors,
)
from emodist.corpus.output import require_writable
from emodist.corpus.ratings import Ratings
from emodist.errors import InputError

if TYPE_CHECKING:
    from emodist.evaluation.study import Study


def run(options: Namespace) -> None:
    name = Path(options.files[0]).stem
    report = options.report or Path(f"{'stdin' if name == '-' else name}.report.html")
    require_writable(report, options.files, [".html", ".htm"])
    ratings, notes = load_ratings(options), list[str]()
    study = _make_study(ratings, options, notes)

    from emodist.evaluation.scores import format_scores
    from emodist.report.evaluation import render_evaluation
    from emodist.report.layout import write_page
    from emodist.report.tables import Results, format_plain_text

    labels = {row["label"]: row for row in study.labels.to_dict("records")}
    print(format_scores(labels), *study.findings, sep="\n")
    if mix := study.mix:
        results = Results(mix.comparisons, mix.label_curve, mix.emotions, published=False)
        methods = results.comparison("methods", ["kl", "euclidean", "intersection"])
        print("\nThe mix:", format_plain_text(methods), *mix.findings, sep="\n")
    positions = pd.Index(ratings.texts).get_indexer(pd.Index(study.texts))
    study = study._replace(agreement=report_agreement(ratings, study.predicted.set_axis(positions)))

    title = ", ".join(Path(file).name for file in options.files)
    write_page(render_evaluation(title, study, notes), report)
    say(f"The report is {report}.")


def _make_study(ratings: Ratings, options: Namespace, notes: list[str]) -> "Study":
    """What is left out is added to the `notes`."""
    from emodist.evaluation.cross_validation import MIN_ROWS, CrossValidation, compare_methods
    from emodist.evaluation.study import study_scores, study_shares
    from emodist.text.vectors import WordTable

    names = options.methods or (["transfer", "edl_meta"] if options.vectors else ["transfer"])
    methods = make_methods([*names, "mean"], options, ratings)
    first = names[0]
    for name in first, *(x for x in names if x != "mean"):
        require_mix_for(name, ratings)
    texts, scores = select_readable_rows(ratings, methods, options)
    if foreign := len(ratings.texts) - len(texts):
        notes.append(f"Left out, as in another language: {foreign:,}.")

    if ratings.has_mix:
        data = CrossValidation(*select_rows_with_emotion(texts, scores, MIN_ROWS), options.seed)
        if neutral := len(texts) - len(data.texts):
            notes.append(f"Left out of the mix, as without emotion: {neutral:,}.")
        data.require_enough_groups()
        share_word_vectors(methods, data.texts.tolist(), options)
    elif len(texts) < MIN_ROWS:
        raise InputError(f"This needs at least {MIN_ROWS} different texts; there are {len(texts)}.")

    known, floor = {}, ratings.scale.floor or 0
    if model := methods.get("transfer"):
        # Texts are encoded once, for all the folds. The predictions are those that `fit` judges.
        vectors = WordTable.from_words(texts, make_backbone(options).embed(texts))
        model.set_params(features=vectors.lookup, **ratings.scale._asdict())
        model.fit_unchecked(texts, scores)
        known = {"transfer": model.out_of_fold_} if ratings.has_mix else {}
    mix = compare_methods(data, methods, known) if ratings.has_mix else None
    if mix and first != "transfer":
        return study_shares(first, data, floor, mix.predicted.to_numpy())._replace(mix=mix)
    everything = CrossValidation(texts, scores, options.seed)
    everything.require_enough_groups()
    predict = partial(methods[first].predict_split_scores, texts, scores.to_numpy())
    return study_scores(first, everything, floor, predict)._replace(mix=mix)
