"""From what a user calls their word vectors to the vectors themselves."""

import os
import re
from pathlib import Path

from emodist.errors import InputError
from emodist.text.vectors import WordVectors

VectorSource = str | os.PathLike[str] | WordVectors

DEFAULT_VECTORS = "intfloat/e5-small-v2"
_MODEL_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*")
_FILE_SUFFIXES = {".bin", ".txt", ".vec", ".gz", ".bz2"}


def open_vectors(source: VectorSource) -> WordVectors:
    """Open a vector file, a sentence encoder (`owner/name` or a folder) or a gensim model name."""
    if isinstance(source, WordVectors):
        return source
    path = Path(source).expanduser()
    is_name = _MODEL_NAME.fullmatch(os.fspath(source)) and path.suffix not in _FILE_SUFFIXES
    if not is_name and not path.exists():
        raise InputError(f"The word-vector file {path} does not exist.")

    # Each of these takes seconds to import, and only one is needed.
    if path.is_dir() or (len(path.parts) == 2 and not path.is_file()):
        from emodist.text.encoder_vectors import EncoderVectors

        return EncoderVectors(path.as_posix())
    from emodist.text.vector_files import download_vector_file, read_vector_file

    return read_vector_file(path if path.is_file() else download_vector_file(path.name))
