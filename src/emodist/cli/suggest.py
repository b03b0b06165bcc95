"""`emodist suggest`"""

import json
from argparse import Namespace
from contextlib import suppress
from dataclasses import replace
from itertools import compress

import pandas as pd

from emodist.cli.common import get_layout, get_model_settings, recall_layouts, say
from emodist.corpus.columns import find_text_column
from emodist.corpus.emotions import BASIC_EMOTIONS
from emodist.corpus.labels import has_label
from emodist.corpus.layout import Layout
from emodist.corpus.output import require_writable, write_table
from emodist.corpus.profiles import name_scores
from emodist.corpus.reading import read_table
from emodist.corpus.resolution import LAYOUT_COLUMN, resolve_table
from emodist.corpus.shapes import read_answers
from emodist.corpus.tables import Table, describe_left_out, normalise_name
from emodist.errors import AmbiguityError, InputError
from emodist.loading import load


def run(options: Namespace) -> None:
    if options.output:
        require_writable(options.output, [options.file])
        if options.output.exists():
            raise InputError(f"{options.output} exists, and may have ratings. Choose a new name.")
    table = read_table(options.file, get_layout(options))
    fitted_on = next(iter(recall_layouts(options.model)), Layout())
    table.layout = replace(table.layout, text=_find_text(table, fitted_on), labels=None)
    table.layout = table.layout.fill_from(fitted_on.keep_scale())

    from emodist.transfer.model import EmotionModel

    if options.model:
        model = load(options.model, **get_model_settings(options))
        if not isinstance(model, EmotionModel):
            raise InputError("Only a transfer model can suggest rows. Leave --model out.")
        model.set_params(random_state=options.seed)
    else:
        model = EmotionModel().set_params(**get_model_settings(options), random_state=options.seed)

    # Where the labels' names are known, the file need not have their columns yet.
    wanted = options.labels or getattr(model, "labels_", [])
    present = [name for name in wanted if has_label(table, name)]
    missing = [name for name in wanted if name not in present]
    own = _find_own_ratings(table, present, wanted) if present or not options.labels else None
    if own and own.layout.shape == "names":
        missing = []
    elif not wanted and not own:
        missing = BASIC_EMOTIONS

    texts = table.get_texts(table.layout.text or "")
    rows = model.suggest(texts, options.n, labelled=_list_rated_texts(own) if own else [])
    if not rows:
        raise InputError(f"Every text in {table.name} is rated already.")
    sheet, layout = _make_sheet(table, rows, own, missing)
    if options.model and _needs_own_layout(sheet, layout, fitted_on):
        at = len(sheet.columns) - len(missing)
        sheet.insert(at, LAYOUT_COLUMN, json.dumps(layout.to_settings(), ensure_ascii=False))
    left_out = describe_left_out(table.left_out)
    say(*table.notes, f"{len(rows)} texts to rate for {', '.join(layout.labels or [])}.{left_out}")
    write_table(sheet, options.output, options.raw)


def _find_text(table: Table, fitted_on: Layout) -> str:
    try:
        return find_text_column(table)
    except AmbiguityError:
        if table.layout.text or fitted_on.text not in table.cells:
            raise
        table.notes.append(f"{table.name}: text from {fitted_on.text!r}, as in the model's file.")
        return fitted_on.text or ""


def _find_own_ratings(table: Table, present: list[str], wanted: list[str]) -> Table | None:
    """The table with its columns of ratings resolved, if it has any of the `wanted` labels."""
    if present or not wanted:
        shape = "scores" if len(present) == 1 and len(wanted) > 1 else table.layout.shape
        layout = replace(table.layout, labels=present or None, shape=shape)
        own = resolve_table(replace(table, layout=layout))
        return own if own.layout.labels else None
    with suppress(InputError):  # its other columns are no concern of this model's
        own = resolve_table(table)
        labels = set(read_answers(own).labels)
        if own.layout.labels and (not labels or labels & set(wanted)):
            return own
    return None


def _list_rated_texts(table: Table) -> list[str]:
    rated = map(any, read_answers(table).given.T)
    return list(compress(table.get_strings(table.layout.text or ""), rated))


def _make_sheet(
    table: Table, rows: list[int], own: Table | None, missing: list[str]
) -> tuple[pd.DataFrame, Layout]:
    """The rows with an empty column for each `missing` label, and how they are to be read."""
    sheet = table.cells.iloc[rows].drop(columns=LAYOUT_COLUMN, errors="ignore")
    kept, shape = [], "scores"
    if own and own.layout.shape in ("scores", "raters", "names"):
        kept, shape = own.layout.labels or [], own.layout.shape or shape
    if own and shape == "scores":  # the sheet has no second header row to say what Q2_1 asks
        named = zip(kept, name_scores(own, kept, by_rater=False), strict=True)
        new_names = {x: label for x, (label, _) in named if x in table.descriptions}
        sheet, kept = sheet.rename(columns=new_names), [new_names.get(x, x) for x in kept]
    elif own and not kept and not missing:  # a row a label, or lists: a plain sheet is easier
        missing = read_answers(own).labels
    layout = Layout(text=table.layout.text, shape=shape, labels=[*kept, *missing])
    return sheet.assign(**dict.fromkeys(missing)), layout.fill_from(table.layout.keep_scale())


def _needs_own_layout(sheet: pd.DataFrame, layout: Layout, fitted_on: Layout) -> bool:
    """Whether it would be misread without: alone, or under the options of the model's file."""

    def list_columns(layout: Layout) -> set[str]:
        return set(map(normalise_name, [layout.text or "", *(layout.labels or [])]))

    if fitted_on.header not in (None, 1) or fitted_on.where or layout.keep_scale() != Layout():
        return True
    with suppress(InputError):
        readings = resolve_table(Table("", sheet)).layout, fitted_on.fill_from(layout)
        return any(list_columns(reading) != list_columns(layout) for reading in readings)
    return True
