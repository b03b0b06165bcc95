"""`emodist style fit`, `rewrite` and `encode`"""

from argparse import Namespace
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd

import emodist
from emodist.cli.common import model_settings, say
from emodist.corpus import unify
from emodist.corpus.columns import text_column
from emodist.corpus.output import renamed, require_writable, write_table
from emodist.corpus.ratings import Ratings, read_ratings
from emodist.corpus.reading import read_table
from emodist.corpus.tables import Table, tidy
from emodist.errors import InputError
from emodist.storage import load, require_room
from emodist.style.limits import require_sentences

if TYPE_CHECKING:
    from emodist.style.rewriter import Rewriter


def run(options: Namespace) -> None:
    if options.action == "fit":
        return _fit(options)
    if options.output:
        require_writable(options.output, [options.file])
    table = read_table(options.file, options.encoding, options.text)
    column = text_column(table, options.text)
    require_sentences(texts := table.strings(column))
    say(*table.notes, f"{table.name}: {len(texts):,} rows, text from {column!r}.")
    model = _model(options)
    if options.action == "rewrite":
        if options.strength is not None:
            model.set_params(strength=options.strength)
        rewrites = model.rewrite(texts, options.to)
        say(f"{sum(map(str.__ne__, texts, rewrites)):,} of {len(texts):,} texts are changed.")
        return _write(table, {"rewrite": rewrites}, options)
    parts = model.encode(texts)._asdict().items()
    columns = {
        f"{name}_{number}": values.astype(float).round(6)
        for name, vectors in parts
        for number, values in enumerate(vectors.T, 1)
    }
    _write(table, columns, options)


def _fit(options: Namespace) -> None:
    require_room(options.output)
    vae = options.method == "vae"
    if options.encoder if vae else options.vectors:
        raise InputError("--vectors is for --method vae, and --encoder for --method infill.")
    ratings, output = _ratings(options), options.output.resolve()
    require_sentences(ratings.texts + ratings.unlabelled)
    model = getattr(emodist, "StyleVAE" if vae else "StyleModel")(
        **model_settings(options),
        steps=options.steps,
        checkpoint=output.with_name(f".{output.name}.checkpoint"),
        random_state=options.seed,
    )
    model.fit(ratings.texts, ratings.scores, ratings.unlabelled).save(output)
    say(f"Saved the style model of {', '.join(model.labels_)} in {options.output}.")


def _ratings(options: Namespace) -> Ratings:
    """As `emodist fit` reads them, or from what `predict` wrote, or from Unify Emotion's file."""
    tables, known = [], []
    for file in options.files:
        table = read_table(file, options.encoding, options.text)
        shares = {x: x[2:] for x in table.cells.columns if x.startswith("p_")}
        if unify.is_unify(table):
            table = unify.flattened(table)
            known = list(table.cells.columns.drop("text"))
        elif shares and "dominant" in table.cells and not options.labels:
            known = list(shares.values())
            rated = [x for x in table.cells.columns if tidy(x) in map(tidy, known)]
            table.cells = table.cells.drop(columns=rated).rename(columns=shares)
        tables.append(table)
    ratings = read_ratings(tables, options.text, options.labels or known, options.floor)
    ratings.scores.columns = ratings.scores.columns.str.removeprefix("p_")
    say(*ratings.notes)
    return ratings


def _model(options: Namespace) -> "Rewriter":
    model = load(options.model, **model_settings(options))

    from emodist.style.rewriter import Rewriter  # a faulty folder need not wait for torch

    if not isinstance(model, Rewriter):
        raise InputError(f"{options.model} is not a style model. `emodist style fit` makes one.")
    return model


def _write(table: Table, added: Mapping[str, Any], options: Namespace) -> None:
    moved = renamed(table.cells.columns, added)
    say(*(f"The input's own column {name!r} is kept as {x!r}." for name, x in moved.items()))
    both = table.cells.rename(columns=moved), pd.DataFrame(added, table.cells.index)
    write_table(pd.concat(both, axis=1), options.output, options.raw)
