"""From files of ratings to texts with scores, and an account of every row."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from emodist.corpus.arguments import Scale, find_written
from emodist.corpus.layout import NONE, Layout
from emodist.corpus.reading import WITH_SHEETS, read_table
from emodist.corpus.repeats import group_repeats
from emodist.corpus.resolution import read_own_layout, resolve_table
from emodist.corpus.scale import Wording, check_scale, require_variation
from emodist.corpus.scores import MAX_LABELS, has_mix
from emodist.corpus.shapes import read_answers
from emodist.corpus.source import split_suffixes
from emodist.corpus.tables import Table, describe_left_out, normalise_name
from emodist.errors import AmbiguityError, InputError

USED, _UNRATED = "used", "not rated"
_ENOUGH_TO_SHOW_A_SCALE = 20  # answers


@dataclass
class Ratings:
    texts: list[str]  # without repeats
    scores: pd.DataFrame  # a row for each of them, a column a label, from 0; indexed by id
    by_rater: pd.DataFrame  # before pooling, by `text` (a position) and `rater`; NaN is no answer
    unlabelled: list[str]
    layouts: list[Layout]  # these two are for each file
    rows: list[Counter[str]]  # how many are `USED`, and how many are left out for each reason
    notes: list[str]  # all of that, for the user

    @property
    def scale(self) -> Scale:
        return _find_scale(self.layouts)

    @property
    def has_mix(self) -> bool:
        return has_mix(self.scores.columns, self.scale.floor)


def _find_scale(layouts: Sequence[Layout]) -> Scale:
    """That of the first file which has scores. Label names have none."""
    scales = (Scale(x.floor, x.ceiling) for x in layouts if x.labels and x.shape != "names")
    return next(scales, Scale(None, None))


def read_ratings(
    files: Sequence[str], options: Layout | None = None, remembered: Sequence[Layout] = ()
) -> Ratings:
    """Where no option is given and a file leaves a question, a `remembered` layout may answer."""
    options = options or Layout()
    try:
        return gather_ratings([_read_file(file, options, len(files) > 1) for file in files])
    except AmbiguityError:
        if options == Layout() and remembered and all(Path(file).is_file() for file in files):
            with suppress(InputError):
                return gather_ratings([_read_as_before(file, remembered) for file in files])
        raise


def _read_file(file: str, options: Layout, one_of_many: bool) -> Table:
    """A sheet from `suggest` knows its own layout, so the options are for the other files."""
    if one_of_many and options != Layout() and Path(file).is_file():
        with suppress(InputError):
            if own := read_own_layout(table := read_table(file)):
                layout = table.layout.fill_from(own).fill_from(options.keep_scale())
                return replace(table, layout=layout)
        if split_suffixes(Path(file))[1] not in WITH_SHEETS:
            options = replace(options, sheet=None)
    return _add_own_layout(read_table(file, options))


def _add_own_layout(table: Table) -> Table:
    return replace(table, layout=table.layout.fill_from(read_own_layout(table) or Layout()))


def _read_as_before(file: str, remembered: Sequence[Layout]) -> Table:
    for layout in remembered:
        with suppress(InputError):
            if not read_own_layout(table := read_table(file, layout)):
                resolve_table(table)
                note = f"{file} is read as the model's own file was: {layout.format_options()}"
                return replace(table, notes=[note, *table.notes])
    return _add_own_layout(read_table(file))


class _File:
    """A resolved table, and those of its answers that have a text and a score."""

    def __init__(self, table: Table) -> None:
        self.table, self.layout, self.answers = table, table.layout, read_answers(table)
        self.texts = np.array(table.get_strings(table.layout.text or ""), object)
        self.written = find_written(self.texts)
        self.rows, self._raters = np.nonzero((self.answers.given & self.written).T)

    def pick(self, cube: np.ndarray, labels: list[str]) -> np.ndarray:
        """(answers, labels) from one of the answers' arrays. A label that the file lacks is 0."""
        own = pd.DataFrame(cube[self._raters, self.rows], columns=self.answers.labels)
        return own.reindex(columns=labels, fill_value=cube.dtype.type(0).item()).to_numpy()

    def shift_to_zero(self, labels: list[str]) -> np.ndarray:
        floor = 0 if self.layout.shape == "names" else self.layout.floor or 0
        return self.pick(np.where(self.answers.implied, 0, self.answers.scores - floor), labels)

    def list_raters(self) -> list[str]:
        column = self.layout.rater if self.layout.rater != NONE else None
        names = self.table.get_strings(column) if column else [""] * len(self.texts)
        pairs = zip(self._raters, self.rows, strict=True)
        return [self.answers.raters[rater] or names[row].strip() for rater, row in pairs]

    def list_ids(self) -> list[object]:
        """The file's own, or else the rows' numbers."""
        column = next((x for x in self.table.cells.columns if normalise_name(x) == "id"), None)
        ids = self.table.get_strings(column) if column else self.table.cells.index.tolist()
        return [ids[row] for row in self.rows]

    def locate(self, answer: int, label: str) -> str:
        rater = self.answers.raters[self._raters[answer]]
        return self.table.locate(self.rows[answer], self.answers.columns[label, rater])

    def explain_rows(self, used: np.ndarray) -> np.ndarray:
        """What became of each row, given which answers are `used`."""
        reasons = np.where(self.written, _UNRATED, "without a text").astype(object)
        reasons[self.rows], reasons[self.rows[used]] = "with no answer for some label", USED
        return reasons


def gather_ratings(tables: Sequence[Table]) -> Ratings:
    """The rows of all `tables`, with the answers for one text pooled."""
    files: list[_File] = []
    for table in tables:
        files.append(_File(resolve_table(table, files[-1].layout if files else None)))
    notes = [note for file in files for note in file.table.notes]
    labels = _list_labels(files, notes)
    _check_scales(files, labels)

    texts = np.concatenate([file.texts[file.rows] for file in files])
    scores = pd.DataFrame(_put_on_one_scale(files, labels, notes), columns=labels)
    groups = group_repeats(texts)
    pooled = scores.groupby(groups).mean()
    layouts = [file.layout for file in files]
    floor = _find_scale(layouts).floor
    # A label that nobody answered is unknown, and so is the text's mix. One left blank is none,
    # unless the scale has no such end.
    unknown = _find_unanswered(files, labels, texts) | (not has_mix(labels, floor))
    pooled = pooled[~(pooled.isna() & unknown).any(axis=1)]
    if pooled.empty:
        raise InputError(f"No text in {_name_files(files)} has an answer for every label.")
    blanks, pooled = int(pooled.isna().any(axis=1).sum()), pooled.fillna(0)
    require_variation(pooled.to_numpy(), floor)

    used = np.isin(groups, pooled.index)
    # Several files without a rater's name may be a sheet from each rater.
    named = [x or file.table.name * (len(files) > 1) for file in files for x in file.list_raters()]
    raters = np.array(named, object)
    keys = [np.searchsorted(pooled.index, groups[used]), raters[used]]
    by_rater = scores[used].set_axis(pd.MultiIndex.from_arrays(keys, names=["text", "rater"]))
    if all(raters):  # a long table's rows come together
        by_rater = by_rater.groupby(level=["text", "rater"], sort=False).mean()

    accounts, unlabelled = [], []
    ends = np.cumsum([len(file.rows) for file in files])
    for file, own in zip(files, np.split(used, ends[:-1]), strict=True):
        reasons = file.explain_rows(own)
        unlabelled += file.texts[reasons == _UNRATED].tolist()
        accounts.append(rows := Counter(reasons.tolist()) + file.table.left_out)
        left_out = describe_left_out(rows - Counter({USED: rows[USED]}))
        notes.append(f"{file.table.name}: {rows[USED]:,} rows used.{left_out}")
    used_rows = sum(rows[USED] for rows in accounts)
    notes.append(_summarise(pooled, has_mix(labels, floor), used_rows, blanks, len(unlabelled)))

    first = np.unique(groups, return_index=True)[1][pooled.index]
    ids = pd.Index([x for file in files for x in file.list_ids()], name="id")[first]
    if ids.has_duplicates:  # then they are not the texts' ids
        starts = np.cumsum([1, *(len(file.texts) for file in files)])
        ids = pd.Index(
            np.concatenate([x.rows + n for x, n in zip(files, starts, strict=False)])[first],
            name="id",
        )
    return Ratings(
        texts[first].tolist(), pooled.set_axis(ids), by_rater, unlabelled, layouts, accounts, notes
    )


def _put_on_one_scale(files: list[_File], labels: list[str], notes: list[str]) -> np.ndarray:
    """From 0, in points of the first scale. A file on another is stretched, if both have a top."""
    first, parts = _find_scale([file.layout for file in files]), []
    for file in files:
        is_names, stretch = file.layout.shape == "names", 1.0
        own = Scale(0, 1) if is_names else Scale(file.layout.floor, file.layout.ceiling)
        if own.ceiling is not None and first.ceiling is not None:
            stretch = (first.ceiling - (first.floor or 0)) / (own.ceiling - (own.floor or 0))
        elif is_names and any(len(x.rows) and x.layout.shape != "names" for x in files):
            notes.append(
                f"{file.table.name}: a named label counts as one point of the other files' scale. "
                "To count it as the top, give --ceiling."
            )
        if stretch != 1 and len(file.rows):
            notes.append(
                f"{file.table.name}: its ratings are rescaled to run from {first.floor or 0:g} to "
                f"{first.ceiling:g}."
            )
        parts.append(file.shift_to_zero(labels) * stretch)
    return np.vstack(parts)


def _name_files(files: Sequence[_File]) -> str:
    return ", ".join(file.table.name for file in files)


def _list_labels(files: list[_File], notes: list[str]) -> list[str]:
    if not (rated := [file for file in files if len(file.rows)]):
        if any(file.answers.given.any() for file in files):
            raise InputError(f"No row of {_name_files(files)} has both a text and a score.")
        raise AmbiguityError(
            f"{_name_files(files)} has no scores or label names. "
            "If it has, name their columns with --labels."
        )
    labels = list(dict.fromkeys(label for file in rated for label in file.answers.labels))
    for file in rated:
        # A file of names may simply not have needed a label.
        if (lacking := set(labels) - set(file.answers.labels)) and file.layout.shape != "names":
            raise InputError(
                f"{file.table.name} lacks labels that another file has: "
                f"{', '.join(sorted(lacking))}."
            )
    marked = np.vstack([file.pick(file.answers.unanswered, labels) for file in rated])
    if never := [label for label, column in zip(labels, marked.T, strict=True) if column.all()]:
        notes.append(f"Left out, as no row has an answer for it: {', '.join(never)}.")
    labels = [label for label in labels if label not in never]
    fewest = 2 if all(file.layout.shape == "names" for file in rated) else 1
    if not fewest <= len(labels) <= MAX_LABELS:
        raise InputError(
            f"{_name_files(rated)} has {len(labels):,} label{'s' * (len(labels) != 1)} "
            f"({', '.join(labels[:5])}); a mix needs 2 to {MAX_LABELS}."
        )
    return labels


def _find_unanswered(files: list[_File], labels: list[str], texts: np.ndarray) -> pd.DataFrame:
    """For each of the different `texts`, the labels that any row marks as not answered."""
    marked, their_texts = [], []
    for file in files:
        cells = np.asarray(file.answers.unanswered.any(axis=0))
        marked.append(pd.DataFrame(cells, columns=file.answers.labels)[cells.any(axis=1)])
        their_texts += file.texts[cells.any(axis=1)].tolist()
    groups = group_repeats([*texts, *their_texts])
    by_text = pd.concat(marked).reindex(columns=labels).eq(True).groupby(groups[len(texts) :]).any()
    return by_text.reindex(np.unique(groups[: len(texts)]), fill_value=False)


def _check_scales(files: list[_File], labels: list[str]) -> None:
    """Files of one scale together, as a short one shows little of it; and each long one alone."""
    scales: dict[tuple[float | None, float | None], list[_File]] = {}
    for file in files:
        if len(file.rows) and file.layout.shape != "names":
            scales.setdefault((file.layout.floor, file.layout.ceiling), []).append(file)
    for alike in scales.values():
        long = [[x] for x in alike if len(alike) > 1 and len(x.rows) >= _ENOUGH_TO_SHOW_A_SCALE]
        for group in alike, *long:
            _check_scale(group, labels)


def _check_scale(files: list[_File], labels: list[str]) -> None:
    def locate(row: int, column: int) -> str:
        file, answer = [(x, answer) for x in files for answer in range(len(x.rows))][row]
        return file.locate(answer, labels[column])

    wording = Wording(
        locate,
        setting="--{name} {value}",
        missing="give --missing {value}",
        totals="delete it, or leave it out with --where 'COLUMN!=VALUE'",
    )
    scores = np.vstack([file.pick(file.answers.scores, labels) for file in files])
    check_scale(scores, files[0].layout.floor, files[0].layout.ceiling, wording)


def _summarise(pooled: pd.DataFrame, mixed: bool, used: int, blanks: int, unlabelled: int) -> str:
    counts = {"labelled texts": len(pooled)}
    if mixed:
        counts["of them all zero (no emotion)"] = (~pooled.any(axis=1)).sum()
    counts["unlabelled rows"] = unlabelled
    rare_counts = {
        "further rows pooled with the same text": used - len(pooled),
        "texts with a label left blank, which counts as none of it": blanks,
    }
    counts |= {what: count for what, count in rare_counts.items() if count}
    return "; ".join(f"{count:,} {what}" for what, count in counts.items()) + "."
