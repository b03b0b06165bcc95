"""Stratified random samples, which record how they were drawn."""

import heapq
import json
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import asdict
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from emodist.analysis.strata import Population, Strata, Stratum
from emodist.corpus.tables import TableStream

ROW, PROBABILITY, DRAW = "emodist_row", "emodist_probability", "emodist_draw"
CHOSEN = "chosen"  # in `DRAW`, for a text that active learning picked
_FORMAT = 1

Sizes = Callable[[list[str]], np.ndarray]  # a text's chance is in proportion to its size


class Draw(NamedTuple):
    """One round of sampling: all that `compare` needs to weigh it against other rounds."""

    strata: Strata
    where: tuple[str, ...] = ()
    texts: int = 0  # in all the strata
    skipped: int = 0  # of those, as rated already
    seed: int = 0

    def to_cell(self) -> str:
        parts = {"format": _FORMAT} | asdict(self.strata) | self._asdict() | {"strata": None}
        return json.dumps({name: x for name, x in parts.items() if x}, ensure_ascii=False)

    @classmethod
    def from_cell(cls, cell: str) -> Self | None:
        """None for anything that `to_cell` did not write."""
        with suppress(ValueError, TypeError, KeyError):
            if (parts := json.loads(cell))["format"] == _FORMAT:
                strata = Strata(**{x: str(parts[x]) for x in asdict(Strata()) if x in parts})
                numbers = (int(parts.get(x, 0)) for x in ("texts", "skipped", "seed"))
                return cls(strata, tuple(map(str, parts.get("where", []))), *numbers)
        return None


def draw_sample(
    source: TableStream,
    text: str,
    strata: Strata,
    n: int,
    seed: int = 0,
    skipped: Collection[int] = (),
    measure_sizes: Sizes | None = None,
) -> pd.DataFrame:
    """`n` rows without replacement, with `ROW`, `PROBABILITY` and `DRAW` added.

    They go to the strata that have the fewest, counting the rows numbered in `skipped`. The order
    takes the strata in turn, so the first rows are a random sample too.

    With sizes it is sequential Poisson sampling (Ohlsson 1998), whose probabilities are close to
    those recorded; without, that is simple random sampling, and they are exact.
    """
    population, done, skipped = Population(source, text, strata), Counter[Stratum](), set(skipped)
    for part in population.read_parts():
        rows = zip(part.table.cells.index.tolist(), part.strata, strict=True)
        done.update(stratum for row, stratum in rows if row in skipped)
    # A later round needs other random numbers: the rows that are left had the highest of the last.
    rng = np.random.default_rng([seed, len(skipped)])
    quotas = allocate(n, population.sizes, done, rng)

    reservoir, totals = Reservoir(np.array([*quotas.values()])), np.zeros(len(quotas))
    numbers = {stratum: number for number, stratum in enumerate(quotas)}
    for table, texts, own_strata in population.read_parts():
        sizes = measure_sizes(texts) if measure_sizes else np.ones(len(texts))
        codes, free = np.array([numbers[x] for x in own_strata]), ~table.cells.index.isin(skipped)
        np.add.at(totals, codes[free], sizes[free])
        cells = table.cells.drop(columns=[ROW, PROBABILITY, DRAW], errors="ignore")
        cells = cells.assign(**{ROW: cells.index, PROBABILITY: sizes})
        reservoir.offer(cells[free], codes[free], (rng.random(len(texts)) / sizes)[free])

    sample, codes = reservoir.rows, reservoir.strata
    sample[PROBABILITY] = (sample[PROBABILITY] * reservoir.quotas[codes] / totals[codes]).clip(0, 1)
    where = tuple(source.layout.where or ())
    sample[DRAW] = Draw(strata, where, population.sizes.total(), done.total(), seed).to_cell()
    shuffled = rng.permutation(len(sample))  # or a rater could tell the group from the order
    turns = pd.Series(codes[shuffled]).groupby(codes[shuffled]).cumcount()
    return sample.iloc[shuffled[turns.argsort(kind="stable")]]


def allocate(
    n: int, sizes: Mapping[Stratum, int], done: Mapping[Stratum, int], rng: np.random.Generator
) -> dict[Stratum, int]:
    """Each further row goes to the stratum that has the fewest, unless it has none left."""
    quotas = dict.fromkeys(sizes, 0)
    queue = [(done.get(x, 0), rng.random(), x) for x in sizes if done.get(x, 0) < sizes[x]]
    heapq.heapify(queue)
    for _ in range(min(n, sum(sizes.values()) - sum(done.values()))):
        count, tie_break, stratum = heapq.heappop(queue)
        quotas[stratum] += 1
        if count + 1 < sizes[stratum]:
            heapq.heappush(queue, (count + 1, tie_break, stratum))
    return quotas


class Reservoir:
    """Of all the rows offered, those with each stratum's lowest keys. Strata are numbered."""

    def __init__(self, quotas: np.ndarray) -> None:
        self.quotas, self.rows = quotas, pd.DataFrame()
        self.strata, self._keys = np.zeros(0, int), np.zeros(0)

    def offer(self, rows: pd.DataFrame, strata: np.ndarray, keys: np.ndarray) -> None:
        strata, keys = np.r_[self.strata, strata], np.r_[self._keys, keys]
        order = np.lexsort([keys, strata])
        ranks = np.arange(len(order)) - np.searchsorted(strata[order], strata[order])
        kept = order[ranks < self.quotas[strata[order]]]
        self.rows = (pd.concat([self.rows, rows]) if len(self.rows) else rows).iloc[kept]
        self.strata, self._keys = strata[kept], keys[kept]
