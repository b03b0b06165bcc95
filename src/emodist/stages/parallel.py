"""Where a stage's independent fits run: here, or on the cluster in `EMODIST_SCHEDULER`.

That is no setting in `params.yaml`, because where a result was computed must not outdate it.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from joblib import Parallel, cpu_count, parallel_config
from tqdm import tqdm

from emodist.evaluation.cross_validation import run_jobs
from emodist.hardware import is_cpu
from emodist.scoring.cluster import connect_to_cluster

Progress = Callable[[int], object]


def count_processes(device: str, fits: int) -> int:
    """A fit is many small steps: a process a core gets more done than one with many threads."""
    return max(1, min(cpu_count(), fits)) if is_cpu(device) else 1


@contextmanager
def open_pool(processes: int = 1) -> Iterator[Parallel | None]:
    """The cluster, or else local processes, or None if the work is to stay in this one."""
    if address := os.environ.get("EMODIST_SCHEDULER"):
        with connect_to_cluster(address) as client, parallel_config("dask", client=client):
            yield Parallel(-1, return_as="generator", batch_size=1, pre_dispatch="all")
    else:
        yield Parallel(processes, return_as="generator", max_nbytes=None) if processes > 1 else None


def run_batched[T](
    title: str, job: Callable[[range, Progress], list[T]], splits: int, steps: int, device: str
) -> list[T]:
    """`job` gives a result for each split that it is asked for, and reports its `steps`.

    It is asked for all at once, so that a GPU can batch them; or in a pool, for one at a time.
    """
    with open_pool(count_processes(device, splits)) as pool:
        if not pool:
            with tqdm(desc=title, total=steps, mininterval=1) as bar:
                return job(range(splits), bar.update)
        jobs = (partial(job, range(i, i + 1), lambda _: None) for i in range(splits))
        return [result for (result,) in run_jobs(title, jobs, splits, pool)]
