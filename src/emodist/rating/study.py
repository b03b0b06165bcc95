"""Start a study, or go on with one: settle its settings, and draw the texts that it lacks."""

from collections import Counter
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from emodist.analysis.correction import MIN_RATED
from emodist.analysis.sampling import CHOSEN, DRAW, PROBABILITY, ROW, draw_sample
from emodist.analysis.strata import Strata
from emodist.corpus.columns import SAMPLED_ROWS, find_text_column
from emodist.corpus.layout import Layout, join_names
from emodist.corpus.reading import open_table
from emodist.corpus.surrogates import replace_surrogates
from emodist.corpus.tables import Table, TableStream, describe_left_out, normalise_name, quote_names
from emodist.errors import InputError
from emodist.rating.questionnaire import TEXT, Questionnaire
from emodist.rating.store import Store, make_secret

SOLE_RATER = "me"
_POOL = 10_000  # random texts, among which the informative ones are chosen
_DEFAULTS: dict[str, Any] = {"n": 200, "overlap": 0.25, "choose": "random", "seed": 0}
_DEFAULTS |= {"raters": [SOLE_RATER], "exclude": []}
READING = "text", "where", "sheet", "header", "separator", "quotes", "encoding"
STRATA = "by", "time", "every", "dates"
# The ratings would mean something else if one of these changed.
_FIXED = "labels", "floor", "ceiling", "choose", "text", "where", *STRATA
SETTINGS = {*_DEFAULTS, *READING, *_FIXED, "scale", "instructions", "encoder"}


def open_study(store: Store, file: str, given: dict[str, Any]) -> list[str]:
    """A setting that is not `given` stays as it was. It returns notes for the user."""
    before = store.read_settings() if store.exists() else {}
    settings: dict[str, Any] = _DEFAULTS | {"secret": make_secret()} | before | given
    settings["raters"] = _settle_raters(settings, store.list_raters() if before else [])
    questionnaire = Questionnaire.from_settings(settings)
    source = open_table(file, Layout.from_settings({x: settings.get(x) for x in READING}))
    first = next(source.read_parts(SAMPLED_ROWS))
    text, strata = find_text_column(first), Strata.resolve(source, *map(settings.get, STRATA))
    settings |= {"text": text, "rows": source.count} | vars(strata)

    anew = not before or _must_start_anew(store, source, before, settings)
    drawn = {} if anew else store.read_sample()
    if settings["n"] < len(drawn):
        raise InputError(f"{len(drawn):,} texts are drawn already, so -n cannot be less.")

    notes = [*source.notes]
    rows = pd.DataFrame(columns=[TEXT, ROW, PROBABILITY, DRAW])
    if anew or settings["n"] > before["n"]:
        rows = _draw(source, strata, settings, drawn, notes)
    if not store.exists():  # only now, so that a faulty command leaves nothing behind
        store.create()
    store.update_study(settings, rows, anew=anew)
    how = "at random" if settings["choose"] == "random" else "to teach the model"
    columns = " and ".join(repr(x) for x in (strata.by, strata.time) if x)
    notes.append(
        f"{source.name}: {len(drawn) + len(rows):,} texts from {text!r}, chosen {how}"
        + f" within each {columns}" * bool(columns and settings["choose"] == "random")
        + f", to rate for {', '.join(questionnaire.labels)} from {questionnaire.floor} to "
        f"{questionnaire.ceiling}.{describe_left_out(source.left_out)}"
    )
    return notes


def _settle_raters(settings: dict[str, Any], known: list[str]) -> list[str]:
    """Those who get a link. A name in other capitals is the rater who is `known` by it."""
    spelling = {normalise_name(name): name for name in known}
    names = [spelling.get(normalise_name(name), name) for name in settings["raters"]]
    if len(set(map(normalise_name, names))) < len(names):
        raise InputError("--raters must be different names, such as Ann,Ben.")
    if strangers := [name for name in settings["exclude"] if name not in known]:
        raise InputError(f"--exclude: there is no rater called {quote_names(strangers)}.")
    if not (names := [name for name in names if name not in settings["exclude"]]):
        raise InputError("Nobody is left to rate. Give their names with --raters.")
    return names


def _must_start_anew(
    store: Store, source: TableStream, before: dict[str, Any], after: dict[str, Any]
) -> bool:
    """Until the first answer, the user may still be trying the options out."""
    if changes := _list_changes(before, after):
        reason = f"It was begun with {' and '.join(changes)}"
    elif before["rows"] != source.count or not _has_texts(source, after["text"], store):
        reason = f"{source.name} has other rows than it had"
    else:
        return not store.has_answers() and any(before[x] != after[x] for x in ("n", "seed"))
    if store.has_answers():
        raise InputError(
            f"{store.path} holds ratings of another study. {reason}. To go on with it, undo that "
            "change. To start a new one, choose another -o."
        )
    return True


def _list_changes(before: dict[str, Any], after: dict[str, Any]) -> list[str]:
    """The options that it had, of those that are fixed and now differ."""
    old, new = (x | vars(Questionnaire.from_settings(x)) for x in (before, after))
    changed = {name: old.get(name) for name in _FIXED if old.get(name) != new.get(name)}
    return [
        f"no --{name}" if x is None else f"--{name} {join_names(x) if type(x) is list else x}"
        for name, x in changed.items()
    ]


def _read_texts(table: Table, column: str) -> list[str]:
    return [*map(replace_surrogates, table.get_texts(column))]  # which SQLite would refuse


def _has_texts(source: TableStream, column: str, store: Store) -> bool:
    """Whether the drawn rows are where they were. Other columns may have changed."""
    drawn, found = store.read_sample(), dict[int, str]()
    for part in source.read_parts():
        part.cells = part.cells[part.cells.index.isin(drawn)]
        found |= zip(part.cells.index.tolist(), _read_texts(part, column), strict=True)
    return found == drawn


def _draw(
    source: TableStream,
    strata: Strata,
    settings: dict[str, Any],
    drawn: dict[int, str],
    notes: list[str],
) -> pd.DataFrame:
    count, is_random = settings["n"] - len(drawn), settings["choose"] == "random"
    pool = count if is_random else _POOL
    table = Table(
        source.name, draw_sample(source, settings["text"], strata, pool, settings["seed"], drawn)
    )
    texts = _read_texts(table, settings["text"])
    rows = table.cells[[ROW, PROBABILITY, DRAW]].assign(**{TEXT: np.array(texts, object)})
    if is_random or not texts:
        sizes = Counter(compress(strata.assign(table), rows[PROBABILITY] < 1))
        if not drawn and len(sizes) > 1 and (fewest := min(sizes.values())) < MIN_RATED:
            notes.append(
                f"A group or period has only {fewest} of these texts, and `compare` needs "
                f"{MIN_RATED} for an interval. Raise -n, or compare fewer of them."
            )
        return rows

    from emodist.transfer.backbone import choose_encoder
    from emodist.transfer.model import EmotionModel

    encoder, note = (settings["encoder"], "") if "encoder" in settings else choose_encoder(texts)
    notes += filter(None, [note])
    # Which texts teach most depends on the texts that are rated, and not on their ratings. So all
    # of them can be picked now, and no rater ever waits for the model.
    model = EmotionModel(encoder, random_state=settings["seed"])
    picked = model.suggest(texts, count, labelled=[*drawn.values()])
    return rows.iloc[picked].assign(**{PROBABILITY: None, DRAW: CHOSEN})
