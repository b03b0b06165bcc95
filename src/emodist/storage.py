"""A model's folder: `model.json`, and the safetensors file that it names. See docs/models.md."""

import hashlib
import json
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

import emodist
from emodist.errors import InputError
from emodist.files import replacing

if TYPE_CHECKING:
    from emodist.estimator import Estimator

FORMAT_VERSION = 1
METHODS = {
    "transfer": "EmotionModel",
    "edl_meta": "EDLMeta",
    "style": "StyleModel",
    "style_vae": "StyleVAE",
}
_OUR_FILE = re.compile(r"arrays-[0-9a-f]{16}\.safetensors|\..*\.partial")

About = dict[str, Any]
Arrays = dict[str, dict[str, Any]]  # in named groups


def require_room(folder: Path) -> None:
    """Refuse a place that holds anything but a model, or the remains of an interrupted save."""
    if folder.is_dir():
        if all(_OUR_FILE.fullmatch(path.name) for path in folder.iterdir()) or _header(folder):
            return
    elif not folder.exists():
        return
    raise InputError(f"{folder} exists and is not an emodist model, so it is left as it is.")


def write(folder: Path, method: str, about: About, arrays: Arrays) -> None:
    """The new arrays lie beside the old until one rename of `model.json` switches to them."""
    import safetensors.numpy  # not at the top: the numerical core imports without it

    require_room(folder)
    flat = {f"{g}/{name}": np.array(x, order="C") for g in arrays for name, x in arrays[g].items()}
    data = safetensors.numpy.save(flat)
    name = _name_of(data)
    header = {"format": "emodist", "format_version": FORMAT_VERSION, "method": method}
    text = json.dumps(header | {"arrays": name} | about, indent=1, default=lambda x: x.tolist())
    folder.mkdir(parents=True, exist_ok=True)
    for file, content in (name, data), ("model.json", text.encode()):
        with replacing(folder / file) as partial:
            partial.write_bytes(content)
    for old in folder.glob("arrays-*"):
        if old.name != name and _OUR_FILE.fullmatch(old.name):
            old.unlink()


def load(folder: str | os.PathLike[str], **changes: Any) -> "Estimator":
    """Open a saved model. `changes` may give `device`, or the new place of a pretrained part."""
    import safetensors.numpy

    folder = Path(folder)
    if not (about := _header(folder)):
        raise InputError(f"{folder} is not an emodist model: its model.json is missing or damaged.")
    try:
        if about["format_version"] > FORMAT_VERSION:
            raise InputError(f"{folder} was saved by a newer emodist. Upgrade to open it.")
        name = Path(about["arrays"]).name
        if about["method"] not in METHODS or _name_of(data := (folder / name).read_bytes()) != name:
            raise ValueError("its contents are not those that were saved")
        arrays: Arrays = {}
        for key, array in safetensors.numpy.load(data).items():
            group, _, part = key.partition("/")
            arrays.setdefault(group, {})[part] = array
        kind = getattr(emodist, METHODS[about["method"]])
        if unknown := changes.keys() - {"device", *kind.movable}:
            raise InputError(f"A {about['method']} model takes no {', '.join(sorted(unknown))}.")
        return kind._restore(about, arrays, **{"device": "auto"} | changes)
    except InputError:
        raise
    except (FileNotFoundError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"The model in {folder} is damaged: {error}") from error


def findable(source: str | os.PathLike[str]) -> str:
    """A file or folder by its whole path, so that it is found from anywhere; a name as it is."""
    path = Path(source).expanduser()
    return str(path.absolute()) if path.exists() else os.fspath(source)


def _name_of(data: bytes) -> str:
    return f"arrays-{hashlib.sha256(data).hexdigest()[:16]}.safetensors"


def _header(folder: Path) -> About | None:
    try:
        about = json.loads((folder / "model.json").read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return None
    return about if isinstance(about, dict) and about.get("format") == "emodist" else None
