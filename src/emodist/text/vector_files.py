"""Word-vector files, read through gensim."""

import logging
import re
import sys
import zlib
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np
from gensim import downloader, utils
from gensim.models import KeyedVectors

from emodist.errors import InputError
from emodist.text.vectors import WordTable

_HEADER = re.compile(rb"\s*\d+\s+\d+\s*")
_TEXT_ROW = re.compile(rb"\S+( [-+.\deE]+){2,}\s*")


def read_vector_file(path: Path) -> WordTable:
    """Read word2vec binary, word2vec text or GloVe text, gzipped or not."""
    try:
        with utils.open(str(path), "rb") as file:
            first, second = file.readline(1 << 20), file.readline(1 << 20)
        has_header = bool(_HEADER.fullmatch(first))
        if not has_header and not _TEXT_ROW.fullmatch(first):
            raise ValueError("its first line is neither a header nor a vector")
        loaded = KeyedVectors.load_word2vec_format(
            str(path),
            binary=has_header and not _TEXT_ROW.fullmatch(second),
            no_header=not has_header,
            unicode_errors="replace",  # the original word2vec cuts long words inside a character
        )
    except (OSError, EOFError, ValueError, MemoryError, zlib.error) as error:
        raise InputError(f"Cannot read {path} as word2vec or GloVe vectors: {error}") from error
    if not len(loaded) or not np.isfinite(loaded.vectors.sum()):
        raise InputError(f"{path} holds no vectors, or values that are not finite.")
    return WordTable(loaded.key_to_index, loaded.vectors)


def download_vector_file(name: str) -> Path:
    """The file of a model in gensim's downloader, fetched on first use."""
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
