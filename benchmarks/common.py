"""Corpora to time on, a stopwatch, and the record of a benchmark's table."""

import json
import os
import platform
import re
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from runpy import run_path
from typing import NamedTuple

import numpy as np

from emodist.text.vectors import WordTable, WordVectors

RESULTS = Path(__file__).with_name("results")


class Corpus(NamedTuple):
    texts: np.ndarray
    distributions: np.ndarray
    vectors: WordVectors


def synthetic(sentences: int, mean_length: int = 7) -> Corpus:
    """Random texts with Zipf's word frequencies and, by default, a headline's length."""
    rng, vocabulary = np.random.default_rng(0), 20_000
    frequency = 1 / np.arange(3, vocabulary + 3)
    lengths = 2 + rng.poisson(mean_length - 2, sentences)
    words = np.char.add("w", np.arange(vocabulary).astype(str))
    drawn = rng.choice(words, lengths.sum(), p=frequency / frequency.sum())
    texts = [" ".join(text) for text in np.split(drawn, lengths.cumsum()[:-1])]
    matrix = rng.normal(scale=0.17, size=(vocabulary, 300)).astype(np.float32)
    distributions = rng.dirichlet(np.full(6, 0.5), sentences)
    return Corpus(
        np.array(texts, object), distributions, WordTable.from_words(words.tolist(), matrix)
    )


def semeval() -> Corpus:
    """From the pipeline's artifacts: run `dvc repro vectors@semeval` first."""
    import pandas as pd

    folder = Path("data/semeval")
    texts = pd.read_parquet(folder / "texts.parquet")["text"].to_numpy()
    distributions = pd.read_parquet(folder / "distributions.parquet").to_numpy()
    return Corpus(texts, distributions, WordTable.from_words(**np.load(folder / "vectors.npz")))


def load_oracle() -> type:
    """By its path: an installed library may have a package called `tests`."""
    return run_path(str(Path(__file__).parents[1] / "tests/oracle.py"))["Oracle"]


def timed[T](job: Callable[[], T], repeats: int = 1) -> tuple[float, T]:
    """The median seconds that `job` takes, and its result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = job()
        seconds.append(time.perf_counter() - start)
    return float(np.median(seconds)), result


def describe_machine() -> str:
    """The CPU's name, and the instructions that decide the speed of 8 bits and of bfloat16."""
    file = Path("/proc/cpuinfo")
    info = file.read_text() if file.exists() else ""
    name = "".join(re.findall(r"model name\s*: (.+)", info)[:1]) or platform.processor()
    known = {"avx2": "AVX2", "avx512f": "AVX-512", "_vnni": "VNNI", "_bf16": "bfloat16"}
    features = ", ".join(title for flag, title in known.items() if flag in info)
    return f"{os.cpu_count()} cores of {name}" + (f" ({features})" if features else "")


def record(
    name: str, header: list[str], rows: Iterable[Iterable[object]], machine: str = ""
) -> None:
    """Print the rows as they come, and keep the whole table in results/ for the docs."""
    print(*header, sep=" | ")
    table = []
    for row in rows:
        table.append([str(cell) for cell in row])
        print(*table[-1], sep=" | ", flush=True)
    command = f"python -m benchmarks.{Path(sys.argv[0]).stem}"
    machine = machine or describe_machine()
    result = {"command": command, "machine": machine, "header": header, "rows": table}
    RESULTS.mkdir(exist_ok=True)
    text = json.dumps(result, indent=1, ensure_ascii=False)
    (RESULTS / f"{name}.json").write_text(text + "\n", "utf-8")


def format_seconds(seconds: float) -> str:
    digits = 0 if seconds >= 100 else 1 if seconds >= 1 else 2 if seconds >= 0.1 else 3
    return f"{seconds:,.{digits}f} s"
