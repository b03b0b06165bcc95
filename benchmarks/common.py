"""Corpora to time on, and a stopwatch."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from emodist.text.vectors import WordTable, WordVectors

T = TypeVar("T")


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
    return Corpus(np.array(texts, object), distributions, WordTable.of(words.tolist(), matrix))


def semeval() -> Corpus:
    """From the pipeline's artifacts: run `dvc repro vectors@semeval` first."""
    import pandas as pd

    folder = Path("data/semeval")
    texts = pd.read_parquet(folder / "texts.parquet")["text"].to_numpy()
    distributions = pd.read_parquet(folder / "distributions.parquet").to_numpy()
    return Corpus(texts, distributions, WordTable.of(**np.load(folder / "vectors.npz")))


def parser(description: str | None) -> argparse.ArgumentParser:
    """Its `corpus` is a function that loads SemEval, or makes 1,250 synthetic texts."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--semeval",
        dest="corpus",
        action="store_const",
        const=semeval,
        default=lambda: synthetic(1250),
        help="time on SemEval-2007, not on synthetic text",
    )
    return parser


def timed(job: Callable[[], T], repeats: int = 1) -> tuple[float, T]:
    """The median seconds that `job` takes, and its result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = job()
        seconds.append(time.perf_counter() - start)
    return float(np.median(seconds)), result
