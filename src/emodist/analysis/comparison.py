"""Compare groups and periods: the model's means, corrected by a random sample's ratings."""

import os
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from importlib.metadata import version
from typing import Annotated

import numpy as np
import pandas as pd

from emodist.analysis.cells import fill_cells, name_examples, name_stratum, outline_cells
from emodist.analysis.choice import Settings, choose_measure, choose_model, is_fitted
from emodist.analysis.correction import MIN_RATED, Correction, Values, keep_distinct_origins
from emodist.analysis.predictions import cross_fit, predict, sum_predictions
from emodist.analysis.rated import complete_layout, find_ratings, list_rated_rows
from emodist.analysis.strata import Population, Strata
from emodist.analysis.table import tabulate
from emodist.analysis.weights import Census
from emodist.corpus.columns import SAMPLED_ROWS, find_text_column
from emodist.corpus.layout import Layout
from emodist.corpus.ratings import Ratings, gather_ratings
from emodist.corpus.repeats import normalise_text
from emodist.corpus.tables import Table, describe_left_out, quote_names, stream_from_frame
from emodist.errors import InputError
from emodist.evaluation.agreement import Agreement, describe_faults, measure_agreement
from emodist.scoring.scorer import Scorer
from emodist.settings import RandomState, ScaleEnd, check_setting, one_of
from emodist.text.occlusion import Explanation
from emodist.transfer.model import EmotionModel


@dataclass(frozen=True)
class Comparison:
    """The table, and all that a report says about it. See docs/how-to/compare.md."""

    table: pd.DataFrame
    labels: list[str]
    measure: str  # share or score
    scale: tuple[float, float]  # its ends
    name: str  # of the file
    by: str | None
    time: str | None
    every: str | None
    groups: list[str]
    periods: dict[str, date]  # each one's first day, in order
    model: EmotionModel
    quality: pd.DataFrame  # by label: `r` and `mae` of the held-out predictions, on so many `rated`
    examples: pd.DataFrame  # a random sample: `group`, `period`, `text` and `predicted_<label>`
    texts: int
    rated: int  # at random
    training: int  # the other rated texts
    raters: int
    encoder: str
    versions: dict[str, str]
    notes: list[str]
    agreement: Agreement | None = None
    needed: int = 0  # rows to draw, for an interval wherever there can be one
    rated_files: list[str] = field(default_factory=list)  # whose rows that draw is to skip
    command: str | None = None  # that draws them
    # By text, so that one which stands behind several gaps is explained once.
    explained: dict[str, list[Explanation]] = field(default_factory=dict, init=False)


def compare(
    table: pd.DataFrame,
    text: str | None = None,
    by: str | None = None,
    labels: Sequence[str] | None = None,
    random: bool | None = None,
    encoder: str | os.PathLike[str] | None = None,
    *,
    time: str | None = None,
    every: str | None = None,
    dates: str | None = None,
    rated: pd.DataFrame | Sequence[pd.DataFrame] = (),
    measure: str | None = None,
    model: EmotionModel | None = None,
    floor: float | None = None,
    ceiling: float | None = None,
    device: str = "auto",
    random_state: int | None = 0,
) -> pd.DataFrame:
    """Estimate each group's mean for each label, and the differences, with valid 95% intervals.

    The model's mean is corrected by its errors on a random sample of rated texts (cross-fitted
    PPI++). docs/studies/validation.md has the method and its coverage.

    Parameters
    ----------
    table : DataFrame
        A row a text. Ratings may stand in its own rows, with NaN in the others.
    text, by, time : str, optional
        The columns of texts, of groups and of dates. That of texts is found if it is clear.
    labels : list of str, optional
        The columns of ratings; or, with no ratings, emotions that the prior knows.
    random : bool, optional
        Whether the rated texts are a random sample, of all the texts or of each group's. It is
        needed unless they come from `emodist suggest` or `emodist rate`.
    encoder : str or path, optional
        As for `EmotionModel`. By default "small", or "multilingual" if the texts need it.
    every : {"day", "week", "month", "year"}, optional
    dates : {"dmy", "mdy", "ymd"}, optional
        The order in dates such as 03/04/2021.
    rated : DataFrame or list of DataFrame, optional
        Tables of ratings, in place of `table`'s own.
    measure : {"share", "score"}, optional
        Shares by default, where the labels have a mix.
    model : EmotionModel, optional
        It is used as it is, unless it was fitted on the random sample or has other labels.
    floor, ceiling : float, optional
        The ends of the rating scale.
    device : str, default="auto"
    random_state : int or None, default=0

    Returns
    -------
    DataFrame
        `group`, `against` ("" for a mean), `label`, `estimate`, `low`, `high`, `uncorrected`,
        `texts`, `rated`; `period`, with `time`; `p_adjusted`, `significant` and `more_to_halve`.
        With too few random ratings it warns, and only `uncorrected` is filled.

    Examples
    --------
    >>> from emodist import compare
    >>> from emodist.corpus import sample
    >>> posts = sample.read().assign(outlet=["A", "B"] * 150)
    >>> ratings = posts.sample(80, random_state=0)
    >>> found = compare(posts[["text", "outlet"]], by="outlet", rated=ratings, random=True)
    >>> found.loc[found["label"] == "joy", ["group", "against", "texts"]].to_numpy().tolist()
    [['A', '', 150], ['B', '', 150], ['A', 'B', 300]]
    """
    for name, value, choices in [
        ("every", every, "day week month year"),
        ("dates", dates, "dmy mdy ymd"),
        ("measure", measure, "share score"),
    ]:
        if value is not None:
            check_setting(name, value, Annotated[str, one_of(*choices.split())])
    check_setting("random_state", random_state, RandomState)
    check_setting("floor", floor, ScaleEnd)
    check_setting("ceiling", ceiling, ScaleEnd)
    if random not in (None, True, False):
        raise InputError(f"random must be True, False or None, not {random!r}.")
    names = None if labels is None else [labels] if isinstance(labels, str) else [*map(str, labels)]
    layout = Layout(labels=names, floor=floor, ceiling=ceiling)
    layout = layout.fill_from(
        Layout(floor=model.floor, ceiling=model.ceiling) if model else Layout()
    )

    source = stream_from_frame("the table", _as_cells(table, "table"))
    source.layout = replace(layout, text=text)
    column = find_text_column(next(source.read_parts(SAMPLED_ROWS)))
    population = Population(source, column, Strata.resolve(source, by, time, every, dates))
    frames = [rated] if isinstance(rated, pd.DataFrame) else list(rated)
    tables = [
        complete_layout(Table(f"rated[{n}]", _as_cells(x, "rated"), layout=layout), column)
        for n, x in enumerate(frames)
    ]
    tables = tables or find_ratings(population, names or (model.labels_ if model else []))
    settings = Settings(names, random, measure, model, encoder, device, random_state)
    result = run_comparison(population, tables, settings)
    faults = describe_faults(result.agreement) if result.agreement else []
    for warning in *faults, *_list_warnings(result):
        warnings.warn(warning, stacklevel=2)
    result.table.attrs["notes"] = result.notes
    return result.table


def run_comparison(
    population: Population,
    tables: Sequence[Table],
    settings: Settings,
    tell: Callable[[str], None] = lambda _: None,
) -> Comparison:
    """`tables` hold the ratings. It will `tell` each note as it is made, and refuses early."""
    notes: list[str] = []

    def note(*lines: str) -> None:
        for line in filter(None, lines):
            notes.append(line)
            tell(line)

    rows = [row for table in tables for row in list_rated_rows(table, population.strata.by)]
    agreement = None
    if ratings := gather_ratings(tables) if rows else None:
        agreement = measure_agreement(ratings.by_rater)
        note(*ratings.notes, *describe_faults(agreement) if agreement else [])
    rated = keep_distinct_origins(rows, settings.random)
    census = Census(population, rated, settings.seed or 0)
    sizes, name, strata = population.sizes, population.source.name, population.strata
    left_out = describe_left_out(population.left_out)
    note(f"{name}: {sizes.total():,} texts in {population.text!r}.{left_out}")

    texts = [*map(normalise_text, ratings.texts if ratings else [])]
    correction = Correction(census, set(texts), settings.random)
    sampled = {unit.source.text for unit in correction.sampled}
    is_random = np.array([text in sampled for text in texts], bool)
    drawn = {x.text for x in rated if x.is_random or (x.is_unmarked and settings.random)}
    if absent := len(drawn.intersection(texts) - sampled):
        note(f"Rated texts that are not among those compared, and so only train: {absent:,}.")

    model = choose_model(settings, ratings, is_random, census.sample_texts(), note)
    measure = choose_measure(settings.measure, model, ratings)
    outline = outline_cells(population, ratings.scores.shape[1] if ratings else len(model.labels_))
    if not ratings:
        held_out = np.zeros((0, len(model.labels_)))
    elif is_fitted(model):
        held_out = predict(Scorer(model), ratings.texts, measure)
    else:
        held_out = cross_fit(model, ratings.texts, ratings.scores, is_random, measure)
    known, labels = dict(zip(texts, held_out, strict=True)), model.labels_
    totals = sum_predictions(population, model, measure, known, settings.seed or 0)
    if totals.reused:
        note(f"{totals.reused:,} predictions are the file's own, as this model makes the same.")
    if unread := sizes.total() - sum(totals.counts.values()):
        note(f"Texts that the model cannot read, being in another language: {unread:,}.")

    values = _measure_ratings(ratings, model, measure, texts, held_out)
    cells = fill_cells(outline, sizes, totals, correction, values)
    table = tabulate(cells, labels, values.scale, are_periods=not strata.by)
    periods = {name_stratum(population, x)[1]: x.period for x in sizes if x.period}
    passed = list(dict.fromkeys(unit.source.file for unit in correction.sampled))
    result = Comparison(
        table if strata.time else table.drop(columns="period"),
        labels,
        measure,
        values.scale,
        name,
        strata.by,
        strata.time,
        strata.every,
        groups=list(dict.fromkeys(cell.group for cell in cells)) if strata.by else [],
        periods=dict(sorted(periods.items())),
        model=model,
        quality=_measure_quality(values, is_random, labels),
        examples=name_examples(totals.examples, population, labels),
        texts=sizes.total(),
        rated=len(correction.sampled),
        training=int((~is_random).sum()),
        raters=_count_raters(ratings, tables) if ratings else 0,
        encoder=os.fspath(model.encoder),
        versions={x: version(x) for x in ("emodist", "numpy", "scipy", "scikit-learn")},
        notes=notes,
        agreement=agreement,
        needed=correction.count_needed(sizes, passed or [name]),
        rated_files=passed,
    )
    note(*_list_warnings(result))
    return result


def _as_cells(frame: pd.DataFrame, name: str) -> pd.DataFrame:
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"{name} must be a pandas DataFrame, not {type(frame).__name__}.")
    cells = frame.rename(columns=str).set_axis(range(1, len(frame) + 1))
    if cells.columns.has_duplicates:
        raise InputError(f"{name} has two columns with one name.")
    return cells


def _measure_ratings(
    ratings: Ratings | None,
    model: EmotionModel,
    measure: str,
    texts: list[str],
    held_out: np.ndarray,
) -> Values:
    scores = ratings.scores[model.labels_].to_numpy(float) if ratings else held_out
    if measure == "share":
        totals = scores.sum(axis=1, keepdims=True)
        scores, floor, ceiling = scores / np.where(totals > 0, totals, 1), 0.0, 1.0
    elif ratings:
        floor, stated = float(ratings.scale.floor or 0), ratings.scale.ceiling
        ceiling = float(max(floor + scores.max(), floor if stated is None else stated))
    else:
        assert model.score_head_
        floor, ceiling = map(float, model.score_head_.bounds)
    rows = {text: row for row, text in enumerate(texts)}
    return Values((floor, ceiling), rows, floor + scores, held_out)


def _measure_quality(values: Values, is_random: np.ndarray, labels: list[str]) -> pd.DataFrame:
    tested = is_random & ~np.isnan(values.predictions).any(axis=1)
    if tested.sum() < MIN_RATED:
        return pd.DataFrame(columns=["r", "mae", "rated"])
    rated, predicted = (pd.DataFrame(x[tested], columns=labels) for x in values[2:])
    with np.errstate(divide="ignore", invalid="ignore"):  # a label that never varies has no r
        columns = {"r": rated.corrwith(predicted), "mae": (rated - predicted).abs().mean()}
    return pd.DataFrame(columns).assign(rated=len(rated)).rename_axis("label")


def _count_raters(ratings: Ratings, tables: Sequence[Table]) -> int:
    """Those who have a name. A file's name stands in for its rater's, but may be a round's."""
    return len(
        {*ratings.by_rater.index.get_level_values("rater")} - {"", *(x.name for x in tables)}
    )


def _list_warnings(result: Comparison) -> list[str]:
    means = result.table[result.table["against"] == ""]
    bare = means[means["estimate"].isna() & (means["label"] == result.labels[0])]
    caveat = "the model's own, with no interval. They can be far off, and often understate a gap."
    if not result.rated:
        return [f"No text was rated at random, so the means are uncorrected: {caveat}"]
    if not len(bare):
        return []
    periods = bare["period"] if result.by and result.time else [""] * len(bare)
    names = [
        f"{group} {period}".strip() for group, period in zip(bare["group"], periods, strict=True)
    ]
    return [
        f"{quote_names(names, 6)}: fewer than {MIN_RATED} texts were rated at random, or the "
        f"sample could not reach all the texts. These means are uncorrected: {caveat}"
    ]
