"""Which model a comparison uses, and what it measures."""

import os
import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from emodist.corpus.ratings import Ratings
from emodist.corpus.repeats import normalise_text
from emodist.errors import InputError
from emodist.transfer.backbone import choose_encoder
from emodist.transfer.model import EmotionModel


@dataclass(frozen=True)
class Settings:
    """Each is the option of that name."""

    labels: list[str] | None = None
    random: bool | None = None
    measure: str | None = None
    model: EmotionModel | None = None
    encoder: str | os.PathLike[str] | None = None
    device: str = "auto"
    seed: int | None = 0


def is_fitted(model: EmotionModel) -> bool:
    return hasattr(model, "labels_")


def choose_model(
    settings: Settings,
    ratings: Ratings | None,
    is_random: np.ndarray,
    sample: list[str],
    note: Callable[[str], None],
) -> EmotionModel:
    """One that is not fitted is for the ratings. It must be able to read most of the `sample`."""
    model, encoder = settings.model, settings.encoder
    if model is None:
        if not encoder:
            encoder, reason = choose_encoder(sample)
            note(reason)
        if ratings:
            model = EmotionModel(encoder, device=settings.device, random_state=settings.seed)
        else:
            model = EmotionModel.pretrained(os.fspath(encoder), settings.device, settings.labels)
    elif not isinstance(model, EmotionModel) or not is_fitted(model):
        raise InputError("Only a fitted transfer model can compare. Leave --model out.")
    elif not ratings:
        if settings.labels and {*map(normalise_text, settings.labels)} != {*model.labels_}:
            raise InputError("A --model has its own labels. Leave --labels out.")
    elif fault := _find_fault(model, ratings, is_random, settings.measure):
        note(f"The model {fault}, so one with its encoder is fitted anew, fold by fold.")
        model = EmotionModel(**model.get_params() | {"encoder": encoder or model.encoder})

    if ratings and not is_fitted(model):
        model.set_params(**ratings.scale._asdict())
    with warnings.catch_warnings(action="ignore"):  # the whole pile's count comes later
        (model.backbone_ if is_fitted(model) else model.make_backbone()).check_readable(sample)
    return model


def choose_measure(wanted: str | None, model: EmotionModel, ratings: Ratings | None) -> str:
    has_mix = ratings.has_mix if ratings else model.has_mix_
    if wanted == "share" and not has_mix:
        raise InputError("One label, or a scale below 0, has no shares. Give --measure score.")
    if wanted == "score" and is_fitted(model) and not model.has_scores_:
        raise InputError("This model has shares and no scores. Fit it again for those.")
    return wanted or ("share" if has_mix else "score")


def _find_fault(
    model: EmotionModel, ratings: Ratings, is_random: np.ndarray, measure: str | None
) -> str | None:
    """Why these ratings cannot correct it."""
    if model.was_fitted_on(ratings.texts)[is_random].any():
        return "was fitted on the random sample"
    if set(model.labels_) != set(ratings.scores.columns):
        return "has other labels than the ratings"
    if ratings.has_mix and measure != "score":
        return None if model.has_mix_ else "has no shares"
    is_on_scale = model.validation_ and (model.floor or 0) == (ratings.scale.floor or 0)
    return None if model.has_scores_ and is_on_scale else "has no scores on the ratings' scale"
