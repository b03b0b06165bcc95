"""The groups and periods of a comparison, by name, with what is known of each."""

from collections import Counter
from datetime import date
from math import comb, inf

import numpy as np
import pandas as pd

from emodist.analysis.correction import Correction, Values
from emodist.analysis.predictions import Totals
from emodist.analysis.strata import Population, Stratum
from emodist.analysis.table import Cell
from emodist.corpus.dates import name_period
from emodist.errors import InputError

MAX_ROWS = 200_000  # of the table
_ALL = "all"  # the one group, where there are neither groups nor periods

Outline = dict[tuple[str, str], list[Stratum]]  # by the names of a cell's group and period


def outline_cells(population: Population, labels: int) -> Outline:
    """In the table's order: the groups over all time, and then period by period."""

    def order_groups(stratum: Stratum) -> tuple[float, str]:
        return float(stratum.group) if stratum.group.isdecimal() else inf, stratum.group

    strata, outline = sorted(population.sizes, key=order_groups), Outline()
    if population.strata.by or not population.strata.time:
        for x in strata:
            outline.setdefault(name_stratum(population, x._replace(period=None)), []).append(x)
    if population.strata.time:
        for x in sorted(strata, key=lambda x: x.period or date.min):
            outline[name_stratum(population, x)] = [x]
    groups = Counter(period for _, period in outline)
    if (count := labels * sum(comb(n + 1, 2) for n in groups.values())) > MAX_ROWS:
        raise InputError(
            f"The table would have {count:,} rows, and the limit is {MAX_ROWS:,}. Choose fewer "
            "groups with --where, or a longer period with --every."
        )
    return outline


def name_stratum(population: Population, stratum: Stratum) -> tuple[str, str]:
    """Its group and period. Without groups, a period is its own group."""
    every = population.strata.every
    period = name_period(stratum.period, every) if stratum.period and every else ""
    return population.names[stratum.group] or period or _ALL, period


def fill_cells(
    outline: Outline,
    sizes: Counter[Stratum],
    totals: Totals,
    correction: Correction,
    values: Values,
) -> list[Cell]:
    cells = []
    for names, strata in outline.items():
        texts, rated, scored = (
            sum(counts[x] for x in strata) for counts in (sizes, correction.rated, totals.counts)
        )
        mean = values.rescale(np.sum([totals.sums[x] for x in strata], axis=0) / (scored or np.nan))
        sample = None
        if correction.is_enough(strata, texts):
            sample = correction.make_sample(strata, texts, np.nan_to_num(mean), values)
        cells.append(Cell(*names, texts, rated, mean, sample))
    return cells


def name_examples(rows: pd.DataFrame, population: Population, labels: list[str]) -> pd.DataFrame:
    """From those of `Totals`."""
    names = [name_stratum(population, stratum) for stratum in rows["stratum"]]
    predicted = {f"predicted_{label}": rows[number] for number, label in enumerate(labels)}
    return pd.DataFrame(names, columns=["group", "period"]).assign(text=rows["text"], **predicted)
