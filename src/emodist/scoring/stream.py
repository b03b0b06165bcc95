"""Each input row, in order, with its scores beside it."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from tqdm import tqdm

from emodist.corpus.output import Outline, rename_clashing_columns, write_outlined
from emodist.scoring.inputs import Input
from emodist.scoring.workers import Promise, RowScorer, Workers
from emodist.text.language import ForeignTextCounter


class Output(NamedTuple):
    target: Path | None  # None is standard output
    outline: Outline  # of the inputs' own columns
    inputs: list[Input]


class _Part(NamedTuple):
    output: Output
    cells: pd.DataFrame
    texts: list[str]


def score_inputs(outputs: list[Output], scorer: RowScorer, workers: Workers) -> None:
    foreign = ForeignTextCounter()
    for output in outputs:
        output.outline.add_columns(scorer.make_example())

    def finish(part: _Part, promise: Promise) -> pd.DataFrame:
        records = promise()
        foreign.count(part.texts, records["scored"])
        bar.update(len(records))
        return _add_scores(part.cells, records, scorer)

    count = sum(source.count for output in outputs for source, _ in output.inputs)
    with tqdm(desc=scorer.activity, total=count, unit="row", delay=2, mininterval=1) as bar:
        submitted = _submit_ahead(_read_parts(outputs, scorer), workers)
        for (target, outline, _), parts in groupby(submitted, lambda x: x[0].output):
            write_outlined((finish(*x) for x in parts), outline, target)
    foreign.warn()


def _read_parts(outputs: list[Output], scorer: RowScorer) -> Iterator[_Part]:
    for output in outputs:
        order = output.inputs[0].source.columns
        for source, column in output.inputs:
            for part in source.read_parts(scorer.rows_at_once):
                yield _Part(output, part.cells[order], part.get_texts(column))


def _submit_ahead(parts: Iterable[_Part], workers: Workers) -> Iterator[tuple[_Part, Promise]]:
    """In order, and far enough ahead to keep the workers busy, even from one file to the next."""
    waiting: deque[tuple[_Part, Promise]] = deque()
    for part in parts:
        waiting.append((part, workers.submit(part.texts)))
        for _ in range(len(waiting) - workers.count_ahead()):
            yield waiting.popleft()
    yield from waiting


def _add_scores(cells: pd.DataFrame, records: np.ndarray, scorer: RowScorer) -> pd.DataFrame:
    added = scorer.tabulate(records, cells.index)
    return pd.concat(
        [cells.rename(columns=rename_clashing_columns(cells.columns, added.columns)), added], axis=1
    )
