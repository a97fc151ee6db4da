"""Run independent tasks on all cores, or on the user's Dask cluster."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed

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
    if jobs == 1:
        return (function(*task) for task in tasks)
    if (client := _open_client()) is not None:
        return _on_cluster(client, function, tasks, ahead=2 * worker_count(jobs))
    backend = "loky" if processes else "threading"
    run = Parallel(jobs or -1, backend=backend, return_as="generator", batch_size=1)
    results: Iterator[T] = run(delayed(function)(*task) for task in tasks)
    return results


def worker_count(jobs: int | None = None) -> int:
    """Return how many tasks ``map_tasks`` runs at once."""
    if jobs and jobs > 0:
        return jobs
    client = _open_client()
    return max(sum(client.nthreads().values()) if client else int(cpu_count()), 1)


def _open_client() -> Any:
    # Whoever has a client has imported distributed; nobody else should pay for that import.
    if "distributed" not in sys.modules:
        return None
    try:
        return sys.modules["distributed"].default_client()
    except ValueError:
        return None


def _on_cluster(
    client: Any, function: Callable[..., T], tasks: Iterable[tuple[Any, ...]], ahead: int
) -> Iterator[T]:
    """Send each task with its arguments. joblib's Dask backend would scatter them to a worker
    instead, and lose them for good if that worker died."""
    pending: deque[Any] = deque()
    try:
        for task in tasks:
            pending.append(client.submit(partial(function, *task), pure=False))
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
