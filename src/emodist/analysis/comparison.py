"""Compare groups and periods: the model's means, corrected by a random sample's ratings."""

import os
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from importlib.metadata import version
from math import comb
from typing import Annotated

import numpy as np
import pandas as pd

from emodist.analysis.correction import MIN_RATED, Correction, Values, keep_distinct_origins
from emodist.analysis.predictions import Totals, cross_fit, predict, sum_predictions
from emodist.analysis.rated import complete_layout, find_ratings, list_rated_rows
from emodist.analysis.strata import Population, Strata, Stratum
from emodist.analysis.table import Cell, pair_cells, tabulate
from emodist.analysis.weights import Census
from emodist.corpus.columns import SAMPLED_ROWS, find_text_column
from emodist.corpus.dates import name_period
from emodist.corpus.layout import Layout
from emodist.corpus.ratings import Ratings, gather_ratings
from emodist.corpus.repeats import normalise_text
from emodist.corpus.tables import Table, describe_left_out, quote_names, stream_from_frame
from emodist.errors import InputError
from emodist.scoring.scorer import Scorer
from emodist.settings import RandomState, ScaleEnd, check_setting, one_of
from emodist.transfer.backbone import choose_encoder
from emodist.transfer.model import EmotionModel

MAX_ROWS = 200_000  # of the table
_ALL = "all"  # the one group, where there are neither groups nor periods


@dataclass(frozen=True)
class Comparison:
    """The table, and all that a report says about it. docs/compare.md has the table's columns."""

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
    needed: int = 0  # rows to draw, for an interval wherever there can be one
    rated_files: list[str] = field(default_factory=list)  # whose rows that draw is to skip
    command: str | None = None  # that draws them


@dataclass(frozen=True)
class Settings:
    """Each is the option of that name."""

    labels: list[str] | None = None
    random: bool | None = None
    measure: str | None = None
    model: EmotionModel | None = None
    encoder: str | os.PathLike[str] | None = None
    device: str = "auto"
    seed: int | None = 0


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
    PPI++). docs/compare.md has the method and its coverage.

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
    for warning in _list_warnings(result):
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
    ratings = gather_ratings(tables) if rows else None
    note(*ratings.notes if ratings else [])
    rated = keep_distinct_origins(rows, settings.random)
    census = Census(population, rated, settings.seed or 0)
    sizes, name = population.sizes, population.source.name
    left_out = describe_left_out(population.left_out)
    note(f"{name}: {sizes.total():,} texts in {population.text!r}.{left_out}")

    texts = {normalise_text(x): row for row, x in enumerate(ratings.texts if ratings else [])}
    correction = Correction(census, set(texts), settings.random)
    sampled = {unit.source.text for unit in correction.sampled}
    is_random = np.array([text in sampled for text in texts], bool)
    drawn = {x.text for x in rated if x.is_random or (x.is_unmarked and settings.random)}
    if absent := len(drawn.intersection(texts) - sampled):
        note(
            f"Rated texts that are not among those compared, and only train the model: {absent:,}."
        )

    model, is_fitted = _choose_model(settings, ratings, is_random, census.sample_texts(), note)
    labels = list(ratings.scores.columns) if ratings else model.labels_
    measure = _choose_measure(settings.measure, model, is_fitted, ratings)
    cells = _list_cells(population, len(labels))
    held_out = np.zeros((0, len(labels)))
    if ratings and is_fitted:
        held_out = predict(Scorer(model), ratings.texts, measure)
    elif ratings:
        held_out = cross_fit(model, ratings.texts, ratings.scores, is_random, measure)
    known = dict(zip(texts, held_out, strict=True))
    totals = sum_predictions(population, model, measure, known, settings.seed or 0)
    if totals.reused:
        note(f"{totals.reused:,} predictions are the file's own, as this model makes the same.")
    if unread := sizes.total() - sum(totals.counts.values()):
        note(f"Texts that the model cannot read, being in another language: {unread:,}.")

    scale, values = _measure_ratings(ratings, model, measure, texts, held_out)
    made = [_make_cell(*x, population, totals, correction, values, scale) for x in cells.items()]
    by, time, every, _ = vars(population.strata).values()
    table = tabulate(made, pair_cells(made, are_periods=not by), labels, scale)
    passed = list(dict.fromkeys(unit.source.file for unit in correction.sampled))
    raters = set(ratings.by_rater.index.get_level_values("rater") if ratings else ()) - {""}
    result = Comparison(
        table if time else table.drop(columns="period"),
        labels,
        measure,
        scale,
        name,
        by,
        time,
        every,
        groups=list(dict.fromkeys(x.group for x in made)) if by else [],
        periods={_name_period(x, every): x for x in sorted({x.period for x in sizes if x.period})},
        model=model,
        quality=_measure_quality(values, is_random, labels, scale),
        examples=_name_examples(totals.examples, population, labels),
        texts=sizes.total(),
        rated=len(correction.sampled),
        training=int((~is_random).sum()),
        raters=len(raters),
        encoder=os.fspath(model.encoder),
        versions={x: version(x) for x in ("emodist", "numpy", "scipy", "scikit-learn")},
        notes=notes,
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


def _choose_model(
    settings: Settings,
    ratings: Ratings | None,
    is_random: np.ndarray,
    sample: list[str],
    note: Callable[[str], None],
) -> tuple[EmotionModel, bool]:
    """And whether it is ready, or is still to be fitted."""
    given, encoder = settings.model, settings.encoder
    if given is not None and not (isinstance(given, EmotionModel) and hasattr(given, "labels_")):
        raise InputError("Only a fitted transfer model can compare. Leave --model out.")
    if given and not ratings:
        if settings.labels and [*map(normalise_text, settings.labels)] != given.labels_:
            raise InputError("A --model has its own labels. Leave --labels out.")
        model, is_fitted = given, True
    elif given and ratings:
        is_seen = given.was_fitted_on(ratings.texts)[is_random].any()
        is_like = (
            given.labels_ == list(ratings.scores.columns) and given.has_mix_ >= ratings.has_mix
        )
        if (
            is_fitted := is_like
            and not is_seen
            and (given.has_scores_ or settings.measure != "score")
        ):
            model = given
        else:
            reason = "was fitted on the random sample" if is_seen else "does not suit these ratings"
            note(f"The model {reason}, so one with its encoder is fitted anew, fold by fold.")
            model = EmotionModel(**given.get_params()).set_params(encoder=encoder or given.encoder)
    else:
        if not encoder:
            encoder, reason = choose_encoder(sample)
            note(reason)
        if is_fitted := not ratings:
            model = EmotionModel.pretrained(os.fspath(encoder), settings.device, settings.labels)
        else:
            model = EmotionModel(encoder, device=settings.device, random_state=settings.seed)
    if ratings and not is_fitted:
        model.set_params(**ratings.scale._asdict())
    with warnings.catch_warnings(action="ignore"):  # the whole pile's count comes later
        (model.backbone_ if is_fitted else model.make_backbone()).check_readable(sample)
    return model, is_fitted


def _choose_measure(
    wanted: str | None, model: EmotionModel, is_fitted: bool, ratings: Ratings | None
) -> str:
    has_mix = ratings.has_mix if ratings else model.has_mix_
    if wanted == "share" and not has_mix:
        raise InputError("One label, or a scale below 0, has no shares. Give --measure score.")
    measure = wanted or ("share" if has_mix else "score")
    if measure == "score" and is_fitted and not model.has_scores_:
        raise InputError("This model has shares and no scores. Fit it again for those.")
    return measure


def _list_cells(population: Population, labels: int) -> dict[tuple[str, str], list[Stratum]]:
    """The strata behind each row of means, by the names of its group and period, in order."""
    strata, overall, within = population.strata, {}, {}  # type: ignore[var-annotated]

    def sort_key(stratum: Stratum) -> tuple[date, float, str]:
        number = float(stratum.group) if stratum.group.isdecimal() else np.inf
        return stratum.period or date.min, number, stratum.group

    for stratum in sorted(population.sizes, key=lambda x: sort_key(x._replace(period=None))):
        if strata.by or not strata.time:
            overall.setdefault((population.names[stratum.group] or _ALL, ""), []).append(stratum)
    for stratum in sorted(population.sizes, key=sort_key) if strata.time else []:
        period = _name_period(stratum.period, strata.every)
        within[population.names[stratum.group] or period, period] = [stratum]
    groups = pd.Series([period for _, period in overall | within]).value_counts()
    if (count := labels * sum(comb(x + 1, 2) for x in groups)) > MAX_ROWS:
        raise InputError(
            f"The table would have {count:,} rows, and the limit is {MAX_ROWS:,}. Choose fewer "
            "groups with --where, or a longer period with --every."
        )
    return overall | within


def _name_period(start: date | None, every: str | None) -> str:
    return name_period(start, every) if start and every else ""


def _measure_ratings(
    ratings: Ratings | None,
    model: EmotionModel,
    measure: str,
    rows: dict[str, int],
    held_out: np.ndarray,
) -> tuple[tuple[float, float], Values]:
    """The measure's ends, and the ratings and their predictions as parts of that span."""
    scores = ratings.scores.to_numpy(float) if ratings else held_out
    if measure == "share":
        totals = scores.sum(axis=1, keepdims=True)
        return (0.0, 1.0), Values(rows, scores / np.where(totals > 0, totals, 1), held_out)
    if not ratings:
        assert model.score_head_
        floor, ceiling = map(float, model.score_head_.bounds)
        return (floor, ceiling), Values(rows, scores, held_out)
    floor, stated = ratings.scale.floor or 0, ratings.scale.ceiling
    span = max(scores.max(), 0 if stated is None else stated - floor)
    return (float(floor), float(floor + span)), Values(
        rows, scores / span, (held_out - floor) / span
    )


def _make_cell(
    names: tuple[str, str],
    strata: list[Stratum],
    population: Population,
    totals: Totals,
    correction: Correction,
    values: Values,
    scale: tuple[float, float],
) -> Cell:
    texts, rated, scored = (
        sum(counts[x] for x in strata)
        for counts in (population.sizes, correction.rated, totals.counts)
    )
    mean = np.sum([totals.sums[x] for x in strata], axis=0) / (scored or np.nan)
    mean, sample = (mean - scale[0]) / (scale[1] - scale[0]), None
    if correction.is_enough(strata, texts):
        sample = correction.make_sample(strata, texts, np.nan_to_num(mean), values)
    return Cell(*names, texts, rated, mean, sample)


def _measure_quality(
    values: Values, is_random: np.ndarray, labels: list[str], scale: tuple[float, float]
) -> pd.DataFrame:
    tested = is_random & ~np.isnan(values.predictions).any(axis=1)
    rated, predicted = (pd.DataFrame(x[tested], columns=labels) for x in values[1:])
    if len(rated) < MIN_RATED:
        return pd.DataFrame(columns=["r", "mae", "rated"])
    with np.errstate(divide="ignore", invalid="ignore"):  # a label that never varies has no r
        r = rated.corrwith(predicted)
    mae = (rated - predicted).abs().mean() * (scale[1] - scale[0])
    return pd.DataFrame({"r": r, "mae": mae, "rated": len(rated)}).rename_axis("label")


def _name_examples(rows: pd.DataFrame, population: Population, labels: list[str]) -> pd.DataFrame:
    periods = [_name_period(x.period, population.strata.every) for x in rows["stratum"]]
    groups = [
        population.names[x.group] or y or _ALL
        for x, y in zip(rows["stratum"], periods, strict=True)
    ]
    predicted = {f"predicted_{label}": rows[number] for number, label in enumerate(labels)}
    return pd.DataFrame({"group": groups, "period": periods, "text": rows["text"]} | predicted)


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
