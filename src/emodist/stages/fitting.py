"""Fit an estimator on each of some splits, and predict their test rows."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd
from joblib import cpu_count

from emodist.estimator import Estimator
from emodist.evaluation.splits import Split
from emodist.hardware import is_cpu
from emodist.stages.artifacts import Artifacts
from emodist.stages.spread import spread


def cores_for(device: str) -> int:
    """A fit is many small steps: a process a core gets more done than one with many threads."""
    return cpu_count() if is_cpu(device) else 1


def predict_splits(
    data: Artifacts,
    name: str,
    splits: Sequence[Split],
    build: Callable[[Split], Estimator],
    processes: int = 1,
) -> list[np.ndarray]:
    texts = data.texts().to_numpy()
    truth = data.distributions()  # as a table: `transfer` reads the labels' names
    jobs = (
        partial(_predict, build(s), texts[s.labelled], truth.iloc[s.labelled], texts[s.test])
        for s in splits
    )
    return spread(name, jobs, len(splits), processes)


def _predict(
    estimator: Estimator, texts: np.ndarray, truth: pd.DataFrame, test: np.ndarray
) -> np.ndarray:
    return estimator.fit(texts, truth, test).predict(test)
