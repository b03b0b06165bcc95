"""Estimators from the options of `fit` and `evaluate`."""

from argparse import Namespace
from inspect import signature

from emodist import baselines
from emodist.corpus.ratings import Ratings
from emodist.errors import InputError
from emodist.estimator import Estimator
from emodist.report.study import CrossValidation
from emodist.transfer.backbone import Backbone


def backbone_of(options: Namespace) -> Backbone:
    return Backbone.named(options.encoder or "small", options.device)


def estimator(method: str, options: Namespace) -> Estimator:
    if method not in baselines.names():
        raise InputError(f"{method} is not a method. They are {', '.join(baselines.names())}.")
    offers = {
        "encoder": options.encoder or "small",
        "vectors": options.vectors or backbone_of(options).name,
        "device": options.device,
        "random_state": options.seed,
    }
    kind = baselines.find(method)
    return kind(**{name: x for name, x in offers.items() if name in signature(kind).parameters})


def with_emotion(ratings: Ratings, options: Namespace, at_least: int) -> CrossValidation:
    """The rows that have a mix to learn and to test on."""
    usable = ratings.scores.any(axis=1).to_numpy()
    if not options.vectors or options.command == "evaluate":
        usable = usable & backbone_of(options).readable(ratings.texts)
    if usable.sum() < at_least:
        raise InputError(
            f"This needs at least {at_least} different texts with a score above 0, and "
            f"{', '.join(options.files)} has {usable.sum()}."
        )
    texts = [text for text, used in zip(ratings.texts, usable, strict=True) if used]
    return CrossValidation(texts, ratings.scores[usable], options.seed)
