"""`emodist suggest`"""

import json
from argparse import Namespace
from contextlib import suppress
from typing import TYPE_CHECKING

import pandas as pd

from emodist.analysis.rated import (
    RatedRow,
    collect_own_ratings,
    list_predicted_columns,
    list_rated_rows,
    read_rated_files,
    resolve_own_ratings,
    sample_filled_cells,
)
from emodist.analysis.sampling import CHOSEN, DRAW, PROBABILITY, ROW, draw_sample
from emodist.analysis.strata import Population, Strata
from emodist.analysis.weights import Census
from emodist.cli.common import get_layout, get_model_settings, recall_layouts, say, settle_encoder
from emodist.corpus.columns import SAMPLED_ROWS, find_text_column
from emodist.corpus.emotions import BASIC_EMOTIONS
from emodist.corpus.labels import has_label
from emodist.corpus.layout import Layout
from emodist.corpus.output import require_writable, write_rating_sheet
from emodist.corpus.profiles import name_scores
from emodist.corpus.reading import open_table
from emodist.corpus.resolution import LAYOUT_COLUMN, resolve_table
from emodist.corpus.shapes import read_answers
from emodist.corpus.tables import Table, describe_left_out, normalise_name
from emodist.errors import AmbiguityError, InputError
from emodist.loading import load

if TYPE_CHECKING:
    from emodist.transfer.model import EmotionModel

MAX_CHOSEN = 1000


def run(options: Namespace) -> None:
    _check_options(options)
    population, fitted_on = open_population(options)
    source, model = population.source, _load_model(options)
    sheets = (
        read_rated_files(options.rated, population, get_layout(options), [])
        if options.rated
        else []
    )
    earlier = [resolve_table(x) for x in sheets]
    for layout in [fitted_on, *(x.layout for x in earlier)]:
        source.layout = source.layout.fill_from(layout.keep_scale())

    # Where the labels' names are known, the file need not have their columns yet.
    wanted = options.labels or (model.labels_ if model else [])
    wanted = wanted or list(dict.fromkeys(x for y in earlier for x in read_answers(y).labels))
    sample = sample_filled_cells(population)
    own = resolve_own_ratings(sample, wanted)
    missing = [name for name in wanted if not has_label(sample, name)]
    if own and own.layout.shape == "names":
        missing = []
    elif not wanted and not own:
        missing = BASIC_EMOTIONS
    if own and not options.rated:
        sheets = collect_own_ratings(source, own.layout)
    rated = [row for sheet in sheets for row in list_rated_rows(sheet, population.strata.by)]

    if options.random:
        rows = _draw_rows(options, population, rated, model, wanted)
    else:
        rows = _choose_rows(options, population, rated, model)
    if rows.empty:
        raise InputError(f"Every text in {source.name} is rated already.")
    sheet, layout = _make_sheet(rows, sample, own, missing)
    is_set = options.model or layout.keep_scale() != Layout()
    if options.random or (is_set and _needs_own_layout(sheet, layout, fitted_on)):
        at = len(sheet.columns) - len(missing)
        sheet.insert(at, LAYOUT_COLUMN, json.dumps(layout.to_settings(), ensure_ascii=False))
    left_out = describe_left_out(population.left_out or source.left_out)
    how = "drawn at random" if options.random else "chosen to teach a model"
    say(
        *source.notes,
        f"{len(rows):,} texts to rate for {', '.join(layout.labels or [])}, {how}.{left_out}",
    )
    write_rating_sheet(sheet, layout, options.output, options.raw)


def open_population(options: Namespace) -> tuple[Population, Layout]:
    """And how the files of the model were read."""
    source = open_table(options.file, get_layout(options))
    fitted_on = next(iter(recall_layouts(options.model)), Layout())
    text = _find_text(next(source.read_parts(SAMPLED_ROWS)), fitted_on)
    source.layout = source.layout.fill_from(fitted_on.keep_scale())
    strata = Strata.resolve(source, options.by, options.time, options.every, options.dates)
    return Population(source, text, strata), fitted_on


def _check_options(options: Namespace) -> None:
    if options.output:
        require_writable(options.output, [options.file])
        if options.output.exists():
            raise InputError(f"{options.output} exists, and may have ratings. Choose a new name.")
    if not options.random:
        if given := [name for name in ("by", "time", "unsure") if getattr(options, name)]:
            raise InputError(f"--{given[0]} is for a random sample. Give --random too.")
        if options.n > MAX_CHOSEN:
            raise InputError(f"-n is at most {MAX_CHOSEN:,}, unless the sample is --random.")


def _find_text(table: Table, fitted_on: Layout) -> str:
    try:
        return find_text_column(table)
    except AmbiguityError:
        if table.layout.text or fitted_on.text not in table.cells:
            raise
        table.notes.append(f"{table.name}: text from {fitted_on.text!r}, as in the model's file.")
        return fitted_on.text or ""


def _load_model(options: Namespace) -> "EmotionModel | None":
    if not options.model:
        return None
    from emodist.transfer.model import EmotionModel

    model = load(options.model, **get_model_settings(options))
    if not isinstance(model, EmotionModel):
        raise InputError("Only a transfer model can suggest rows. Leave --model out.")
    return model


def _draw_rows(
    options: Namespace,
    population: Population,
    rated: list[RatedRow],
    model: "EmotionModel | None",
    labels: list[str],
) -> pd.DataFrame:
    # A chosen text keeps its chance, or the sample would not stand for texts of its kind.
    census = Census(population, [x for x in rated if not x.is_chosen], options.seed)
    skipped = {number for unit in census.units for number in unit.numbers}
    sizes = None
    if options.unsure:
        from emodist.analysis.predictions import measure_doubt
        from emodist.transfer.model import EmotionModel

        settle_encoder(options, census.sample_texts())
        settings = get_model_settings(options)
        sizes = measure_doubt(model or EmotionModel.pretrained(**settings, labels=labels or None))
    source, text, strata = population.source, population.text, population.strata
    return draw_sample(source, text, strata, options.n, options.seed, skipped, sizes)


def _choose_rows(
    options: Namespace, population: Population, rated: list[RatedRow], model: "EmotionModel | None"
) -> pd.DataFrame:
    from emodist.transfer.model import EmotionModel

    table = population.source.read_all()
    texts = table.get_texts(population.text)
    settle_encoder(options, texts)
    model = model or EmotionModel().set_params(**get_model_settings(options))
    rows = model.set_params(random_state=options.seed).suggest(
        texts, options.n, [x.written for x in rated]
    )
    cells = table.cells.iloc[rows].drop(columns=[ROW, PROBABILITY, DRAW], errors="ignore")
    return cells.assign(**{DRAW: CHOSEN})


def _make_sheet(
    rows: pd.DataFrame, sample: Table, own: Table | None, missing: list[str]
) -> tuple[pd.DataFrame, Layout]:
    """The rows with an empty column for each `missing` label, and how they are to be read."""
    # A rater who saw the model's guess would lean toward it.
    guesses = list_predicted_columns(list(rows.columns))
    sheet = rows.drop(columns=[LAYOUT_COLUMN, *guesses], errors="ignore")
    kept, shape = [], "scores"
    if own and own.layout.shape in ("scores", "raters", "names"):
        kept, shape = own.layout.labels or [], own.layout.shape or shape
    if own and shape == "scores":  # the sheet has no second header row to say what Q2_1 asks
        named = zip(kept, name_scores(own, kept, by_rater=False), strict=True)
        new_names = {x: label for x, (label, _) in named if x in sample.descriptions}
        sheet, kept = sheet.rename(columns=new_names), [new_names.get(x, x) for x in kept]
    elif own and not kept and not missing:  # a row a label, or lists: a plain sheet is easier
        missing = read_answers(own).labels
    layout = Layout(text=sample.layout.text, shape=shape, labels=[*kept, *missing])
    return sheet.assign(**dict.fromkeys(missing)), layout.fill_from(sample.layout.keep_scale())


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
