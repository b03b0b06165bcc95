"""`emodist predict`"""

from argparse import Namespace

import numpy as np
import pandas as pd

from emodist.cli.common import saved_model, say
from emodist.corpus.columns import text_column
from emodist.corpus.output import require_writable, write_table
from emodist.corpus.tables import read_table
from emodist.errors import InputError


def run(options: Namespace) -> None:
    if options.output:
        require_writable(options.output, [options.file])
    if options.vectors and not options.model:
        raise InputError("--vectors is for a --model that edl_meta made.")
    table = read_table(options.file, options.encoding, options.text)
    column = text_column(table, options.text)
    say(*table.notes, f"{table.name}: {len(table.cells):,} rows, text from {column!r}.")

    from emodist.transfer.model import EmotionModel  # a faulty file need not wait for it

    if options.model:
        model = saved_model(options)
    else:
        model = EmotionModel.pretrained(options.encoder or "small", options.device)
    texts = table.strings(column)
    if isinstance(model, EmotionModel):
        mix, intensity, uncertainty = model.predict_details(texts)
    else:
        mix, (intensity, uncertainty) = model.predict(texts), np.full((2, len(texts)), np.nan)

    found = pd.DataFrame(mix, table.cells.index, model.labels_).add_prefix("p_")
    found["dominant"] = np.array(model.labels_, object)[mix.argmax(axis=1)]
    found["intensity"], found["uncertainty"] = intensity, uncertainty
    found = found.round(8)
    found.loc[~mix.any(axis=1)] = np.nan

    cells = table.cells
    for name in found.columns.intersection(cells.columns):
        free = name
        while free in cells:
            free = f"input_{free}"
        cells = cells.rename(columns={name: free})
        say(f"The input's own column {name!r} is kept as {free!r}.")
    write_table(cells.join(found), options.output, options.raw)
