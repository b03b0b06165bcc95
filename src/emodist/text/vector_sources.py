"""Open word vectors: a file, a name in gensim's downloader, or a sentence encoder.

gensim and torch each take seconds to import, so only the source that needs one imports it.
"""

import logging
import os
import re
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import numpy as np

from emodist.errors import InputError
from emodist.files import resolve_location
from emodist.settings import Expect, NameOrPath
from emodist.text.record import PROBE_TEXT, Record
from emodist.text.vector_files import read_vector_file
from emodist.text.vectors import WordVectors

VectorSource = Annotated[
    NameOrPath | WordVectors, Expect("a file, a sentence encoder or a name in gensim's downloader")
]

DEFAULT_VECTORS = "intfloat/e5-small-v2"
_MODEL_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*")
_GENSIM_NAME = re.compile(r"[\w-]+-\d+")  # it ends in the dimension, as glove-twitter-25 does
_FILE_SUFFIXES = {".bin", ".txt", ".vec", ".gz", ".bz2"}
_REFERENCE_WORDS = 256
_NORM = 3.0  # about that of Google News word2vec, for which the paper set its learning rates


def open_vectors(
    source: VectorSource, device: str = "auto", record: Record | None = None
) -> WordVectors:
    """Open a vector file, a gensim model name, or a sentence encoder's hub name or folder.

    An encoder must agree with the `record`, if there is one.
    """
    if isinstance(source, WordVectors):
        return source
    path = Path(source).expanduser()
    is_name = _MODEL_NAME.fullmatch(os.fspath(source)) and path.suffix not in _FILE_SUFFIXES
    if not is_name and not path.exists():
        raise InputError(f"The word-vector file {path} does not exist.")
    if not path.is_dir() and (path.exists() or _GENSIM_NAME.fullmatch(os.fspath(source))):
        return read_vector_file(path if path.exists() else download_vector_file(path.name))
    name = resolve_location(source)
    return EncoderVectors(record.move_to(name) if record else Record(name), device)


def require_gensim(job: str, alternative: str) -> None:
    if not find_spec("gensim"):
        raise InputError(
            f"{job} needs gensim, which has no release for Python 3.14. "
            f"Use Python 3.13, or {alternative}."
        )


def download_vector_file(name: str) -> Path:
    """The file of a model in gensim's downloader, fetched on first use."""
    require_gensim(f"Downloading {name!r}", "download the file yourself and give its path")
    from gensim import downloader

    logger = logging.getLogger(downloader.__name__)
    was_disabled, logger.disabled = logger.disabled, True  # offline, it logs a traceback
    try:
        with redirect_stdout(sys.stderr):  # its progress bar
            return Path(downloader.load(name, return_path=True))
    except Exception as error:  # a bad checksum is raised as a bare Exception
        raise InputError(
            f"The word vectors {name!r} are not a file, and gensim's downloader "
            f"could not get them: {error}"
        ) from error
    finally:
        logger.disabled = was_disabled


class EncoderVectors:
    """Each word is encoded as a sentence of its own, then centred and scaled.

    An encoder's vectors all point nearly the same way, which leaves the CNN little to learn from.
    The centre comes from the encoder's own vocabulary, so that a word's vector does not depend on
    the corpus.
    """

    def __init__(self, record: Record, device: str) -> None:
        from emodist.text.torch_encoder import SentenceEncoder

        self._encoder = SentenceEncoder.from_record(record, device)
        output = self._encoder.encode([PROBE_TEXT])[0]
        self.record = self._encoder.record.check_output("encoder", output)
        vocabulary = sorted(filter(str.isalpha, self._encoder.model.tokenizer.get_vocab()))
        reference = self._encoder.encode(vocabulary[:: max(1, len(vocabulary) // _REFERENCE_WORDS)])
        self._centre = reference.mean(axis=0)
        self._scale = _NORM / np.linalg.norm(reference - self._centre, axis=1).mean()
        self._cache = {"": np.zeros_like(self._centre)}

    def lookup(self, words: Sequence[str]) -> np.ndarray:
        if new := [word for word in words if word not in self._cache]:
            vectors = (self._encoder.encode(new) - self._centre) * self._scale
            self._cache.update(zip(new, vectors, strict=True))
        return np.stack([self._cache[word] for word in words])
