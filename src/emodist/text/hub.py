"""A pretrained model's files: from a folder or the cache, and from the hub only if they are absent.

The libraries that load a model are given a folder. Given a name, they would ask the hub about each
file, retry for minutes without a network, and take a file that is not cached for one that does not
exist.
"""

import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import huggingface_hub as hub
from huggingface_hub import errors
from huggingface_hub.utils import disable_progress_bars, validate_repo_id

from emodist.errors import InputError

# Of the models that emodist chooses. Any other stays at the commit that was first downloaded.
REVISIONS = {
    "intfloat/e5-small-v2": "ffb93f3bd4047442299a41ebb6fa998a38507c52",
    "intfloat/e5-large-v2": "f169b11e22de13617baa190a028a32f3493550b6",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": (
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
    ),
    "google-t5/t5-small": "df1b051c49625cf57a3d0d8d3863ed4d13564fe4",
    "HuggingFaceTB/SmolLM2-135M": "93efa2f097d58c2a74874c7e644dbc9b0cee75a2",
}
CORE_FILES = "tokenizer.json", "config.json", "model.safetensors"

# At the top, or in a module's folder such as 1_Pooling. No pickle, and no export to ONNX.
_SMALL_FILE = re.compile(r"(\w*\d_\w+/)?[^/]+\.(json|txt|model|codes|jinja|md)")
_WEIGHTS_FILE = re.compile(r"(\w*\d_\w+/)?model(-\d+-of-\d+)?\.safetensors")
_TIMEOUT = 10  # seconds, for the hub's first answer


class Snapshot(NamedTuple):
    folder: Path
    revision: str | None  # the commit, unless the folder is the user's own


@contextmanager
def open_snapshot(
    kind: str, name: str, revision: str | None, enough: Sequence[str]
) -> Iterator[Snapshot]:
    """Any fault in getting the files, or in reading them within this block, is one message.

    A cached copy is taken for whole if it has the files that are `enough`, or all that the hub
    once listed. `kind` is what the message calls the model.
    """
    advice = ""
    try:
        if Path(name).is_dir():
            snapshot = Snapshot(Path(name), None)
        else:
            folder = _fetch(name, revision or REVISIONS.get(name), enough)
            snapshot = Snapshot(folder, folder.name)
            advice = f" If its download is damaged, delete {folder.parents[1]} and try again."
        yield snapshot
    except InputError:
        raise
    except Exception as error:  # tokenizers raises a bare one, and the hub its HTTP client's
        raise InputError(f"Cannot load the {kind} {name!r}: {_summarise(error)}{advice}") from error


def require_vocabulary(tokenizer: Any) -> None:
    """Without its files, transformers makes a tokeniser to which every word is unknown."""
    words = tokenizer.get_vocab().keys() - tokenizer.all_special_tokens
    if not any(map(str.isalnum, "".join(words))):
        raise FileNotFoundError("its tokeniser's files are missing")


def _fetch(name: str, revision: str | None, enough: Sequence[str]) -> Path:
    try:
        validate_repo_id(name)
    except errors.HFValidationError:
        raise FileNotFoundError("there is no such folder") from None
    cached, with_weights = _find_cached(name, revision), "model.safetensors" in enough
    if cached and _has_files(cached, enough):
        return cached
    listed = _list_cached_repository(name, cached.name) if cached else []
    if cached and listed and _has_files(cached, _choose_files(listed, with_weights)):
        return cached
    try:
        return _download(name, revision, with_weights)
    except Exception as error:
        if cached and not listed and _may_be_whole(cached):
            doubt = f"The cached copy of {name} is used, though the hub cannot confirm it is whole"
            warnings.warn(f"{doubt}: {_summarise(error)}", stacklevel=1)
            return cached
        state = "only part of it is cached" if cached else "it is neither a folder nor cached"
        raise OSError(f"{state}, and its download failed: {_summarise(error)}") from error


def _download(name: str, revision: str | None, with_weights: bool) -> Path:
    """The weights come last, so a download that was cut short is never taken for whole."""
    # The one request that is tried once, and has a time limit.
    listed = [
        x.rfilename for x in hub.model_info(name, revision=revision, timeout=_TIMEOUT).siblings
    ]
    small, wanted = _choose_files(listed, False), _choose_files(listed, with_weights)
    if with_weights and wanted == small:
        raise OSError("it has no weights in the safetensors format")
    with disable_progress_bars():
        folder = Path(hub.snapshot_download(name, revision=revision, allow_patterns=small))
    for file in wanted:
        hub.hf_hub_download(name, file, revision=folder.name)
    return folder


def _choose_files(listed: list[str], with_weights: bool) -> list[str]:
    weights = filter(_WEIGHTS_FILE.fullmatch, listed if with_weights else [])
    return [*filter(_SMALL_FILE.fullmatch, listed), *weights]


def _find_cached(name: str, revision: str | None) -> Path | None:
    """The commit's folder, by the files that a model of any kind has one of."""
    for file in "tokenizer.json", "config.json", "modules.json":
        if isinstance(path := hub.try_to_load_from_cache(name, file, revision=revision), str):
            return Path(path).parent
    return None


def _list_cached_repository(name: str, commit: str) -> list[str]:
    try:
        return [x.path for x in hub.get_cached_repo_tree(name, revision=commit)]
    except errors.CachedRepoTreeNotFoundError:
        return []


def _may_be_whole(folder: Path) -> bool:
    """Whether it looks like a model of another layout, which another program has loaded."""
    names = {path.name for path in folder.rglob("*")}
    has_weights = any(name.endswith((".safetensors", ".bin")) for name in names)
    return has_weights and not names.isdisjoint(["tokenizer_config.json", "modules.json"])


def _has_files(folder: Path, names: Iterable[str]) -> bool:
    return all((folder / name).is_file() for name in names)


def _summarise(error: Exception) -> str:
    """As one sentence. The hub's errors run to several paragraphs."""
    return (str(error).strip() or repr(error)).partition("\n")[0].rstrip(". ") + "."
