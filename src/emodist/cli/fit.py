"""`emodist fit`"""

from argparse import Namespace

from emodist.cli.common import load_ratings, make_method, say, select_usable_rows
from emodist.errors import InputError
from emodist.evaluation.metrics import compare_with_mean
from emodist.storage import require_model_folder


def run(options: Namespace) -> None:
    require_model_folder(options.output)
    if options.vectors and options.method == "transfer":
        raise InputError("--vectors is for --method edl_meta.")
    ratings = load_ratings(options)

    model = make_method(options.method, options)
    if options.method == "transfer":
        validation = model.fit(ratings.texts, ratings.scores).validation_
    else:
        from emodist.evaluation.cross_validation import CrossValidation

        data = CrossValidation(*select_usable_rows(ratings, options, at_least=5), options.seed)
        model.fit(data.texts, data.scores, ratings.unlabelled)
        unfitted = make_method(options.method, options).set_params(vectors=model.vectors_)
        predicted = data.restore_order(data.predict("Cross-validating", unfitted, data.splits))
        validation = compare_with_mean(data.truth.to_numpy(), predicted, data.folds)
    model.save(options.output)
    say(f"Saved the model of {', '.join(model.labels_)} in {options.output}.")

    print(f"Cross-validated on {validation['rows']:,} texts:")
    print(f"{'':20}{'KL (lower is better)':>22}{'overlap with the ratings':>27}")
    for name, title in ("model", "this model"), ("mean", "always the mean"):
        print(f"{title:20}{validation[name]['kl']:22.3f}{validation[name]['intersection']:27.0%}")
    if validation["beats_mean"]:
        print("The model is better than always predicting the mean.")
    else:
        print(
            "The model is no better than always predicting the mean, as far as these rows can "
            "show. Rate more of them (emodist suggest) before you rely on it."
        )
