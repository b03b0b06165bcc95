"""Predict the mix of emotions in a text from a few dozen labelled examples."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from emodist.analysis.comparison import compare
    from emodist.errors import InputError
    from emodist.loading import load
    from emodist.meta.model import EDLMeta
    from emodist.style.infill.model import StyleModel
    from emodist.style.vae.model import StyleVAE
    from emodist.transfer.model import EmotionModel

__all__ = ["EDLMeta", "EmotionModel", "InputError", "StyleModel", "StyleVAE", "compare", "load"]

# Loaded on first use, so that importing a light module does not import torch.
_MODULES = {
    "EDLMeta": "emodist.meta.model",
    "EmotionModel": "emodist.transfer.model",
    "StyleModel": "emodist.style.infill.model",
    "StyleVAE": "emodist.style.vae.model",
    "compare": "emodist.analysis.comparison",
    "load": "emodist.loading",
    "InputError": "emodist.errors",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'emodist' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
