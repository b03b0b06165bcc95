"""`emodist suggest`"""

from argparse import Namespace
from itertools import compress

from emodist.cli.common import get_model_settings, say
from emodist.corpus.columns import find_label_columns, find_text_column
from emodist.corpus.emotions import BASIC_EMOTIONS
from emodist.corpus.output import require_writable, write_table
from emodist.corpus.ratings import is_rated
from emodist.corpus.reading import read_table
from emodist.corpus.tables import normalise_name
from emodist.errors import InputError
from emodist.loading import load


def run(options: Namespace) -> None:
    if options.output:
        require_writable(options.output, [options.file])
        if options.output.exists():
            raise InputError(f"{options.output} exists, and may have ratings. Choose a new name.")
    table = read_table(options.file, options.encoding, options.text)
    column = find_text_column(table, options.text)

    from emodist.transfer.model import EmotionModel

    if options.model:
        model = load(options.model, **get_model_settings(options))
        if not isinstance(model, EmotionModel):
            raise InputError("Only a transfer model can suggest rows. Leave --model out.")
        model.set_params(random_state=options.seed)
    else:
        model = EmotionModel().set_params(**get_model_settings(options), random_state=options.seed)

    # Where the labels' names are known, the file need not have their columns yet.
    wanted = options.labels or getattr(model, "labels_", [])
    present = [
        name for name in table.cells.columns if normalise_name(name) in map(normalise_name, wanted)
    ]
    if not present and not options.labels:
        present = find_label_columns(table, column, None, names_only=bool(wanted))
    missing = [x for x in wanted if normalise_name(x) not in map(normalise_name, present)]
    if not options.labels and len(present) == 1 and len(missing) == len(wanted):
        missing = []  # one column of label names
    elif not wanted and not present:
        missing = BASIC_EMOTIONS

    texts, rated = table.get_strings(column), is_rated(table, present)
    rows = model.suggest(texts, options.n, labelled=list(compress(texts, rated)))
    if not rows:
        raise InputError(f"Every text in {table.name} is rated already.")
    sheet = table.cells.iloc[rows].assign(**dict.fromkeys(missing))
    say(*table.notes, f"{len(rows)} texts to rate for {', '.join([*present, *missing])}.")
    write_table(sheet, options.output, options.raw)
