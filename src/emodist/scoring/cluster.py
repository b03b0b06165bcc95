"""A connection to a Dask cluster, whose faults are plain messages."""

import sys
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from emodist.errors import InputError

_TIMEOUT = 10  # seconds, for the scheduler to answer


@contextmanager
def connect_to_cluster(address: str) -> Iterator[Any]:
    """A `distributed.Client`, once there is a worker: they may be in a queue."""
    try:
        from distributed import Client, KilledWorker
        from distributed.client import ClosedClientError
        from distributed.comm import CommClosedError
    except ImportError as error:
        raise InputError(
            "A cluster needs emodist's dask extra: in a clone, pip install '.[dask]'."
        ) from error
    try:
        client = Client(address, timeout=_TIMEOUT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from error
    with client:
        try:
            if not client.nthreads():
                print(f"Waiting for a worker to join {address}.", file=sys.stderr)
                client.wait_for_workers(1)
            yield client
        except KilledWorker as error:
            raise InputError(
                "One task stopped several workers in turn. They may need more memory."
            ) from error
        except (CancelledError, ClosedClientError, CommClosedError) as error:
            raise InputError(f"The connection to the scheduler at {address} was lost.") from error
