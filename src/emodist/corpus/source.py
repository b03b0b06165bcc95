"""A file's bytes and lines, to be read several times: from a disk, a pipe or an archive."""

import bz2
import gzip
import io
import lzma
import re
import shutil
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, BinaryIO

import chardet

from emodist.errors import InputError

# The other Latin code pages would win by chance on a short file, and turn naïve into naďve.
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 cp1252 cp1251 cp1253 cp932 cp949 gb18030".split()
_BLOCK = 1 << 20  # bytes
_BAD_BYTE = re.compile("[\udc80-\udcff]")  # as the `surrogateescape` handler passes it on


def _open_zstandard(file: BinaryIO) -> Any:
    from pyarrow import CompressedInputStream

    return CompressedInputStream(file, "zstd")


def _open_zip(file: BinaryIO) -> Any:
    archive = zipfile.ZipFile(file)
    # A Mac adds hidden files of its own.
    names = [x for x in archive.namelist() if not re.search(r"(^|/)[._]|/$", x)]
    if len(names) != 1:
        raise zipfile.BadZipFile(f"it holds {len(names)} files, and not one. Unpack it first")
    return archive.open(names[0])


_UNPACKERS: dict[str, Callable[[BinaryIO], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": _open_zstandard,
    ".zip": _open_zip,
}


def split_suffixes(path: Path) -> tuple[str, str, str]:
    """`posts.csv.gz` is `posts`, `.csv` and `.gz`."""
    packing = path.suffix.lower() if path.suffix.lower() in _UNPACKERS else ""
    inner = Path(path.stem) if packing else path
    return inner.stem, inner.suffix.lower(), packing


class Source:
    """`location` is a file, or `-` for standard input."""

    def __init__(self, location: str) -> None:
        self.name = "standard input" if location == "-" else location
        self._path, self._copy = Path(location), None
        _, self.suffix, self.packing = split_suffixes(self._path)
        if location == "-" or not self._path.is_file():  # a pipe can be read only once
            with (
                nullcontext(sys.stdin.buffer) if location == "-" else self._path.open("rb") as pipe
            ):
                self._copy = TemporaryFile()  # noqa: SIM115
                shutil.copyfileobj(pipe, self._copy)
                self._copy.flush()
        self._version = self._read_version()
        if self.packing == ".zip":
            with self.open() as member:
                self.suffix = Path(member.name).suffix.lower()

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        with ExitStack() as stack:
            place = self._copy.fileno() if self._copy else self._path
            file = stack.enter_context(open(place, "rb", closefd=not self._copy))
            file.seek(0)
            try:
                yield stack.enter_context(_UNPACKERS[self.packing](file)) if self.packing else file
            # A zip file with a password raises RuntimeError.
            except (
                OSError,
                EOFError,
                RuntimeError,
                zlib.error,
                lzma.LZMAError,
                zipfile.error,
            ) as e:
                if not self.packing:
                    raise
                raise InputError(f"{self.name} cannot be unpacked: {e}.") from e

    def read_bytes(self) -> bytes:
        with self.open() as file:
            return file.read()

    def require_unchanged(self) -> None:
        if self._read_version() != self._version:
            raise InputError(f"{self.name} changed while it was being read. Run this again.")

    def _read_version(self) -> tuple[int, ...]:
        if self._copy:
            return ()
        status = self._path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns


class Lines:
    """Each with its line ending."""

    def __init__(self, source: Source, encoding: str | None) -> None:
        self._source, self._given = source, bool(encoding)
        self.encoding = encoding or self._detect_encoding()
        self._damaged = 0, 0  # the first such line, and how many

    def __iter__(self) -> Iterator[str]:
        first = count = 0
        try:
            with self._source.open() as file:
                lines = io.TextIOWrapper(file, self.encoding, "surrogateescape", newline="")
                for number, line in enumerate(lines, 1):
                    if not line.isascii():
                        line, bad_bytes = _BAD_BYTE.subn("\ufffd", line)
                        if bad_bytes and (self._given or self.encoding != "utf-8"):
                            raise UnicodeError(f"row {number} is not")
                        if bad_bytes:
                            first, count = first or number, count + 1
                        line = line.removeprefix("\ufeff") if number == 1 else line
                    yield line
        except (LookupError, UnicodeError) as error:
            raise InputError(
                f"{self._source.name} cannot be read as {self.encoding} "
                f"({getattr(error, 'reason', error)}). Give its --encoding."
            ) from error
        self._damaged = first, count

    def describe(self) -> Iterator[str]:
        """What the user should know, once the lines have been read to the end."""
        name, (first, count) = self._source.name, self._damaged
        if not self._given and self.encoding != "utf-8":
            yield f"{name} is read as {self.encoding}. If its letters look wrong, give --encoding."
        if count:
            more = f" and {count - 1:,} more" * (count > 1)
            yield f"{name} is UTF-8, but for damaged letters in row {first}{more}, read as \ufffd."

    def _detect_encoding(self) -> str:
        """From where the first byte that is not ASCII lies, which may be far into the file."""
        with self._source.open() as file:
            blocks = iter(partial(file.read, _BLOCK), b"")
            first = next(blocks, b"")
            non_ascii = next((x for x in chain([first], blocks) if not x.isascii()), first)
            sample = non_ascii + file.read(_BLOCK)
        # Code pages seldom spell UTF-8's sequences by chance: the Western one all but never, and no
        # one-byte page its long ones. So a bad byte among those is damage.
        decoded = sample.decode(errors="replace")
        bad = decoded.count("\ufffd")
        good = len(decoded) - len(decoded.encode("ascii", "ignore")) - bad
        if good >= bad and b"\0" not in sample[:1000]:
            return "utf-8"
        guess = chardet.detect(sample, include_encodings=_ENCODINGS, max_bytes=_BLOCK * 3 // 2)
        if not (name := guess["encoding"]):
            raise InputError(f"{self._source.name} is not text. If it is, give its --encoding.")
        has_long_sequence = max(decoded.replace("\ufffd", ""), default="") >= "\u2000"
        is_damaged = 10 * good > bad and ("1252" in name or ("125" in name and has_long_sequence))
        return "utf-8" if is_damaged or name in ("ascii", "utf-8-sig") else name
