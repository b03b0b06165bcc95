"""Fit an estimator on each of some splits, and predict their test rows."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from joblib import Parallel, cpu_count, delayed
from tqdm import tqdm

from emodist.estimator import Estimator
from emodist.evaluation.splits import Split
from emodist.stages.artifacts import Artifacts


def cores_for(device: str) -> int:
    """A fit is many small steps: a process a core gets more done than one with many threads."""
    from emodist.hardware import pick_device  # torch takes a second to import

    return cpu_count() if pick_device(device).type == "cpu" else 1


def predict_splits(
    data: Artifacts,
    name: str,
    splits: Sequence[Split],
    build: Callable[[Split], Estimator],
    processes: int = 1,
) -> list[np.ndarray]:
    texts, truth = (
        data.texts().to_numpy(),
        data.distributions(),
    )  # `transfer` reads the labels' names
    jobs = (
        delayed(_predict)(build(s), texts[s.labelled], truth.iloc[s.labelled], texts[s.test])
        for s in splits
    )
    pool = Parallel(max(1, min(processes, len(splits))), return_as="generator", max_nbytes=None)
    return list(tqdm(pool(jobs), name, total=len(splits), unit="fit", delay=1))


def _predict(
    estimator: Estimator, texts: np.ndarray, truth: pd.DataFrame, test: np.ndarray
) -> np.ndarray:
    return estimator.fit(texts, truth, test).predict(test)
