"""Text files as people save them: bytes to lines, and lines to rows of cells."""

import csv
import io
import shutil
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from functools import partial
from itertools import chain, islice, product
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, BinaryIO

import chardet

from emodist.batches import batch_in_order
from emodist.errors import InputError

# The other Latin code pages would win by chance on a short file, and turn naïve into naďve.
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 cp1252 cp1251 cp1253 cp932 cp949 gb18030".split()
_BLOCK = 1 << 20  # bytes
_SAMPLED_LINES, _SAMPLED_ROWS = 10_000, 200
_NO_SEPARATOR = "\x1f"

csv.field_size_limit(1 << 30)


class Lines:
    """Each with its line ending. `source` is a file, or `-` for standard input."""

    def __init__(self, source: str, name: str, encoding: str | None) -> None:
        self._path, self._name, self._copy = Path(source), name, None
        if source == "-" or not self._path.is_file():  # a pipe can be read only once
            with nullcontext(sys.stdin.buffer) if source == "-" else self._path.open("rb") as pipe:
                self._copy = TemporaryFile()  # noqa: SIM115
                shutil.copyfileobj(pipe, self._copy)
                self._copy.flush()
        self.encoding = encoding or self._detect_encoding()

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

    def _detect_encoding(self) -> str:
        """From where the first byte that is not ASCII lies, which may be far into the file."""
        with self._open() as file:
            blocks = iter(partial(file.read, _BLOCK), b"")
            first = next(blocks, b"")
            non_ascii = next((x for x in chain([first], blocks) if not x.isascii()), first)
            sample = non_ascii + file.read(_BLOCK)
        guess = chardet.detect(sample, include_encodings=_ENCODINGS, max_bytes=_BLOCK * 3 // 2)
        if not guess["encoding"]:
            raise InputError(f"{self._name} is not text. If it is, give its --encoding.")
        return guess["encoding"]


def make_row_reader(
    lines: Iterable[str], name: str, one_column: bool = False
) -> Callable[[], Iterator[list[str]]]:
    """Every row, blank ones too, under the separator and quoting that give rows of one width."""
    top = next(batch_in_order(lines, _SAMPLED_LINES, len))
    quotings: list[dict[str, Any]] = [{}, {"skipinitialspace": True}]
    dialects = [{"delimiter": d} | q for d, q in product("\t;,|", quotings)]
    dialects += [{"delimiter": "\t", "quoting": csv.QUOTE_NONE}]  # TSV often leaves quotes bare
    alone: dict[str, Any] = {"delimiter": _NO_SEPARATOR}
    ranked = sorted(dialects, key=lambda dialect: _score_dialect(top, dialect), reverse=True)
    if one_column or _score_dialect(top, ranked[0]) < (0.5, 0):
        ranked = [alone, alone | {"quoting": csv.QUOTE_NONE}]

    fault = None
    for dialect in (x for x in ranked if x["delimiter"] == ranked[0]["delimiter"]):
        rows, read = partial(csv.reader, lines, strict=True, **dialect), 0
        try:
            for _ in rows():
                read += 1
            return rows
        except csv.Error as error:
            fault = fault or f"{name}, row {read + 1}: a quotation mark is out of place ({error})."
    raise InputError(fault)


def _score_dialect(lines: list[str], dialect: dict[str, Any]) -> tuple[float, int]:
    """The share of rows that have the commonest number of cells, if that is over 1."""
    rows = [row for row in islice(csv.reader(lines, **dialect), _SAMPLED_ROWS) if row]
    widths = [len(row) for row in rows]
    wide = Counter(width for width in widths if width > 1)
    if not wide:
        return 0, 0
    width, count = wide.most_common(1)[0]
    # Rows may leave out their last cells, if a row near the top has them all.
    widest = max(widths[:10])
    if widest == max(widths) and widths.index(widest) <= widths.index(width):
        first = widths.index(widest)
        if all(len(cell.split()) < 4 for cell in rows[first]) and first < max(1, len(rows) / 2):
            return max(count / len(rows), 0.75 if first == 0 else 0), widest
    return count / len(rows), width
