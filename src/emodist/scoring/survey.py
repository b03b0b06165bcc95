"""What must be known of all the rows before any is scored, from one reading of them."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
from tqdm import tqdm

from emodist.corpus.columns import find_text_column
from emodist.corpus.output import Outline
from emodist.corpus.tables import Table
from emodist.errors import InputError
from emodist.scoring.inputs import Input
from emodist.transfer.backbone import SAMPLED_TEXTS


class Survey:
    """A sample of the texts, the longest, and an outline of each output.

    It `watch`es the reading that opens a file. If that does not show the rows as they turn out to
    be, `finish` reads them again. `find_output` gives each input's output, by name.
    """

    def __init__(self, find_output: Callable[[str], Path | None], raw: bool = False) -> None:
        self._find_output, self._raw = find_output, raw
        self._start()

    def _start(self) -> None:
        self.sample: list[str] = []
        self.longest, self.outlines = "", dict[Path | None, Outline]()
        self._rng, self._lots = np.random.default_rng(0), np.zeros(0)
        self._text_columns, self._counts = dict[str, str](), Counter[str]()
        self._columns: dict[str, list[str]] = {}

    def watch(self, part: Table) -> None:
        with suppress(InputError):  # the part is not counted then, so `finish` looks again
            if part.name not in self._text_columns:
                self._text_columns[part.name] = find_text_column(part)
            self._add(part, self._text_columns[part.name])

    def finish(self, inputs: list[Input]) -> None:
        seen = [
            (x, self._counts[x], self._columns.get(x), y) for x, y in self._text_columns.items()
        ]
        if seen == [(source.name, source.count, source.columns, text) for source, text in inputs]:
            return
        self._start()
        count = sum(source.count for source, _ in inputs)
        with tqdm(desc="Checking", total=count, unit="row", delay=2, leave=False) as bar:
            for source, text in inputs:
                for part in source.read_parts():
                    self._add(part, text)
                    bar.update(len(part.cells))

    def _add(self, part: Table, text: str) -> None:
        texts, output = part.get_texts(text), self._find_output(part.name)
        self.longest = max(self.longest, *texts, key=len)
        # The texts with the lowest lots are a random sample.
        pool, lots = self.sample + texts, np.append(self._lots, self._rng.random(len(texts)))
        drawn = np.sort(np.argsort(lots)[:SAMPLED_TEXTS])
        self.sample, self._lots = [pool[row] for row in drawn.tolist()], lots[drawn]
        self.outlines.setdefault(output, Outline(output, self._raw)).add_rows(part.cells)
        self._columns.setdefault(part.name, list(part.cells.columns))
        self._counts[part.name] += len(texts)
