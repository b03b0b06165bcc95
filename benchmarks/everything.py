"""Time and peak memory of each command, at the usual size and ten times it. Arguments choose some.

From the shell, a time is the whole command's. From Python, the encoder is loaded already.
"""

import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import cross_val_score

from benchmarks.common import format_seconds, record, timed
from benchmarks.processes import EMODIST, comments, cost_of
from emodist import EmotionModel, compare

RATED = 120  # of the texts that are compared
# The usual size, and the command's options.
JOBS = {
    "fit": (125, "-o model"),
    "evaluate": (125, ""),
    "predict": (1000, "-o out.csv"),
    "suggest": (1000, "--labels a,b"),
    "compare": (1000, "--by group --random --report out.html"),
    "explain": (50, "-o out.html"),
    "rate": (10_000, "--labels a,b --by group --no-browser -o out.csv"),
}


def make_table(job: str, rows: pd.DataFrame) -> pd.DataFrame:
    if job in ("fit", "evaluate"):
        return rows
    texts = rows[["text"]].assign(group=np.resize(["A", "B"], len(rows)))
    return texts.join(rows.drop(columns="text")[:RATED]) if job == "compare" else texts


def time_in_python(job: str, table: pd.DataFrame, prior: EmotionModel) -> str:
    texts, rest = table["text"], table.drop(columns="text")
    calls = {
        "fit": partial(EmotionModel().fit, texts, rest),
        "evaluate": partial(cross_val_score, EmotionModel(), texts, rest),
        "predict": partial(prior.predict_frame, texts),
        "suggest": partial(EmotionModel().suggest, texts),
        "compare": partial(compare, table, by="group", random=True),
        "explain": partial(prior.explain, texts),
    }
    return format_seconds(timed(calls[job])[0]) if job in calls else ""


def time_in_shell(job: str, table: pd.DataFrame) -> list[str]:
    """`rate` is timed until it prints its link."""
    command = [*EMODIST, job, "rows.csv", *JOBS[job][1].split()]
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(Path(folder, "rows.csv"), index=False)
        if job != "rate":
            cost = cost_of(*command, folder=Path(folder))
            return [format_seconds(cost.seconds), f"{cost.gigabytes:.2f} GB"]
        start, pipes = time.perf_counter(), {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, cwd=folder, **pipes) as server:
            if not server.stdout.readline():
                sys.exit(server.stderr.read().decode())
            seconds = time.perf_counter() - start
            server.terminate()
        return [format_seconds(seconds), ""]


def measure(jobs: list[str]) -> Iterator[list[str]]:
    rows, prior = comments(), EmotionModel.pretrained()
    prior.predict(["loads the encoder"])
    for job in jobs:
        for size in JOBS[job][0], 10 * JOBS[job][0]:
            table = make_table(job, rows.iloc[np.arange(size) % len(rows)].reset_index(drop=True))
            shell = time_in_shell(job, table)
            yield [f"`{job}`", f"{size:,}", *shell, time_in_python(job, table, prior)]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    header = ["Job", "Texts", "Shell", "Peak memory", "Python"]
    record("commands", header, measure(sys.argv[1:] or list(JOBS)))
