"""The files to score, and where their rows go."""

from pathlib import Path
from typing import NamedTuple, Self

from emodist.corpus.columns import text_column
from emodist.corpus.output import FORMATS, require_writable
from emodist.corpus.reading import open_table
from emodist.corpus.tables import JSON_LINES, Source
from emodist.errors import InputError

_STREAMED = (".parquet", ".csv", ".tsv", *JSON_LINES)


class Input(NamedTuple):
    source: Source
    text: str  # the column

    @classmethod
    def of(cls, file: str, encoding: str | None, text: str | None) -> Self:
        source = open_table(file, encoding, text)
        return cls(source, text_column(next(source.parts(1000)), text))


def files_in(folder: Path) -> tuple[list[Path], list[Path]]:
    """Its tables at any depth, by name, and its other files. Spark's `_SUCCESS` is neither."""
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not any(x[0] in "._" for x in path.relative_to(folder).parts)
    ]
    if not (tables := [path for path in files if path.suffix.lower() in _STREAMED]):
        raise InputError(f"{folder} has no file that ends in {', '.join(_STREAMED)}.")
    return tables, [path for path in files if path.suffix.lower() not in _STREAMED]


def is_mirror(source: str, output: Path | None) -> bool:
    """Whether `output` is a folder, with a file for each of the source's. It must be free."""
    if not output:
        return False
    if not Path(source).is_dir():
        require_writable(output, [source])
        return False
    if output.resolve().is_relative_to(Path(source).resolve()):
        raise InputError(f"{output} is inside the input. Write somewhere else.")
    if output.suffix.lower() in FORMATS and not output.is_dir():
        require_writable(output, [source])
        return False
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise InputError(f"{output} exists and is not an empty folder.")
    if not output.parent.is_dir():
        raise InputError(f"{output} is in a folder that does not exist.")
    return True


def require_same_columns(inputs: list[Input]) -> None:
    first = inputs[0].source
    for other, _ in inputs:
        if sorted(other.columns) != sorted(first.columns):
            raise InputError(
                f"{other.name} has other columns than {first.name}, so they cannot share one "
                "output. Give -o a folder."
            )
