"""Independent fits through joblib: on this machine, or on the cluster in `EMODIST_SCHEDULER`.

That is no setting in `params.yaml`, because where a result was computed must not outdate it.
"""

import os
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import partial
from typing import TypeVar

from joblib import Parallel, delayed, parallel_config
from tqdm import tqdm

from emodist.cluster import connected

T = TypeVar("T")
Progress = Callable[[int], object]


def spread(name: str, jobs: Iterable[Callable[[], T]], count: int, processes: int = 1) -> list[T]:
    """A job carries its data: joblib would scatter arguments, which then die with a worker."""
    with ExitStack() as stack:
        if address := os.environ.get("EMODIST_SCHEDULER"):
            stack.enter_context(
                parallel_config("dask", client=stack.enter_context(connected(address)))
            )
            pool = Parallel(-1, return_as="generator", batch_size=1, pre_dispatch="all")
        else:
            pool = Parallel(max(1, min(processes, count)), return_as="generator", max_nbytes=None)
        return list(tqdm(pool(delayed(job)() for job in jobs), name, count, unit="fit", delay=1))


def over_splits(
    name: str, job: Callable[[range, Progress], list[T]], splits: int, steps: int
) -> list[T]:
    """`job` gives a result for each split that it is asked for, and reports its `steps`.

    Here it is asked for all at once, so that a GPU can batch them; on a cluster, for one at a time.
    """
    if not os.environ.get("EMODIST_SCHEDULER"):
        with tqdm(desc=name, total=steps, mininterval=1) as bar:
            return job(range(splits), bar.update)
    jobs = (partial(job, range(i, i + 1), lambda _: None) for i in range(splits))
    return [result for (result,) in spread(name, jobs, splits)]
