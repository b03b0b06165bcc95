"""A prediction for every text of the pile, none of them from a model that was fitted on it."""

from collections.abc import Callable
from copy import copy
from itertools import compress
from typing import NamedTuple

import numpy as np
import pandas as pd
from tqdm import tqdm

from emodist.analysis.sampling import Reservoir, Sizes
from emodist.analysis.strata import Part, Population, Stratum
from emodist.corpus.repeats import group_near_duplicates, normalise_text
from emodist.evaluation.splits import FOLDS, MAX_VALIDATED_ROWS
from emodist.scoring.scorer import Scorer
from emodist.transfer.model import EmotionModel

_MIN_COPIES = 3  # rated near-duplicates; a pair is too little of a sample to matter
_PROBES = 16  # texts of each part, whose stored predictions are made again to test them
_TOLERANCE = 1e-4
_LEAST_DOUBT = 0.05
_EXAMPLES, _EXAMPLES_IN_ALL = 200, 10_000  # the first is for each group


class Totals(NamedTuple):
    sums: dict[Stratum, np.ndarray]  # of the predictions
    counts: dict[Stratum, int]  # of the texts that have one
    examples: pd.DataFrame  # a random sample: `stratum`, `text`, and a numbered column a label
    reused: int  # predictions that were taken from the file


def cross_fit(
    model: EmotionModel, texts: list[str], scores: pd.DataFrame, is_random: np.ndarray, measure: str
) -> np.ndarray:
    """Fit the model, and predict each rated text from the others. NaN is no prediction.

    The folds are those of the model's own cross-validation, and the pile gets the model of all the
    ratings. That is the one that `fit` makes, so what `predict` has written with it can be used.
    """
    # Past so many the folds would leave texts out. Random ones can do without, by not training.
    trains = ~is_random | (is_random.cumsum() <= MAX_VALIDATED_ROWS - (~is_random).sum())
    features = model.features
    model.set_params(features=_remember(features or model.make_backbone().embed))
    try:
        model.fit_unchecked(compress(texts, trains), scores[trains])
        held_out = np.full(scores.shape, np.nan)
        held_out[trains] = (
            model.out_of_fold_mix_ if measure == "share" else model.out_of_fold_scores_
        )
        # Among these are the texts without an emotion, which teach nothing of the mix.
        if (rest := np.isnan(held_out).any(axis=1)).any():
            held_out[rest] = predict(Scorer(model), list(compress(texts, rest)), measure)
        # A fold keeps near-duplicates together, but the pile's own meet a model that has seen some.
        # So must these, or an error that the model no longer makes would be corrected.
        groups = group_near_duplicates(texts)
        copies = np.flatnonzero((np.bincount(groups)[groups] >= _MIN_COPIES) & trains & is_random)
        copies = copies[np.argsort(groups[copies], kind="stable")]
        for held in (copies[fold::FOLDS] for fold in range(min(FOLDS, len(copies)))):
            others = np.setdiff1d(np.flatnonzero(trains), held)
            twin = copy(model).fit_unchecked([texts[row] for row in others], scores.iloc[others])
            held_out[held] = predict(Scorer(twin), [texts[row] for row in held], measure)
    finally:
        model.set_params(features=features)
    return held_out


def predict(scorer: Scorer, texts: list[str], measure: str) -> np.ndarray:
    """NaN for a text that the model cannot read."""
    records = scorer(texts)
    values = records["mix" if measure == "share" else "scores"]
    return np.where(records["scored"][:, None], values, np.nan)


def measure_doubt(model: EmotionModel) -> Sizes:
    """In proportion to the error to expect, as Neyman's allocation has it (Zrnic & Candès 2024).

    A share near 0 or 1 cannot be far off. A part is the same for all, so that no text has so small
    a chance that its one error would outweigh the others.
    """
    scorer, measure = Scorer(model), "share" if model.has_mix_ else "score"
    low, high = (0, 1) if model.has_mix_ or not model.score_head_ else model.score_head_.bounds

    def measure_sizes(texts: list[str]) -> np.ndarray:
        values = ((predict(scorer, texts, measure) - low) / (high - low)).clip(0, 1)
        spreads = np.sqrt((values * (1 - values)).mean(axis=1))
        return np.asarray(np.nan_to_num(spreads, nan=0.5) + _LEAST_DOUBT)

    return measure_sizes


def sum_predictions(
    population: Population,
    model: EmotionModel,
    measure: str,
    held_out: dict[str, np.ndarray],
    seed: int,
) -> Totals:
    """A text in `held_out`, by its normalised form, keeps that prediction wherever it stands."""
    scorer, rng, reused = Scorer(model), np.random.default_rng(seed), 0
    strata = list(population.sizes)
    numbers = {stratum: number for number, stratum in enumerate(strata)}
    keys = [x.group if population.strata.by else x.period for x in strata]
    groups = pd.factorize(np.array(keys, object), use_na_sentinel=False)[0]
    sums, counts = np.zeros((len(strata), len(model.labels_))), np.zeros(len(strata), int)
    count = groups.max() + 1
    examples = Reservoir(np.full(count, min(_EXAMPLES, _EXAMPLES_IN_ALL // count)))

    total = population.sizes.total()
    with tqdm(desc="Scoring", total=total, unit="row", delay=2, mininterval=1, leave=False) as bar:
        for part in population.read_parts(scorer.rows_at_once):
            values = np.full((len(part.texts), len(model.labels_)), np.nan)
            is_open = np.ones(len(values), bool)
            for row, text in enumerate(map(normalise_text, part.texts)) if held_out else ():
                if text in held_out:
                    values[row], is_open[row] = held_out[text], False
            if len(rows := _copy_stored(part, scorer, measure, values, is_open, rng)):
                is_open[rows], reused = False, reused + len(rows)
            if is_open.any():
                values[is_open] = predict(scorer, list(compress(part.texts, is_open)), measure)

            scored = ~np.isnan(values).any(axis=1)
            codes = np.array([numbers[x] for x in part.strata])[scored]
            np.add.at(sums, codes, values[scored])
            np.add.at(counts, codes, 1)
            texts = list(compress(part.texts, scored))
            frame = pd.DataFrame(values[scored]).assign(text=np.array(texts, object), stratum=codes)
            examples.offer(frame, groups[codes], rng.random(len(codes)))
            bar.update(len(values))
    kept = examples.rows.reset_index(drop=True)
    kept["stratum"] = pd.Series([strata[x] for x in kept["stratum"]], dtype=object)
    by_stratum = (
        dict(zip(strata, sums, strict=True)),
        dict(zip(strata, counts.tolist(), strict=True)),
    )
    return Totals(*by_stratum, kept, reused)


def _copy_stored(
    part: Part,
    scorer: Scorer,
    measure: str,
    values: np.ndarray,
    is_open: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """Fill in the open rows from `predict`'s columns, if this model gives the same for a sample.

    It returns the rows that it has filled.
    """
    columns = [f"{'p' if measure == 'share' else 'score'}_{label}" for label in scorer.labels]
    if not set(columns) <= set(part.table.cells.columns):
        return np.zeros(0, int)
    cells = part.table.cells[columns].astype(object)
    stored = cells.apply(pd.to_numeric, errors="coerce").to_numpy(float, na_value=np.nan)
    rows = np.flatnonzero(is_open & np.isfinite(stored).all(axis=1))
    probes = rng.permutation(rows)[:_PROBES]
    if not len(probes):
        return rows
    made = predict(scorer, [part.texts[row] for row in probes], measure)
    if not np.allclose(stored[probes], made, rtol=_TOLERANCE, atol=_TOLERANCE):
        return rows[:0]
    values[rows] = stored[rows]
    return rows


def _remember(embed: Callable[[list[str]], np.ndarray]) -> Callable[[list[str]], np.ndarray]:
    known: dict[str, np.ndarray] = {}

    def embed_once(texts: list[str]) -> np.ndarray:
        if new := [text for text in texts if text not in known]:
            known.update(zip(new, embed(new), strict=True))
        return np.stack([known[text] for text in texts])

    return embed_once
