"""A model's folder: `model.json`, and the safetensors file it names (docs/reference/models.md)."""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from emodist.errors import InputError
from emodist.files import atomic_write, hold_lock
from emodist.hardware import reporting_gpu_memory
from emodist.settings import Device, check_setting, check_settings
from emodist.storage.format_1 import check_format_1

FORMAT_VERSION = 3
_ARRAYS = re.compile(r"arrays-[0-9a-f]{16}\.safetensors")
_OUR_FILE = re.compile(rf"{_ARRAYS.pattern}|\..*\.partial")

Metadata = dict[str, Any]  # what `model.json` holds
Arrays = dict[str, dict[str, Any]]  # in named groups


class SavedModel(NamedTuple):
    folder: Path
    metadata: Metadata
    arrays: Arrays


class Storable:
    """A model that can be saved. A subclass supplies `_export` and `_restore`."""

    method: ClassVar[str]  # its name in `model.json`
    movable: ClassVar[tuple[str, ...]] = ()  # the parts whose new place `load` may be told
    layouts_: list[Metadata]  # how the command line read the files of ratings, if it did

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the fitted model to a folder, for `emodist.load`.

        docs/reference/models.md says what each model keeps there, and if your texts are in it.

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
        return cls.from_saved(read_model(folder), **changes)

    @classmethod
    def from_saved(cls, saved: SavedModel, **changes: Any) -> Self:
        folder, metadata, arrays = saved
        if unknown := changes.keys() - {"device", *cls.movable}:
            raise InputError(f"A {cls.method} model takes no {', '.join(sorted(unknown))}.")
        if (device := changes.pop("device", "auto")) != "auto":  # checking imports pydantic
            check_setting("device", device, Device)
        with reporting_damage(folder), reporting_gpu_memory():
            self = cls._restore(metadata, arrays, device, **changes)
        check_settings(self)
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


def read_model(folder: Path) -> SavedModel:
    """Refused unless both files are as they were saved."""
    import safetensors.numpy  # not at the top: the numerical core imports without it

    metadata, data = _read_pair(folder)
    with reporting_damage(folder):
        if _name_by_checksum(data) != metadata["arrays"]:
            raise ValueError("its contents are not those that were saved")
        arrays: Arrays = {}
        for key, array in safetensors.numpy.load(data).items():
            group, _, name = key.partition("/")
            arrays.setdefault(group, {})[name] = array
        # By the arrays, since the version in `model.json` may have been changed with the rest.
        if "checksum" not in arrays and metadata["format_version"] == 1:
            check_format_1(metadata, arrays)
        elif not np.array_equal(arrays.pop("checksum")["metadata"], _hash_metadata(metadata)):
            raise ValueError("model.json was changed after it was saved. Undo that, or fit again.")
    return SavedModel(folder, metadata, arrays)


def read_files(folder: Path) -> dict[str, bytes]:
    """A model's two files by name, for a copy of it."""
    metadata, data = _read_pair(folder)
    return {_name_by_checksum(data): data, "model.json": json.dumps(metadata).encode()}


@contextmanager
def reporting_damage(folder: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (AttributeError, LookupError, RuntimeError, TypeError, ValueError) as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"The model in {folder} is damaged: {reason}") from error


def _write(folder: Path, metadata: Metadata, arrays: Arrays) -> None:
    """The new arrays lie beside the old until one rename of `model.json` switches to them."""
    import safetensors.numpy

    header = {"format": "emodist", "format_version": FORMAT_VERSION}
    metadata = json.loads(json.dumps(header | metadata, default=lambda x: x.tolist()))
    # So the two files vouch for each other.
    arrays = arrays | {"checksum": {"metadata": _hash_metadata(metadata)}}
    flat = {f"{g}/{name}": np.array(x, order="C") for g in arrays for name, x in arrays[g].items()}
    data = safetensors.numpy.save(flat)
    name = _name_by_checksum(data)
    text = json.dumps(header | {"arrays": name} | metadata, indent=1)

    require_model_folder(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with hold_lock(folder / ".model"):  # or one save would remove the arrays of another
        for file, content in (name, data), ("model.json", text.encode()):
            with atomic_write(folder / file) as partial:
                partial.write_bytes(content)
        for old in [*folder.glob("arrays-*"), *folder.glob(".arrays-*")]:
            if old.name != name and _OUR_FILE.fullmatch(old.name):
                old.unlink()


def _read_pair(folder: Path) -> tuple[Metadata, bytes]:
    """`model.json` and the arrays of one save. It takes no lock: the folder may be read-only."""
    while True:
        written, metadata = _stat_metadata(folder), read_metadata(folder)
        with reporting_damage(folder):
            if not _ARRAYS.fullmatch(name := metadata["arrays"]):
                raise ValueError(f"{name!r} is not the name of its arrays")
            try:
                return metadata, (folder / name).read_bytes()
            except FileNotFoundError as error:
                if _stat_metadata(folder) == written:  # and not just replaced by another save
                    raise ValueError(f"{name} is missing") from error


def _stat_metadata(folder: Path) -> tuple[int, int] | None:
    """It changes with every save, even one of an earlier model again."""
    if not (file := folder / "model.json").is_file():
        return None
    return (status := file.stat()).st_ino, status.st_mtime_ns


def _hash_metadata(metadata: Metadata) -> np.ndarray:
    """Of its values, and not its layout: git may change the line endings."""
    text = json.dumps({key: x for key, x in metadata.items() if key != "arrays"})
    return np.frombuffer(hashlib.sha256(text.encode()).digest(), np.uint8)


def _name_by_checksum(data: bytes) -> str:
    return f"arrays-{hashlib.sha256(data).hexdigest()[:16]}.safetensors"


def _find_metadata(folder: Path) -> Metadata | None:
    try:
        metadata = json.loads((folder / "model.json").read_bytes())
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError, RecursionError, ValueError):
        return None
    return metadata if isinstance(metadata, dict) and metadata.get("format") == "emodist" else None
