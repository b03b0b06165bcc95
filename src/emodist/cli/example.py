"""`emodist example`"""

import json
import shlex
from argparse import Namespace
from importlib.resources import files

import pandas as pd

from emodist.analysis.sampling import DRAW, PROBABILITY, ROW, draw_sample
from emodist.analysis.strata import Strata
from emodist.cli.common import say
from emodist.corpus.layout import Layout
from emodist.corpus.output import write_table
from emodist.corpus.reading import open_table
from emodist.corpus.resolution import LAYOUT_COLUMN
from emodist.errors import InputError

SOURCE = files("emodist.corpus") / "model_labelled_posts.csv"
_LABELS = ["anger", "fear", "joy"]
_RATED = 160
_README = """\
Files to try emodist on. A language model invented these posts and rated them, so they are
model-labelled: a demonstration, not evidence. The town and its newspapers do not exist.

posts.csv   {posts} posts of two local newspapers, from January to April. In March the town floods.
rated.csv   {rated} of them, drawn at random within each outlet and month, and rated for
            anger, fear and joy from 0 (not at all) to 4 (extremely).

Is one newspaper angrier than the other, and what did the flood change?

  emodist compare posts.csv --by outlet --rated rated.csv -o outlets.csv --report outlets.html
  emodist compare posts.csv --time date --every month --rated rated.csv --report months.html

How good is the model, and which words does it go by?

  emodist fit rated.csv -o model
  emodist explain posts.csv --model model -o words.html

To rate some yourself:

  emodist rate posts.csv --labels anger,fear,joy --by outlet -n 40 -o ratings.csv
"""


def run(options: Namespace) -> None:
    posts, rated, readme = (options.folder / x for x in ("posts.csv", "rated.csv", "README.txt"))
    if taken := [file for file in (posts, rated, readme) if file.exists()]:
        raise InputError(f"{taken[0]} exists. Choose another folder.")
    options.folder.mkdir(parents=True, exist_ok=True)
    table = pd.read_csv(str(SOURCE), index_col="id")
    write_table(table.drop(columns=_LABELS).reset_index(), posts)

    source = open_table(str(posts))
    sample = draw_sample(source, "text", Strata.resolve(source, "outlet", "date", "month"), _RATED)
    ratings = table.loc[sample["id"].astype(int), ["text", *_LABELS]].set_axis(sample.index)
    ratings.insert(1, "rater", "language model")
    layout = Layout(text="text", shape="scores", labels=_LABELS, floor=0, ceiling=4)
    ratings = ratings.join(sample[[ROW, PROBABILITY, DRAW]])
    write_table(ratings.assign(**{LAYOUT_COLUMN: json.dumps(layout.to_settings())}), rated)

    readme.write_text(about := _README.format(posts=len(table), rated=_RATED), "utf-8")
    say(about)
    if not options.folder.samefile("."):
        say(f"They are in {options.folder}. First: cd {shlex.quote(str(options.folder))}")
