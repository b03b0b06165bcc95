"""What the commands share. Results go to standard output, and all else to standard error.

The models take a second or more to import, so a command reads its file first: a faulty one need not
wait for them.
"""

import sys
from argparse import Namespace
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from emodist import baselines
from emodist.corpus.layout import Layout
from emodist.corpus.output import rename_clashing_columns
from emodist.corpus.ratings import Ratings, read_ratings
from emodist.errors import InputError
from emodist.settings import DEFAULT_ENCODER
from emodist.storage import read_metadata

if TYPE_CHECKING:
    from emodist.scoring.inputs import Input
    from emodist.scoring.scorer import Scorer
    from emodist.scoring.survey import Survey
    from emodist.transfer.backbone import Backbone


def say(*lines: str) -> None:
    for line in lines:
        print(line, file=sys.stderr)


def announce_renamed_columns(columns: Iterable[str], added: Iterable[str]) -> dict[str, str]:
    new_names = rename_clashing_columns(columns, added)
    say(*(f"The input's own column {old!r} is kept as {new!r}." for old, new in new_names.items()))
    return new_names


def get_layout(options: Namespace) -> Layout:
    return Layout.from_settings(vars(options))


def recall_layouts(model: Path | None) -> list[Layout]:
    """How the files of the model in that folder were read, if there is a model."""
    with suppress(InputError):
        saved = read_metadata(model).get("layouts", []) if model else []
        return [Layout.from_settings(layout) for layout in saved]
    return []


def load_ratings(options: Namespace) -> Ratings:
    remembered = recall_layouts(getattr(options, "output", None))
    ratings = read_ratings(options.files, get_layout(options), remembered)
    say(*ratings.notes)
    return ratings


def get_model_settings(options: Namespace) -> dict[str, Any]:
    """With `--model`, `--encoder` and `--vectors` say where the model's own have moved to."""
    names = "device", "encoder", "vectors"
    settings = {name: value for name in names if (value := getattr(options, name, None))}
    if (emotions := getattr(options, "emotions", None)) is not None:
        settings["labels"] = tuple(emotions)
    return settings


def check_model_options(options: Namespace) -> None:
    if options.vectors and not options.model:
        raise InputError("--vectors is for a --model that edl_meta made.")
    if options.model and options.emotions is not None:
        raise InputError("A --model has its own labels. --labels is for scoring without one.")


def open_scorer(options: Namespace, inputs: "list[Input]", survey: "Survey") -> "Scorer":
    """The `--model`, or else a prior that reads the inputs. What it could not score is refused."""
    from emodist.scoring.scorer import Scorer, open_model

    scorer, given = Scorer(open_model(options.model, get_model_settings(options))), options.encoder
    survey.finish(inputs)
    parts = (part.get_texts(text) for source, text in inputs for part in source.read_parts())
    scorer.check(survey.longest, parts)
    settle_encoder(options, sample := survey.sample)
    if options.encoder != given:
        scorer = Scorer(open_model(None, get_model_settings(options)))
    scorer.require_readable(sample, len(sample) == sum(source.count for source, _ in inputs))
    return scorer


def settle_encoder(options: Namespace, texts: Sequence[str]) -> None:
    """Unless the user has chosen an encoder or a model, choose by the texts' languages."""
    from emodist.transfer.backbone import choose_encoder

    if not options.encoder and not getattr(options, "model", None):
        encoder, reason = choose_encoder(texts)
        if reason:
            options.encoder = encoder
            say(reason)


def get_encoder(options: Namespace) -> str:
    return options.encoder or DEFAULT_ENCODER


def make_backbone(options: Namespace) -> "Backbone":
    from emodist.transfer.backbone import Backbone

    return Backbone.from_name(get_encoder(options), options.device)


def make_method(method: str, options: Namespace) -> Any:
    offers = {
        "encoder": lambda: get_encoder(options),
        "vectors": lambda: options.vectors or make_backbone(options).name,
        "device": lambda: options.device,
        "random_state": lambda: options.seed,
    }
    return baselines.make_estimator(baselines.import_method(method), offers)
