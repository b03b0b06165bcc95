"""A file's texts by group and period."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import NamedTuple, Self

from emodist.corpus.dates import find_date_order, read_periods
from emodist.corpus.tables import Table, TableStream, normalise_name
from emodist.errors import InputError

MAX_GROUPS, MAX_STRATA = 100, 20_000
_normalise = lru_cache(1 << 10)(normalise_name)


class Stratum(NamedTuple):
    group: str  # whatever its case and spacing; "" without groups
    period: date | None  # its first day


@dataclass(frozen=True)
class Strata:
    """Each part is the option of that name. With none, all rows are in one stratum."""

    by: str | None = None
    time: str | None = None
    every: str | None = None
    dates: str | None = None

    @classmethod
    def resolve(
        cls,
        source: TableStream,
        by: str | None = None,
        time: str | None = None,
        every: str | None = None,
        dates: str | None = None,
    ) -> Self:
        """With the columns as the file spells them, and the order of its dates."""
        if bool(time) != bool(every) or (dates and not time):
            raise InputError(
                "To follow time, give both its column and the period: --time COL --every "
                "day, week, month or year."
            )
        first = next(source.read_parts(1000))
        by, time = (first.find_column(x) if x else None for x in (by, time))
        return cls(by, time, every, time and (dates or find_date_order(source, time)))

    def assign(self, part: Table) -> list[Stratum | None]:
        """None for a row whose group or date is empty."""
        count = len(part.cells)
        groups = [*map(_normalise, part.get_strings(self.by))] if self.by else [""] * count
        periods: list[date | None] = [None] * count
        if self.time and self.every:
            periods = read_periods(part, self.time, self.every, self.dates)
        pairs = list(zip(groups, periods, strict=True))
        strata = {
            (group, period): Stratum(group, period)
            for group, period in set(pairs)
            if (group or not self.by) and (period or not self.time)
        }
        return [*map(strata.get, pairs)]


class Part(NamedTuple):
    """Some rows that have a text and a stratum."""

    table: Table
    texts: list[str]
    strata: list[Stratum]


class Population:
    """The texts to sample or compare. They are read anew each time, and never held in memory."""

    def __init__(self, source: TableStream, text: str, strata: Strata) -> None:
        self.source, self.text, self.strata = source, text, strata
        self.names: dict[str, str] = {"": ""}  # each group as it is first spelt
        self.left_out = Counter[str]()  # these two are complete after a whole reading
        self.sizes = Counter[Stratum]()

    def read_parts(self, rows: int = 1 << 13) -> Iterator[Part]:
        left_out, sizes = self.source.left_out.copy(), Counter[Stratum]()
        columns = " or ".join(repr(x) for x in (self.strata.by, self.strata.time) if x)
        for table in self.source.read_parts(rows):
            texts = table.get_texts(self.text)
            written = [row for row, text in enumerate(texts) if text.strip()]
            table.cells = table.cells.iloc[written]
            strata = self.strata.assign(table)
            kept = [row for row, stratum in enumerate(strata) if stratum]
            left_out["without a text"] += len(texts) - len(written)
            left_out[f"with nothing in {columns}"] += len(written) - len(kept)
            table.cells = table.cells.iloc[kept]
            part = Part(table, [texts[written[row]] for row in kept], [*filter(None, strata)])
            sizes.update(part.strata)
            self._name_groups(table)
            self._require_few(len(sizes))
            if kept:
                yield part
        self.left_out, self.sizes = +left_out, sizes
        if not sizes:
            also = f", and something in {columns.replace(' or ', ' and ')}" * bool(columns)
            raise InputError(f"No row of {self.source.name} has a text{also}.")

    def _name_groups(self, table: Table) -> None:
        for name in dict.fromkeys(table.get_strings(self.strata.by)) if self.strata.by else []:
            self.names.setdefault(_normalise(name), name.strip())

    def _require_few(self, strata: int) -> None:
        if len(self.names) - 1 > MAX_GROUPS:
            raise InputError(
                f"{self.source.name}: {self.strata.by!r} has over {MAX_GROUPS} different values, "
                "the limit for groups. Choose another column, or some of its values with --where."
            )
        if strata > MAX_STRATA:
            raise InputError(
                f"{self.source.name} has over {MAX_STRATA:,} periods of all its groups together, "
                "which is the limit. Choose a longer period with --every."
            )
