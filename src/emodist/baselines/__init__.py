"""The methods by name. Each module here is one, and calls its estimator `ESTIMATOR`."""

from importlib import import_module
from pkgutil import iter_modules
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from emodist.estimator import Estimator


def names() -> list[str]:
    return [module.name for module in iter_modules(__path__) if not module.ispkg]


def find(name: str) -> type["Estimator"]:
    return import_module(f"{__name__}.{name}").ESTIMATOR
