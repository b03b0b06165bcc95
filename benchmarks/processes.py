"""Real comments to time on, and a stopwatch for whole processes."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from benchmarks import corpora
from emodist.corpus.emotions import FAMILIES

EMODIST = [sys.executable, "-m", "emodist"]


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    gigabytes: float  # the peak of its largest process
    output: str


def comments() -> pd.DataFrame:
    """GoEmotions' distinct training comments that have an emotion, and a score for each family."""
    ticks = corpora.read_ratings("goemotions-train")
    scores = pd.DataFrame({x: ticks.filter(FAMILIES[x].split()).max(axis=1) for x in FAMILIES})
    return scores[scores.any(axis=1)].reset_index(names="text")


def cost_of(*command: object, folder: Path | None = None) -> Cost:
    """Through a small process: on Linux, a child's peak memory starts at its parent's."""
    with tempfile.NamedTemporaryFile("r") as usage:
        script = (
            "import resource, subprocess, sys; code = subprocess.call(sys.argv[2:]);"
            "x = resource.getrusage(resource.RUSAGE_CHILDREN);"
            "open(sys.argv[1], 'w').write(f'{x.ru_utime + x.ru_stime} {x.ru_maxrss}'); exit(code)"
        )
        arguments = [sys.executable, "-c", script, usage.name, *map(str, command)]
        start = time.perf_counter()
        ended = subprocess.run(arguments, cwd=folder, capture_output=True, text=True)
        seconds = time.perf_counter() - start
        if ended.returncode:
            sys.exit(f"{command} failed:\n{ended.stderr}")
        cpu, kilobytes = map(float, usage.read().split())
    return Cost(seconds, cpu, kilobytes / 1e6, ended.stdout)
