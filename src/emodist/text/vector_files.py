"""Read a file of word vectors: word2vec binary, word2vec text or GloVe text, compressed or not."""

import bz2
import gzip
import re
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO, Any

import numpy as np

from emodist.errors import InputError
from emodist.text.vectors import WordTable

_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open}
_HEADER = re.compile(rb"\s*(\d+)\s+(\d+)\s*")  # word2vec's: how many words, and how wide
_TEXT_ROW = re.compile(rb"\S+( [-+.\deE]+){2,}\s*")
_BLOCK = 1 << 20  # bytes, and more than any row has
_FLOAT = np.dtype("<f4")

Rows = Iterator[tuple[bytes, bytes]]  # a word, and its numbers as `_FLOAT`


def read_vector_file(path: Path) -> WordTable:
    """The content tells the format. Of a word that is there twice, the first vector counts."""
    try:
        with _OPENERS.get(path.suffix, open)(path, "rb") as file:
            table = _read_table(file)
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise InputError(f"Cannot read {path} as word2vec or GloVe vectors: {error}") from error
    if not table.matrix.size or not np.isfinite(table.matrix.sum()):
        raise InputError(f"{path} holds no vectors, or values that are not finite.")
    return table


def _read_table(file: IO[bytes]) -> WordTable:
    first, second = file.readline(_BLOCK), file.readline(_BLOCK)
    if header := _HEADER.fullmatch(first):
        count, width = map(int, header.groups())
    elif _TEXT_ROW.fullmatch(first):
        count, width = None, len(first.split()) - 1
    else:
        raise ValueError("its first line is neither a header nor a vector")
    file.seek(len(first) if header else 0)
    read_rows = _read_binary if header and not _TEXT_ROW.fullmatch(second) else _read_text

    index: dict[str, int] = {}
    numbers, found = bytearray(), 0
    for word, vector in islice(read_rows(file, width), count):
        # The original word2vec cuts long words inside a character.
        index.setdefault(word.decode(errors="replace"), found)
        numbers += vector
        found += 1
    if count is not None and found < count:
        raise ValueError(f"it ends after {found:,} of its {count:,} words")
    return WordTable(index, np.frombuffer(numbers, _FLOAT).reshape(found, width))


def _read_text(file: IO[bytes], width: int) -> Rows:
    for word, *numbers in filter(None, map(bytes.split, file)):
        if len(numbers) != width:
            raise ValueError(f"the row of {word.decode(errors='replace')!r} is not {width} numbers")
        yield word, np.array(numbers, _FLOAT).tobytes()


def _read_binary(file: IO[bytes], width: int) -> Rows:
    size, rest = width * _FLOAT.itemsize, b""
    while len(rest) < _BLOCK and (block := file.read(_BLOCK)):
        block, start = rest + block, 0
        while (space := block.find(b" ", start)) >= 0 and (end := space + 1 + size) <= len(block):
            yield block[start:space].lstrip(b"\n"), block[space + 1 : end]
            start = end
        rest = block[start:]
