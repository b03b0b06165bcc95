"""What the training stages share."""

from collections.abc import Mapping
from typing import Any

from emodist.errors import InputError
from emodist.stages.common import writing
from emodist.style.rewriter import Rewriter
from stages.style.files import folder, read_rows


def fit(model: Rewriter, settings: Mapping[str, Any], corpus: str, name: str) -> None:
    """DVC does not know of the checkpoint, so it outlives an interrupted stage."""
    if unknown := settings.keys() - model.get_params().keys():
        raise InputError(f"{type(model).__name__} has no setting {', '.join(sorted(unknown))}.")
    rows = read_rows(corpus).query("split in ['train', 'unlabelled']")
    model.set_params(**settings, checkpoint=folder(corpus) / f"{name}.checkpoint")
    model.fit(rows["text"], rows["label"])
    with writing(folder(corpus) / name) as partial:
        model.save(partial)
