"""Each input row, in order, with its scores beside it."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from tqdm import tqdm

from emodist.corpus.output import rename_clashing_columns, write_parts
from emodist.scoring.inputs import Input
from emodist.scoring.scorer import Scorer
from emodist.scoring.workers import Promise, Workers
from emodist.text.language import ForeignTextCounter
from emodist.transfer.backbone import SAMPLED_TEXTS

Outputs = dict[Path | None, list[Input]]  # None is standard output


class _Part(NamedTuple):
    target: Path | None
    cells: pd.DataFrame
    texts: list[str]


def check_inputs(inputs: list[Input], scorer: Scorer) -> list[str]:
    """Refuse in seconds what would otherwise fail after hours. And draw a sample of the texts."""
    outputs: Outputs = {None: inputs}
    count, sample = _count_rows(outputs), []
    drawn = np.sort(np.random.default_rng(0).choice(count, min(count, SAMPLED_TEXTS), False))
    with tqdm(desc="Checking", total=count, unit="row", delay=2, leave=False) as bar:
        for *_, texts in _read_parts(outputs, scorer):
            scorer.check(texts)
            sample += [texts[row] for row in drawn[drawn < len(texts)]]
            drawn = drawn[drawn >= len(texts)] - len(texts)
            bar.update(len(texts))
    return sample


def score_inputs(outputs: Outputs, scorer: Scorer, workers: Workers, raw: bool) -> None:
    foreign = ForeignTextCounter()

    def finish(part: _Part, promise: Promise) -> pd.DataFrame:
        records = promise()
        foreign.count(part.texts, records["scored"])
        bar.update(len(records))
        return _add_scores(part.cells, records, scorer)

    def preview(target: Path | None) -> Iterator[pd.DataFrame]:
        for _, cells, _ in _read_parts({target: outputs[target]}, scorer):
            records = scorer.model.make_records(len(cells))
            records["scored"], records["language"] = True, "en"  # or the columns would have no type
            yield _add_scores(cells, records, scorer)

    with tqdm(
        desc="Scoring", total=_count_rows(outputs), unit="row", delay=2, mininterval=1
    ) as bar:
        submitted = _submit_ahead(_read_parts(outputs, scorer), workers)
        for target, parts in groupby(submitted, lambda x: x[0].target):
            if target:
                target.parent.mkdir(parents=True, exist_ok=True)
            write_parts((finish(*x) for x in parts), preview(target), target, raw)
    foreign.warn()


def _count_rows(outputs: Outputs) -> int:
    return sum(source.count for inputs in outputs.values() for source, _ in inputs)


def _read_parts(outputs: Outputs, scorer: Scorer) -> Iterator[_Part]:
    for target, inputs in outputs.items():
        for source, column in inputs:
            for part in source.read_parts(scorer.rows_at_once):
                yield _Part(target, part.cells[inputs[0].source.columns], part.get_texts(column))


def _submit_ahead(parts: Iterable[_Part], workers: Workers) -> Iterator[tuple[_Part, Promise]]:
    """In order, and far enough ahead to keep the workers busy, even from one file to the next."""
    waiting: deque[tuple[_Part, Promise]] = deque()
    for part in parts:
        waiting.append((part, workers.submit(part.texts)))
        for _ in range(len(waiting) - workers.count_ahead()):
            yield waiting.popleft()
    yield from waiting


def _add_scores(cells: pd.DataFrame, records: np.ndarray, scorer: Scorer) -> pd.DataFrame:
    added = scorer.model.tabulate(records, cells.index)
    return pd.concat(
        [cells.rename(columns=rename_clashing_columns(cells.columns, added.columns)), added], axis=1
    )
