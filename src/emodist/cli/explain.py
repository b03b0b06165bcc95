"""`emodist explain`"""

from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
from tqdm import tqdm

from emodist.cli.common import check_model_options, get_layout, open_scorer, say
from emodist.corpus.output import FORMATS, require_writable, write_parts
from emodist.corpus.tables import describe_left_out
from emodist.errors import InputError
from emodist.scoring.inputs import Input, open_inputs
from emodist.scoring.survey import Survey
from emodist.text.language import ForeignTextCounter
from emodist.text.occlusion import (
    Explanation,
    explain_passages,
    find_passages,
    is_of_scores,
    tabulate_effects,
)

if TYPE_CHECKING:
    from emodist.scoring.scorer import Model

MAX_WORDS_SHOWN = 20_000  # on a page: nobody reads more, and a browser slows
_PAGES = ".html", ".htm"
_ROWS_AT_ONCE = 1 << 8


class _Part(NamedTuple):
    first: int  # the position of its first row
    file_rows: list[int]
    texts: list[str]
    readable: np.ndarray


def run(options: Namespace) -> None:
    if options.output:
        require_writable(options.output, [options.file], [*_PAGES, *FORMATS])
    check_model_options(options)
    if Path(options.file).is_dir():
        raise InputError(f"{options.file} is a folder. Explain one of its files at a time.")
    survey = Survey(lambda _: None)
    (given,), notes = open_inputs(options.file, get_layout(options), False, survey.watch)
    name, count, left_out = given.source.name, given.source.count, given.source.left_out
    say(*notes, f"{name}: {count:,} rows, text from {given.text!r}.{describe_left_out(left_out)}")

    model = open_scorer(options, [given], survey).model
    foreign, of_scores = ForeignTextCounter(), is_of_scores(model, options.measure)
    if options.output and options.output.suffix.lower() in _PAGES:
        _write_page(model, _read_parts(given, model, foreign), given, options.output, of_scores)
    else:
        parts = _show_progress(_read_parts(given, model, foreign), count)
        explain = partial(explain_passages, model, of_scores=of_scores)
        tables = (_tabulate(model, x, explain) for x in parts)
        unseen = _read_parts(given, model, ForeignTextCounter())
        preview = (_tabulate(model, x, partial(_find_words_alone, model)) for x in unseen)
        write_parts(tables, preview, options.output, options.raw)
    foreign.warn()


def _read_parts(given: Input, model: "Model", foreign: ForeignTextCounter) -> Iterator[_Part]:
    first, backbone = 0, getattr(model, "backbone_", None)
    for part in given.source.read_parts(_ROWS_AT_ONCE):
        texts = part.get_texts(given.text)
        readable = backbone.is_readable(texts) if backbone else np.ones(len(texts), bool)
        foreign.count(texts, readable)
        yield _Part(first, part.cells.index.tolist(), texts, readable)
        first += len(texts)


def _show_progress(parts: Iterable[_Part], count: int) -> Iterator[_Part]:
    with tqdm(desc="Explaining", total=count, unit="row", delay=2, leave=False) as bar:
        for part in parts:
            yield part
            bar.update(len(part.texts))


def _find_words_alone(
    model: "Model", texts: list[str], readable: np.ndarray
) -> Iterator[Explanation]:
    """With no effects, and so at no cost: enough to know what a file must hold."""
    for row, passage in find_passages(texts, readable):
        zeros = np.zeros((len(passage.words), len(model.labels_)))
        yield Explanation(row, passage, zeros[0], zeros)


def _tabulate(
    model: "Model",
    part: _Part,
    explain: Callable[[list[str], np.ndarray], Iterator[Explanation]],
) -> pd.DataFrame:
    table = tabulate_effects(model.labels_, part.texts, list(explain(part.texts, part.readable)))
    rows = table["row"].to_numpy()
    return table.assign(row=part.first + rows, file_row=np.array(part.file_rows)[rows])


def _write_page(
    model: "Model", parts: Iterable[_Part], given: Input, target: Path, of_scores: bool
) -> None:
    from emodist.report.explanation import render_explanation
    from emodist.report.layout import write_page

    texts, file_rows, passages, is_whole = _take_what_fits(parts)
    if not passages:
        raise InputError(f"{given.source.name} has no words to explain.")
    explained = explain_passages(model, texts, [True] * len(texts), of_scores)
    bar = tqdm(islice(explained, passages), "Explaining", passages, leave=False, delay=2)
    notes = [f"{len(texts):,} text{'s' * (len(texts) > 1)}."]
    if not is_whole:
        notes = [
            f"A page holds {MAX_WORDS_SHOWN:,} words, so this one stops in row {file_rows[-1]:,}, "
            f"at text {len(texts):,} of {given.source.count:,}."
        ]
        say(f"{notes[0]} Choose other rows with --where, or write a table, which holds them all.")
    page = render_explanation(
        title=Path(given.source.name).name,
        notes=notes,
        labels=model.labels_,
        has_mix=not of_scores,
        texts=texts,
        file_rows=file_rows,
        explanations=list(bar),
    )
    write_page(page, target)
    say(f"The page is {target}.")


def _take_what_fits(parts: Iterable[_Part]) -> tuple[list[str], list[int], int, bool]:
    """The first texts with words, their rows, how many passages fit, and whether those are all."""
    texts: dict[int, str] = {}
    passages = words = 0
    for part in parts:
        for row, passage in find_passages(part.texts, part.readable):
            if (words := words + len(passage.words)) > MAX_WORDS_SHOWN:
                return list(texts.values()), list(texts), passages, False
            texts[part.file_rows[row]] = part.texts[row]
            passages += 1
    return list(texts.values()), list(texts), passages, True
