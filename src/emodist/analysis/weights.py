"""Where in the pile the rated texts stand, and how many of its texts each one stands for.

A text's chance of being rated is the sum, over the rounds of sampling, of the rate in its stratum.
The rates are counted here and not taken from the sheets, so a sheet that is only half done, or a
part of the pile, is weighed rightly. A recorded probability sets a text's weight in its stratum.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from statistics import fmean, median_low
from typing import NamedTuple

import numpy as np
import pandas as pd

from emodist.analysis.rated import RatedRow
from emodist.analysis.sampling import Draw, Reservoir
from emodist.analysis.strata import Population, Strata, Stratum
from emodist.corpus.repeats import normalise_text
from emodist.corpus.selection import select_rows
from emodist.corpus.tables import NoRowsError, Table, stream_from_frame
from emodist.errors import InputError

_SAMPLED_TEXTS = 2000


class Design(NamedTuple):
    """What rounds of sampling may have in common."""

    strata: Strata
    where: tuple[str, ...] = ()

    def assign(self, table: Table) -> list[Stratum | None]:
        """None for a row that could not be drawn."""
        rows = []
        with suppress(NoRowsError):
            kept = select_rows(stream_from_frame(table.name, table.cells), list(self.where))
            rows = [number - 1 for number in kept.read_all().cells.index.tolist()]
        for column in filter(None, (self.strata.by, self.strata.time)):
            table.find_column(column)
        strata = self.strata.assign(replace(table, cells=table.cells.iloc[rows]))
        return [*map(dict(zip(rows, strata, strict=True)).get, range(len(table.cells)))]


class Place(NamedTuple):
    cell: Stratum  # in the comparison
    strata: tuple[Stratum | None, ...]  # under each design


class Unit(NamedTuple):
    """A rated row of the pile, or several with one text that may not have been drawn apart."""

    source: RatedRow
    place: Place
    rows: int
    numbers: set[int]  # of as many of those rows as are known


class Census:
    """One reading of the pile, which counts its texts and finds the rated ones."""

    def __init__(self, population: Population, rated: Sequence[RatedRow], seed: int) -> None:
        # Ratings that do not say how they were drawn may have been drawn group by group.
        self._unstated = Draw(Strata(population.strata.by))
        self.designs = list(dict.fromkeys(map(self._get_design, rated)))
        self.sizes = Counter[Place]()
        self._at_row: dict[tuple[str, int | None], Place] = {}
        self._places: dict[str, dict[Place, list[int]]] = {x.text: {} for x in rated}
        self._rng, self._texts = np.random.default_rng(seed), Reservoir(np.array([_SAMPLED_TEXTS]))
        self._count(population, {(x.text, x.row) for x in rated})
        self.units = self._match(rated)

    def sample_texts(self) -> list[str]:
        """From all over the pile, to tell its language by."""
        return self._texts.rows["text"].tolist()

    def count_texts(self, draw: Draw) -> int:
        """Those that the same draw would choose from now."""
        number = self.designs.index(Design(draw.strata, draw.where))
        return sum(size for place, size in self.sizes.items() if place.strata[number])

    def weigh(
        self, sampled: Sequence[Unit], certain: Sequence[Unit] = ()
    ) -> tuple[np.ndarray, Counter[Stratum]]:
        """The weights of both kinds of unit, and how many of each cell's texts had no chance.

        The `certain` were rated beforehand and kept out of the draw, so stand for themselves alone.
        """
        open_sizes = self.sizes.copy()
        for unit in certain:
            open_sizes[unit.place] -= unit.rows
        sizes, counts = Counter[tuple[int, Stratum | None]](), Counter[tuple[int, Stratum | None]]()
        for place, size in open_sizes.items():
            sizes.update(dict.fromkeys(enumerate(place.strata), size))

        rounds = defaultdict(list)
        for position, unit in enumerate(sampled):
            number = self.designs.index(self._get_design(unit.source))
            counts[number, unit.place.strata[number]] += unit.rows
            rounds[unit.source.draw, unit.place.strata[number]].append(position)

        def add_rates(place: Place) -> float:
            keys = [key for key in enumerate(place.strata) if key[1] and counts[key]]
            return min(1, sum(counts[key] / max(sizes[key], 1) for key in keys))

        chances = {place: add_rates(place) for place in self.sizes}
        weights = np.array([x.rows / (chances[x.place] or 1) for x in sampled], float)
        for positions in rounds.values():
            stated = [sampled[x].source.probability for x in positions]
            if len(inverses := [1 / x for x in stated if x]) == len(stated):
                weights[positions] *= np.array(inverses) / fmean(inverses)

        unreached = Counter[Stratum]()
        for place, size in open_sizes.items():
            unreached[place.cell] += size * (not chances[place])
        return np.r_[weights, [unit.rows for unit in certain]], unreached

    def _get_design(self, row: RatedRow) -> Design:
        draw = row.draw or self._unstated
        return Design(draw.strata, draw.where)

    def _count(self, population: Population, numbered: set[tuple[str, int | None]]) -> None:
        for table, texts, cells in population.read_parts():
            try:
                strata = [
                    cells if x == Design(population.strata) else x.assign(table)
                    for x in self.designs
                ]
            except InputError as error:
                raise InputError(f"The rated sample was drawn from another file. {error}") from None
            offered = pd.DataFrame({"text": texts}, dtype=object)
            self._texts.offer(offered, np.zeros(len(texts), int), self._rng.random(len(texts)))
            keys = list(zip(cells, *strata, strict=True))
            self.sizes.update({Place(x[0], x[1:]): n for x, n in Counter(keys).items()})
            rows = zip(table.cells.index.tolist(), map(normalise_text, texts), keys, strict=True)
            for row, text, key in rows if self._places else ():
                if text in self._places:
                    place = Place(key[0], key[1:])
                    self._places[text].setdefault(place, [row, 0])[1] += 1  # the first, and a count
                    if (text, row) in numbered:
                        self._at_row[text, row] = place

    def _match(self, rated: Sequence[RatedRow]) -> list[Unit]:
        """By the row's number. Failing that by its text, which is then any row with that text."""
        claims: dict[object, list[RatedRow]] = defaultdict(list)
        for x in rated:
            place = self._at_row.get((x.text, x.row))
            claims[x.text, x.row if x.draw else place or x.group, x.is_chosen, x.is_random].append(
                x
            )
        # As many rows as most texts have are one text's raters or labels, and not its repeats.
        usual = {
            file: median_low(len(x) for x in claims.values() if x[0].file == file)
            for file in {x[0].file for x in claims.values()}
        }
        units = []
        for first, *others in claims.values():
            if place := self._at_row.get((first.text, first.row)):
                numbers = {x.row or 0 for x in (first, *others)}
                units.append(Unit(first, place, len(numbers), numbers))
            elif places := self._list_places(first):
                sizes = np.array([self._places[first.text][x][1] for x in places])
                place = places[self._rng.choice(len(places), p=sizes / sizes.sum())]
                repeats = 1 if first.draw else round((1 + len(others)) / usual[first.file])
                numbers = {self._places[first.text][place][0]}
                units.append(Unit(first, place, int(np.clip(repeats, 1, sizes.sum())), numbers))
        return units

    def _list_places(self, rated: RatedRow) -> list[Place]:
        """Where it could have been drawn."""
        number = self.designs.index(self._get_design(rated))
        places = [x for x in self._places[rated.text] if x.strata[number]]
        return [x for x in places if x.cell.group == rated.group] or places
