"""The methods by name. Each module here is one, and calls its estimator `ESTIMATOR`."""

from collections.abc import Callable, Mapping
from importlib import import_module
from inspect import signature
from pkgutil import iter_modules
from typing import Any

from emodist.errors import InputError


def list_methods() -> list[str]:
    return [module.name for module in iter_modules(__path__) if not module.ispkg]


def import_method(name: str) -> Any:
    """Its estimator's class. Only that method's libraries are imported."""
    if name not in list_methods():
        raise InputError(f"{name} is not a method. They are {', '.join(list_methods())}.")
    return import_module(f"{__name__}.{name}").ESTIMATOR


def make_estimator(kind: Any, offers: Mapping[str, Callable[[], Any]], **settings: Any) -> Any:
    """An estimator of a `kind`, with `settings` and the `offers` that its constructor names.

    An offer is a function, so that what a method does not take is never loaded.
    """
    wanted = signature(kind).parameters.keys() - settings.keys()
    return kind(**settings, **{x: offer() for x, offer in offers.items() if x in wanted})
