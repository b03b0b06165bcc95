"""A model's folder: `model.json`, and the safetensors file that it names. See docs/models.md."""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from emodist.errors import InputError
from emodist.files import atomic_write

FORMAT_VERSION = 1
_OUR_FILE = re.compile(r"arrays-[0-9a-f]{16}\.safetensors|\..*\.partial")

Metadata = dict[str, Any]  # what `model.json` holds
Arrays = dict[str, dict[str, Any]]  # in named groups


class Storable:
    """A model that can be saved. A subclass supplies `_export` and `_restore`."""

    method: ClassVar[str]  # its name in `model.json`
    movable: ClassVar[tuple[str, ...]] = ()  # the parts whose new place `load` may be told
    layouts_: list[Metadata]  # how the command line read the files of ratings, if it did

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the fitted model to a folder, for `emodist.load`.

        docs/models.md says what each kind of model keeps there, and whether your texts are in it.

        Parameters
        ----------
        folder : str or path
            A new or empty folder, or an earlier model's. That model stays whole until this one is.

        Examples
        --------
        >>> from emodist import EmotionModel
        >>> EmotionModel.pretrained("fast").save("model")
        """
        folder, (metadata, arrays) = Path(folder), self._export()
        layouts = getattr(self, "layouts_", [])
        _write(folder, {"method": self.method, "layouts": layouts} | metadata, arrays)

    @classmethod
    def load_saved(cls, folder: Path, **changes: Any) -> Self:
        """`emodist.load`, for a folder that is known to hold this kind of model."""
        metadata = read_metadata(folder)
        if unknown := changes.keys() - {"device", *cls.movable}:
            raise InputError(f"A {cls.method} model takes no {', '.join(sorted(unknown))}.")
        with reporting_damage(folder):
            arrays = _read_arrays(folder / Path(metadata["arrays"]).name)
            self = cls._restore(metadata, arrays, **{"device": "auto"} | changes)
        self.layouts_ = metadata.get("layouts", [])
        return self

    def _export(self) -> tuple[Metadata, Arrays]:
        raise NotImplementedError

    @classmethod
    def _restore(cls, metadata: Metadata, arrays: Arrays, device: str, **moved: Any) -> Self:
        raise NotImplementedError


def require_model_folder(folder: Path) -> None:
    """Refuse a place that holds anything but a model, or the remains of an interrupted save."""
    if folder.is_dir():
        if all(_OUR_FILE.fullmatch(x.name) for x in folder.iterdir()) or _find_metadata(folder):
            return
    elif not folder.exists():
        return
    raise InputError(f"{folder} exists and is not an emodist model, so it is left as it is.")


def read_metadata(folder: Path) -> Metadata:
    if not (metadata := _find_metadata(folder)):
        raise InputError(f"{folder} is not an emodist model: its model.json is missing or damaged.")
    with reporting_damage(folder):
        if metadata["format_version"] > FORMAT_VERSION:
            raise InputError(f"{folder} was saved by a newer emodist. Upgrade to open it.")
    return metadata


@contextmanager
def reporting_damage(folder: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (FileNotFoundError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"The model in {folder} is damaged: {error}") from error


def _write(folder: Path, metadata: Metadata, arrays: Arrays) -> None:
    """The new arrays lie beside the old until one rename of `model.json` switches to them."""
    import safetensors.numpy  # not at the top: the numerical core imports without it

    require_model_folder(folder)
    flat = {f"{g}/{name}": np.array(x, order="C") for g in arrays for name, x in arrays[g].items()}
    data = safetensors.numpy.save(flat)
    name = _name_by_checksum(data)
    header = {"format": "emodist", "format_version": FORMAT_VERSION, "arrays": name}
    text = json.dumps(header | metadata, indent=1, default=lambda x: x.tolist())
    for file, content in (name, data), ("model.json", text.encode()):
        with atomic_write(folder / file) as partial:
            partial.write_bytes(content)
    for old in folder.glob("arrays-*"):
        if old.name != name and _OUR_FILE.fullmatch(old.name):
            old.unlink()


def _read_arrays(file: Path) -> Arrays:
    import safetensors.numpy

    if _name_by_checksum(data := file.read_bytes()) != file.name:
        raise ValueError("its contents are not those that were saved")
    arrays: Arrays = {}
    for key, array in safetensors.numpy.load(data).items():
        group, _, name = key.partition("/")
        arrays.setdefault(group, {})[name] = array
    return arrays


def _name_by_checksum(data: bytes) -> str:
    return f"arrays-{hashlib.sha256(data).hexdigest()[:16]}.safetensors"


def _find_metadata(folder: Path) -> Metadata | None:
    try:
        metadata = json.loads((folder / "model.json").read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return None
    return metadata if isinstance(metadata, dict) and metadata.get("format") == "emodist" else None
