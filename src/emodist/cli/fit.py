"""`emodist fit`"""

from argparse import Namespace

from emodist.cli.common import load_ratings, make_method, say
from emodist.cli.validation import (
    make_methods,
    select_readable_rows,
    select_rows_with_emotion,
    share_word_vectors,
)
from emodist.evaluation.splits import FOLDS
from emodist.storage import require_model_folder


def run(options: Namespace) -> None:
    require_model_folder(options.output)
    ratings, name = load_ratings(options), options.method

    from emodist.evaluation.verdict import describe_rows, describe_verdict

    methods, model = make_methods([name], options), make_method(name, options)
    # The reader has applied these already. The model records them for `score`.
    model.set_params(floor=ratings.layouts[0].floor, ceiling=ratings.layouts[0].ceiling)
    if name == "transfer":
        validation = model.fit_unchecked(ratings.texts, ratings.scores).validation_
    else:
        from emodist.evaluation.cross_validation import CrossValidation

        readable = select_readable_rows(ratings, methods, options)
        texts, scores = select_rows_with_emotion(*readable, at_least=FOLDS)
        model.fit_unchecked(texts, scores, ratings.unlabelled)
        share_word_vectors(methods, texts, options)
        data = CrossValidation(texts, scores, options.seed)
        validation = data.compare_with_mean(data.predict_out_of_fold(name, methods[name]))
    model.layouts_ = [layout.to_settings() for layout in ratings.layouts]
    model.save(options.output)
    say(f"Saved the model of {', '.join(model.labels_)} in {options.output}.")

    print(f"Cross-validated on {describe_rows(validation)}:")
    print(f"{'':20}{'KL (lower is better)':>22}{'overlap with the ratings':>27}")
    for key, title in ("model", "this model"), ("mean", "always the mean"):
        print(f"{title:20}{validation[key]['kl']:22.3f}{validation[key]['intersection']:27.0%}")
    print(describe_verdict("The model", validation))
    if not validation["beats_mean"]:
        print("Rate more texts (emodist suggest) before you rely on it.")
