"""The files to score, and where their rows go."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from emodist.corpus.columns import find_text_column
from emodist.corpus.output import FORMATS, require_writable
from emodist.corpus.reading import open_table
from emodist.corpus.tables import JSON_LINES, NoRowsError, TableStream
from emodist.errors import InputError

_STREAMED = (".parquet", ".csv", ".tsv", *JSON_LINES)


class Input(NamedTuple):
    source: TableStream
    text: str  # the column


def open_inputs(path: str, encoding: str | None, text: str | None) -> tuple[list[Input], list[str]]:
    """A file, or a folder's tables at any depth, by name; and what the user should know of them."""

    def open_input(file: str) -> Input:
        source = open_table(file, encoding, text)
        return Input(source, find_text_column(next(source.read_parts(1000)), text))

    if path == "-" or not Path(path).is_dir():
        return [only := open_input(path)], only.source.notes
    inputs, left_out = [], []
    for file in tqdm(_list_files(Path(path)), "Reading", unit="file", delay=2, leave=False):
        with suppress(NoRowsError):
            if file.suffix.lower() in _STREAMED:
                inputs.append(open_input(str(file)))
                continue
        left_out.append(file)
    if not inputs:
        raise InputError(f"{path} has no file with rows that ends in {', '.join(_STREAMED)}.")
    notes = [note for source, _ in inputs for note in source.notes]
    if left_out:
        notes.append(
            f"Left out as empty or of another kind: {len(left_out):,}, such as {left_out[0]}."
        )
    return inputs, notes


def _list_files(folder: Path) -> list[Path]:
    """Not the hidden, nor the likes of Spark's `_SUCCESS`. A link to a folder is not followed."""
    return [
        path
        for path in sorted(folder.rglob("*"))
        if (path.is_symlink() or not path.is_dir())
        and not any(name[0] in "._" for name in path.relative_to(folder).parts)
    ]


def check_output(source: str, output: Path | None) -> bool:
    """Refuse an `output` that is not free. True if it is a folder, to mirror the source's files."""
    if not output:
        return False
    from_folder = source != "-" and Path(source).is_dir()
    if from_folder and output.resolve().is_relative_to(Path(source).resolve()):
        raise InputError(f"{output} is inside the input. Write somewhere else.")
    if not from_folder or (output.suffix.lower() in FORMATS and not output.is_dir()):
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
