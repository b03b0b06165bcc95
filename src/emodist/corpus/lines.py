"""A text file's lines, which can be read many times and are never all in memory."""

import io
import shutil
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

import chardet

from emodist.errors import InputError

# The other Latin code pages would win by chance on a short file, and turn naïve into naďve.
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 cp1252 cp1251 cp1253 cp932 cp949 gb18030".split()
_BLOCK = 1 << 20  # bytes


class Lines:
    """Each with its line ending. `source` is a file, or `-` for standard input."""

    def __init__(self, source: str, name: str, encoding: str | None) -> None:
        self._path, self._name, self._copy = Path(source), name, None
        if source == "-" or not self._path.is_file():  # a pipe can be read only once
            with nullcontext(sys.stdin.buffer) if source == "-" else self._path.open("rb") as pipe:
                self._copy = TemporaryFile()  # noqa: SIM115
                shutil.copyfileobj(pipe, self._copy)
                self._copy.flush()
        self.encoding = encoding or self._guess()

    def __iter__(self) -> Iterator[str]:
        try:
            with self._open() as file, io.TextIOWrapper(file, self.encoding, newline="") as text:
                if first := text.readline():
                    yield first.removeprefix("\ufeff")
                yield from text
        except (LookupError, UnicodeError) as error:
            raise InputError(
                f"{self._name} cannot be read as {self.encoding} "
                f"({getattr(error, 'reason', error)}). Give its --encoding."
            ) from error

    def _open(self) -> BinaryIO:
        if not self._copy:
            return self._path.open("rb")
        file = open(self._copy.fileno(), "rb", closefd=False)  # noqa: SIM115
        file.seek(0)
        return file

    def _guess(self) -> str:
        """From where the first byte that is not ASCII lies, which may be far into the file."""
        with self._open() as file:
            blocks = iter(partial(file.read, _BLOCK), b"")
            first = next(blocks, b"")
            telling = next((x for x in chain([first], blocks) if not x.isascii()), first)
            sample = telling + file.read(_BLOCK)
        guess = chardet.detect(sample, include_encodings=_ENCODINGS, max_bytes=_BLOCK * 3 // 2)
        if not guess["encoding"]:
            raise InputError(f"{self._name} is not text. If it is, give its --encoding.")
        return guess["encoding"]
