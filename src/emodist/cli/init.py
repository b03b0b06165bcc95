"""`emodist init`"""

import shutil
import subprocess
from argparse import Namespace

from emodist.cli.common import (
    get_encoder,
    get_layout,
    load_ratings,
    make_backbone,
    say,
)
from emodist.cli.validation import make_methods, select_readable_rows, select_rows_with_emotion
from emodist.errors import InputError
from emodist.stages.project import name_corpus, write_project
from emodist.text.tokens import tokenize

MIN_ROWS = 20


def run(options: Namespace) -> None:
    folder, corpus = options.folder, options.corpus
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not an empty folder.")
    if not shutil.which("git"):
        raise InputError("A study is a git repository. Install git first.")
    options.files = [str(corpus.absolute())]
    ratings = load_ratings(options)

    if len(ratings.scores.columns) < 2:
        raise InputError("A study compares mixes, and one score has none. Use emodist evaluate.")
    readable = select_readable_rows(ratings, make_methods(["transfer"], options, ratings), options)
    texts, _ = select_rows_with_emotion(*readable, MIN_ROWS)
    tokenize(texts)  # refuses now what EDL-Meta would refuse later
    name = name_corpus(corpus)
    reading = get_layout(options).to_settings()
    backbone = make_backbone(options)
    encoder = get_encoder(options) if backbone.prior else backbone.name

    existed = folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        write_project(folder, corpus, name, len(texts), reading, encoder, backbone.name)
        for command in ["git", "init", "--quiet"], ["git", "add", "."]:
            subprocess.run(command, cwd=folder, check=True)
    except BaseException as error:
        shutil.rmtree(folder)
        if existed:
            folder.mkdir()
        if isinstance(error, subprocess.CalledProcessError):
            raise InputError(f"git could not set up {folder}.") from error
        raise
    say(f"The study is ready. Run: cd {folder} && dvc repro && dvc metrics show")
    say(f"Its report will be data/{name}/report.html")
