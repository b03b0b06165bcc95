"""Open a saved model of any kind."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from emodist.storage import SavedModel, Storable, read_model, reporting_damage

if TYPE_CHECKING:
    from emodist.estimator import Estimator


def load(folder: str | os.PathLike[str], **changes: Any) -> "Estimator":
    """Open a model that `save` or `emodist fit` wrote.

    Parameters
    ----------
    folder : str or path
    **changes
        `device`, or the new place of a pretrained part that has moved: `encoder`, `vectors`,
        `writer` or `proofreader`.

    Returns
    -------
    EmotionModel, EDLMeta, StyleModel or StyleVAE
        The fitted model.

    Examples
    --------
    >>> from emodist import EmotionModel, load
    >>> EmotionModel.pretrained("fast").save("model")
    >>> load("model", device="cpu").labels_
    ['anger', 'disgust', 'fear', 'joy', 'sadness', 'surprise']
    """
    return restore_model(read_model(Path(folder)), **changes)


def restore_model(saved: SavedModel, **changes: Any) -> "Estimator":
    with reporting_damage(saved.folder):
        kind: Any = _import_class(saved.metadata["method"])
    return kind.from_saved(saved, **changes)


def _import_class(method: str) -> type[Storable]:
    """Only the one that is needed: all but the first import torch, which takes seconds."""
    match method:
        case "transfer":
            from emodist.transfer.model import EmotionModel

            return EmotionModel
        case "edl_meta":
            from emodist.meta.model import EDLMeta

            return EDLMeta
        case "style":
            from emodist.style.infill.model import StyleModel

            return StyleModel
        case "style_vae":
            from emodist.style.vae.model import StyleVAE

            return StyleVAE
    raise ValueError(f"{method!r} is not a kind of model")
