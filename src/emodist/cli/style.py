"""`emodist style fit`, `rewrite` and `encode`"""

from argparse import Namespace
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from emodist.cli.common import announce_renamed_columns, get_layout, get_model_settings, say
from emodist.cli.streaming import Job
from emodist.corpus import unify
from emodist.corpus.columns import find_text_column
from emodist.corpus.layout import Layout
from emodist.corpus.output import require_writable, write_table
from emodist.corpus.ratings import Ratings, gather_ratings
from emodist.corpus.reading import read_table
from emodist.corpus.scores import require_mix
from emodist.corpus.tables import Table, describe_left_out, normalise_name
from emodist.errors import InputError
from emodist.loading import load
from emodist.scoring.scorer import refuse_foreign
from emodist.scoring.workers import LocalWorkers, ModelBundle
from emodist.storage import require_model_folder
from emodist.style.words import require_sentences

if TYPE_CHECKING:
    from emodist.style.rewriter import Rewriter


def run(options: Namespace) -> None:
    {"fit": _fit, "rewrite": _rewrite, "encode": _encode}[options.action](options)


def _rewrite(options: Namespace) -> None:
    job = Job(options)
    job.survey.finish(job.inputs)
    require_sentences([job.survey.longest])
    model, sample = _load_rewriter(options), job.survey.sample
    if options.strength is not None:
        model.set_params(strength=options.strength)
    target = model.parse_target(options.to)
    refuse_foreign(sample, model.find_readable(sample), len(sample) == job.count)

    from emodist.scoring.rewriting import RewriteScorer

    scorer = RewriteScorer(model, target)
    bundle = ModelBundle.pack(options.model, get_model_settings(options))
    job.write(scorer, LocalWorkers(scorer), bundle.fingerprint(target.tolist(), options.strength))
    say(scorer.summarise())


def _encode(options: Namespace) -> None:
    if options.output:
        require_writable(options.output, [options.file])
    table = read_table(options.file, get_layout(options))
    column, left_out = find_text_column(table), describe_left_out(table.left_out)
    require_sentences(texts := table.get_texts(column))
    say(*table.notes, f"{table.name}: {len(texts):,} rows, text from {column!r}.{left_out}")
    added = {
        f"{name}_{number}": values.astype(float).round(6)
        for name, vectors in _load_rewriter(options).encode(texts)._asdict().items()
        for number, values in enumerate(vectors.T, 1)
    }
    new_names = announce_renamed_columns(table.cells.columns, added)
    both = table.cells.rename(columns=new_names), pd.DataFrame(added, table.cells.index)
    write_table(pd.concat(both, axis=1), options.output, options.raw)


def _fit(options: Namespace) -> None:
    require_model_folder(options.output)
    vae = options.method == "vae"
    if options.encoder if vae else options.vectors:
        raise InputError("--vectors is for --method vae, and --encoder for --method infill.")
    ratings, output = _load_style_ratings(options), options.output.resolve()
    require_sentences(ratings.texts + ratings.unlabelled)

    from emodist.style.infill.model import StyleModel
    from emodist.style.vae.model import StyleVAE

    settings: dict[str, Any] = get_model_settings(options)
    model = (StyleVAE if vae else StyleModel)(
        **settings,
        steps=options.steps,
        checkpoint=output.with_name(f".{output.name}.checkpoint"),
        random_state=options.seed,
    )
    model.fit(ratings.texts, ratings.scores, ratings.unlabelled).save(output)
    say(f"Saved the style model of {', '.join(model.labels_)} in {options.output}.")


def _load_style_ratings(options: Namespace) -> Ratings:
    """As `emodist fit` reads them, or from what `predict` wrote, or from Unify Emotion's file."""
    tables = []
    for file in options.files:
        table, known = read_table(file, get_layout(options)), None
        shares = {x: x[2:] for x in table.cells.columns if x.startswith("p_")}
        if unify.is_unify(table):
            table = unify.flatten_emotions(table)
            known = list(table.cells.columns.drop("text"))
        elif shares and "dominant" in table.cells and not options.labels:
            table.cells, known = _keep_shares(table, shares), list(shares.values())
        tables.append(replace(table, layout=table.layout.fill_from(Layout(labels=known))))
    ratings = gather_ratings(tables)
    require_mix(list(ratings.scores.columns))
    ratings.scores.columns = ratings.scores.columns.str.removeprefix("p_")
    say(*ratings.notes)
    return ratings


def _keep_shares(table: Table, shares: dict[str, str]) -> pd.DataFrame:
    """From what `predict` wrote, a column a label. The mix of a text without emotion is noise."""
    labels = list(shares.values())
    added = [*labels, *(f"score_{x}" for x in labels), "dominant", "intensity", "uncertainty"]
    unwanted = set(map(normalise_name, added))
    cells = table.cells[[x for x in table.cells.columns if normalise_name(x) not in unwanted]]
    neutral = [x == "none" and x not in labels for x in table.get_strings("dominant")]
    zeroed = {x: cells[x].astype(object).mask(pd.Series(neutral, cells.index), 0) for x in shares}
    return cells.assign(**zeroed).rename(columns=shares)


def _load_rewriter(options: Namespace) -> "Rewriter":
    model = load(options.model, **get_model_settings(options))

    from emodist.style.rewriter import Rewriter

    if not isinstance(model, Rewriter):
        raise InputError(f"{options.model} is not a style model. `emodist style fit` makes one.")
    return model
