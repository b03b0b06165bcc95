"""The files to score, and where their rows go."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from tqdm import tqdm

from emodist.corpus.columns import SAMPLED_ROWS, find_text_column
from emodist.corpus.layout import Layout
from emodist.corpus.output import FORMATS, require_writable
from emodist.corpus.reading import open_table
from emodist.corpus.selection import select_rows
from emodist.corpus.source import split_suffixes
from emodist.corpus.tables import JSON_LINES, NoRowsError, TableStream, Watcher
from emodist.errors import InputError

_STREAMED = (".parquet", ".csv", ".tsv", *JSON_LINES)


class Input(NamedTuple):
    source: TableStream
    text: str  # the column


def open_inputs(
    path: str, layout: Layout, mirror: bool, watch: Watcher
) -> tuple[list[Input], list[str]]:
    """A file, or a folder's tables at any depth, by name; and what the user should know of them.

    Unless the output is to `mirror` the folder, a subfolder such as `year=2020` gives a column.
    """

    def find_text(source: TableStream) -> Input:
        return Input(source, find_text_column(next(source.read_parts(SAMPLED_ROWS))))

    if path == "-" or not Path(path).is_dir():
        return [only := find_text(open_table(path, layout, watch))], only.source.notes
    inputs, left_out = [], []
    partitions = {file: _read_partition(file.relative_to(path)) for file in _list_files(Path(path))}
    keys = dict.fromkeys(key for x in partitions if _is_streamed(x) for key in partitions[x])
    for file in tqdm(partitions, "Reading", unit="file", delay=2, leave=False):
        with suppress(NoRowsError):
            if _is_streamed(file):
                added = keys | partitions[file]
                as_it_is = not layout.where and (mirror or not added)
                own = open_table(
                    str(file), replace(layout, where=None), watch if as_it_is else None
                )
                text, wider = find_text(own).text, _add_columns(own, added)
                source = select_rows(wider, layout.where or [], watch)
                inputs.append(Input(_keep_columns(source, own.columns) if mirror else source, text))
                continue
        left_out.append(file)
    chosen = " that --where chooses" * bool(layout.where)
    if not inputs:
        raise InputError(
            f"{path} has no rows{chosen} in a file that ends in {', '.join(_STREAMED)}."
        )
    notes = [note for source, _ in inputs for note in source.notes]
    if left_out:
        notes.append(
            f"Files left out as without rows{chosen}, or of another kind: {len(left_out):,}, "
            f"such as {left_out[0]}."
        )
    return inputs, notes


def _is_streamed(file: Path) -> bool:
    return split_suffixes(file)[1] in _STREAMED


def _read_partition(file: Path) -> dict[str, str | None]:
    """As Hive, Spark and Arrow name their folders."""
    pairs = (folder.partition("=") for folder in file.parent.parts)
    return {
        unquote(key): None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
        for key, sign, value in pairs
        if key and sign
    }


def _add_columns(source: TableStream, values: dict[str, Any]) -> TableStream:
    added = {name: value for name, value in values.items() if name not in source.columns}
    return replace(
        source,
        columns=[*source.columns, *added],
        frames=lambda rows: (cells.assign(**added) for cells in source.frames(rows)),
    )


def _keep_columns(source: TableStream, columns: list[str]) -> TableStream:
    return replace(
        source, columns=columns, frames=lambda rows: (x[columns] for x in source.frames(rows))
    )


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


def name_mirror(file: str, folder: str) -> Path:
    """Where a file's rows go in the output's folder. They are not compressed there."""
    below = Path(file).relative_to(folder)
    unpacked = below.with_suffix("") if split_suffixes(below)[2] else below
    if unpacked != below and (folder / unpacked).exists():
        raise InputError(f"{file} and {unpacked.name} beside it would have one output. Move one.")
    return unpacked


def require_same_columns(inputs: list[Input]) -> None:
    first = inputs[0].source
    for other, _ in inputs:
        if sorted(other.columns) != sorted(first.columns):
            raise InputError(
                f"{other.name} has other columns than {first.name}, so they cannot share one "
                "output. Give -o a folder."
            )
