"""`emodist init`"""

import re
import shutil
import subprocess
from argparse import Namespace

from emodist.cli.common import ratings_of, say
from emodist.errors import InputError
from emodist.stages.project import write_project
from emodist.text.tokens import tokenize

MIN_ROWS = 20


def run(options: Namespace) -> None:
    folder, corpus = options.folder, options.corpus
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not an empty folder.")
    if not shutil.which("git"):
        raise InputError("A study is a git repository. Install git first.")
    options.files = [str(corpus.absolute())]
    ratings = ratings_of(options)

    from emodist.cli.methods import backbone_of, with_emotion  # a faulty file need not wait

    texts = with_emotion(ratings, options, MIN_ROWS).texts
    tokenize(texts)  # refuses now what EDL-Meta would refuse later
    name = re.sub(r"[^a-z0-9]+", "_", corpus.stem.lower()).strip("_")
    if not re.match(r"[a-z]", name) or name in ("sample", "semeval", "sources", "prior", "readme"):
        name = f"corpus_{name}".rstrip("_")
    reading = {x: getattr(options, x) for x in ("text", "labels", "floor", "encoding")}
    backbone = backbone_of(options)
    encoder = options.encoder or "small" if backbone.prior else backbone.name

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
