"""The default style model on the bundled sample, from the shell and from Python."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import format_seconds, record, timed
from emodist import load
from emodist.corpus import sample


def measure() -> Iterator[list[str]]:
    table = sample.read()
    new = table["text"][60:].tolist()
    with TemporaryDirectory() as folder:
        table[:60].to_csv(Path(folder, "rated.csv"), index=False)
        table[60:61].to_csv(Path(folder, "one.csv"), index=False)
        for command, rows in {
            "fit rated.csv -o style": "60 rows",
            "rewrite one.csv --model style --to joy": "one row",
            "encode one.csv --model style": "one row",
        }.items():
            words = [sys.executable, "-m", "emodist", "style", *command.split()]
            run = partial(subprocess.run, words, cwd=folder, check=True, capture_output=True)
            yield [f"`style {command.split()[0]}`, {rows}", format_seconds(timed(run)[0])]
        model = load(Path(folder, "style"))

    model.rewrite(new[:2], "joy")  # loads the proofreader
    many = [f"{text} {number}" for number in range(20) for text in new]
    yield ["`encode`", f"{len(many) / timed(lambda: model.encode(many))[0]:,.0f} texts/s"]
    for proofreader in model.proofreader, None:
        seconds, _ = timed(partial(model.set_params(proofreader=proofreader).rewrite, new, "joy"))
        title = "`rewrite`" if proofreader else "`rewrite` without the proofreader"
        yield [title, f"{len(new) / seconds:.1f} texts/s"]


if __name__ == "__main__":
    record("style", ["The default model, on headlines", "Time or rate"], measure())
