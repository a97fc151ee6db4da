"""Run independent tasks on all cores, or on the user's Dask cluster."""

import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed, effective_n_jobs, parallel_config

T = TypeVar("T")


def map_tasks(
    function: Callable[..., T],
    tasks: Iterable[tuple[Any, ...]],
    *,
    jobs: int | None = None,
    processes: bool = False,
) -> Iterator[T]:
    """Yield ``function(*task)`` for each task, in order.

    Locally the tasks run on threads unless ``processes`` is set, so ``function`` should spend its
    time in kernels that release the GIL. With an open Dask client they run on its workers, so it
    must be importable, must return its result instead of writing to its arguments, and must be safe
    to run twice. Keep each task under a second or so: that is how long Ctrl-C waits.
    """
    local = "loky" if processes else "threading"
    with parallel_config(backend="dask" if _has_cluster() and jobs != 1 else local):
        run = Parallel(n_jobs=jobs or -1, return_as="generator", batch_size=1)
    yield from run(delayed(function)(*task) for task in tasks)


def worker_count(jobs: int | None = None) -> int:
    """Return how many tasks ``map_tasks`` runs at once."""
    if jobs or not _has_cluster():
        return jobs or int(cpu_count())
    with parallel_config(backend="dask"):
        return int(effective_n_jobs(-1))


def _has_cluster() -> bool:
    # Whoever has a client has imported distributed; nobody else should pay for that import.
    if "distributed" not in sys.modules:
        return False
    try:
        sys.modules["distributed"].default_client()
    except ValueError:
        return False
    return True
