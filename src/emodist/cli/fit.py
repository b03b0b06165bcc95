"""`emodist fit`"""

from argparse import Namespace
from typing import Any

from emodist.cli.common import ratings_of, say
from emodist.errors import InputError
from emodist.storage import require_room


def run(options: Namespace) -> None:
    require_room(options.output)
    if options.vectors and options.method == "transfer":
        raise InputError("--vectors is for --method edl_meta.")
    ratings = ratings_of(options)

    # These take a second to import, which a faulty file need not wait for.
    from emodist.cli.methods import estimator, with_emotion
    from emodist.evaluation.validation import against_mean

    model: Any = estimator(options.method, options)
    if options.method == "transfer":
        validation = model.fit(ratings.texts, ratings.scores).validation_
    else:
        data = with_emotion(ratings, options, at_least=5)
        model.fit(data.texts, data.scores, ratings.unlabelled)
        twin = estimator(options.method, options).set_params(vectors=model.vectors_)
        predicted = data.in_order(data.predict("Cross-validating", twin, data.splits))
        validation = against_mean(data.truth.to_numpy(), predicted, data.folds)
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
