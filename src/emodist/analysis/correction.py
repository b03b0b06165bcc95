"""Which ratings may correct the model, and the cells of a comparison that they make."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from emodist.analysis.ppi import Sample
from emodist.analysis.rated import RatedRow
from emodist.analysis.strata import Stratum
from emodist.analysis.weights import Census, Unit
from emodist.corpus.tables import quote_names
from emodist.errors import AmbiguityError

MIN_RATED = 10  # in a cell, for an interval
WANTED_RATED = 20  # in each, when more are drawn
_MAX_UNREACHED = 0.05  # of a cell's texts, that no round of sampling could have drawn
_MAX_GROWTH = 1.02


class Values(NamedTuple):
    """The shares or scores of the rated texts."""

    scale: tuple[float, float]  # its ends
    rows: dict[str, int]  # by normalised text
    ratings: np.ndarray
    predictions: np.ndarray

    def rescale(self, values: np.ndarray) -> np.ndarray:
        """To run from 0 to 1."""
        return (values - self.scale[0]) / (self.scale[1] - self.scale[0])


def keep_distinct_origins(rated: Sequence[RatedRow], random: bool | None) -> list[RatedRow]:
    """An unmarked rating of a marked text is only one more rater's. Ask about the others."""
    marked = {x.text for x in rated if not x.is_unmarked}
    kept = [x for x in rated if not x.is_unmarked or x.text not in marked]
    if random is None and (unmarked := [x for x in kept if x.is_unmarked]):
        raise AmbiguityError(
            f"How were the {len({x.text for x in unmarked}):,} rated texts in "
            f"{quote_names(dict.fromkeys(x.file for x in unmarked))} picked? If at random, from "
            "all the texts or from each group, give --random (in Python, random=True). If in any "
            "other way, such as the first rows or the clearest, give --no-random (random=False): "
            "they then train the model, but cannot correct it. If they are no ratings at all, name "
            "the emotions to compare with --labels."
        )
    return kept


class Correction:
    """The rated rows that stand for the pile, with their weights."""

    def __init__(self, census: Census, answered: set[str], random: bool | None) -> None:
        self._census = census
        units = [x for x in census.units if x.source.text in answered and not x.source.is_chosen]
        self.sampled = [x for x in units if x.source.is_random or random]
        others = [x for x in units if not (x.source.is_random or random)]
        draws = {x.source.draw for x in self.sampled if x.source.draw}
        for draw in draws if not random else ():
            if (count := census.count_texts(draw)) > _MAX_GROWTH * draw.texts:
                raise AmbiguityError(
                    f"The rated sample was drawn from {draw.texts:,} texts, and there are now "
                    f"{count:,}, so it does not stand for them all. Draw a sample from this file; "
                    "or, if the new texts are no different in kind, give --random."
                )
        # If even the first round skipped rows, it was these, and the sample cannot speak for them.
        certain = others if draws and all(draw.skipped for draw in draws) else []
        self._units, self._others = [*self.sampled, *certain], others
        self._weights, self._unreached = census.weigh(self.sampled, certain)
        self._positions: dict[Stratum, list[int]] = defaultdict(list)
        for position, unit in enumerate(self._units):
            self._positions[unit.place.cell].append(position)
        self.rated = Counter(unit.place.cell for unit in self.sampled)

    def is_enough(self, strata: Sequence[Stratum], texts: int) -> bool:
        rated, unreached = (sum(x[y] for y in strata) for x in (self.rated, self._unreached))
        return rated >= MIN_RATED and unreached <= _MAX_UNREACHED * texts

    def make_sample(
        self, strata: Sequence[Stratum], texts: int, mean_prediction: np.ndarray, values: Values
    ) -> Sample:
        positions = [position for x in strata for position in self._positions[x]]
        units = [self._units[position] for position in positions]
        rows = [values.rows[unit.source.text] for unit in units]
        ratings, own = (
            values.rescale(values.ratings[rows]),
            values.rescale(values.predictions[rows]),
        )
        # A text that the model cannot read counts as the mean, here as in the pile.
        predictions = np.where(np.isnan(own), mean_prediction, own)
        fraction = min(1, sum(unit.rows for unit in units) / texts)
        return Sample(ratings, predictions, self._weights[positions], mean_prediction, fraction)

    def count_needed(self, sizes: Counter[Stratum], passed: Sequence[str]) -> int:
        """The `-n` with which `suggest`, given the `passed` files, makes up for every lack."""
        done = Counter[Stratum]()
        units: list[Unit] = [*self.sampled, *(x for x in self._others if x.source.file in passed)]
        for unit in units:
            done[unit.place.cell] += len(unit.numbers)
        levels = [
            done[x] + max(WANTED_RATED - self.rated[x], MIN_RATED)
            for x, size in sizes.items()
            if not self.is_enough([x], size) and self.rated[x] + size - done[x] >= MIN_RATED
        ]
        level = max(levels, default=0)
        return sum(max(0, min(level, size) - done[x]) for x, size in sizes.items())
