"""`emodist fit`"""

from argparse import Namespace
from typing import Any

import pandas as pd

from emodist.cli.common import load_ratings, make_method, say
from emodist.cli.validation import (
    make_methods,
    report_agreement,
    require_mix_for,
    select_readable_rows,
    select_rows_with_emotion,
    share_word_vectors,
)
from emodist.evaluation.scores import describe_labels, format_scores, judge_shares
from emodist.evaluation.splits import FOLDS
from emodist.evaluation.verdict import describe_rows, describe_verdict
from emodist.storage import require_model_folder


def run(options: Namespace) -> None:
    require_model_folder(options.output)
    ratings, name = load_ratings(options), options.method
    require_mix_for(name, ratings)
    methods, labels = make_methods([name], options, ratings), list(ratings.scores.columns)
    # The reader has taken the floor off the ratings. The model puts it back on its scores.
    model = make_method(name, options).set_params(**ratings.scale._asdict())
    if name == "transfer":
        validation = model.fit_unchecked(ratings.texts, ratings.scores).validation_
        out_of_fold = pd.DataFrame(model.out_of_fold_scores_, columns=labels)
    else:
        from emodist.evaluation.cross_validation import CrossValidation

        readable = select_readable_rows(ratings, methods, options)
        texts, scores = select_rows_with_emotion(*readable, at_least=FOLDS)
        model.fit_unchecked(texts, scores, ratings.unlabelled)
        share_word_vectors(methods, texts, options, model.vectors_)
        data = CrossValidation(texts, scores, options.seed)
        shares, out_of_fold = data.predict_out_of_fold(name, methods[name]), None
        rated = scores.to_numpy()[data.folds.tested]
        validation = data.compare_with_mean(shares) | {"rated_rows": len(rated)}
        validation["labels"] = judge_shares(labels, rated, shares, data.folds)
    model.layouts_ = [layout.to_settings() for layout in ratings.layouts]
    model.save(options.output)
    say(f"Saved the model of {', '.join(labels)} in {options.output}.")

    print(f"Each label, cross-validated on {validation['rated_rows']:,} texts:")
    print(format_scores(validation["labels"]), describe_labels(validation["labels"]), sep="\n")
    if ratings.has_mix:
        _print_mix(validation)
    if not validation["beats_mean"]:
        print("Rate more texts (emodist rate, or suggest) before you rely on it.")
    report_agreement(ratings, out_of_fold)


def _print_mix(validation: dict[str, Any]) -> None:
    print(f"\nThe mix, cross-validated on {describe_rows(validation)}:")
    print(f"{'':20}{'KL (lower is better)':>22}{'overlap with the ratings':>27}")
    for key, title in ("model", "this model"), ("mean", "always the mean"):
        print(f"{title:20}{validation[key]['kl']:22.3f}{validation[key]['intersection']:27.0%}")
    print(describe_verdict("The model", validation))
