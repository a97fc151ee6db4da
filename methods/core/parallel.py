"""Run independent tasks on all cores, or on the user's Dask cluster."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import get_ident
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed
from joblib.externals.loky.process_executor import ProcessPoolExecutor, TerminatedWorkerError

T = TypeVar("T")

_THREAD_LIMITS = [f"{name}_NUM_THREADS" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")]


def map_tasks(
    function: Callable[..., T],
    tasks: Iterable[tuple[Any, ...]],
    *,
    jobs: int | None = None,
) -> Iterator[T]:
    """Yield ``function(*task)`` for each task, in order.

    Locally the tasks run on threads, so ``function`` should spend its time in kernels that release
    the GIL. With an open Dask client they run on its workers, so it must be importable, must return
    its result instead of writing to its arguments, and must be safe to run twice.
    Keep each task under a second or so: that is how long Ctrl-C waits.
    """
    if jobs == 1:
        return (function(*task) for task in tasks)
    if (client := _open_client()) is not None:
        return (each.result() for each in _on_cluster(client, function, tasks, jobs))
    run = Parallel(jobs or -1, backend="threading", return_as="generator", batch_size=1)
    results: Iterator[T] = run(delayed(function)(*task) for task in tasks)
    return results


def map_in_processes(
    function: Callable[..., T], tasks: Iterable[tuple[Any, ...]], *, jobs: int | None = None
) -> Iterator[T | None]:
    """Yield ``function(*task)`` for each task, in order, or None for one whose process died.

    The tasks run in local processes, or on the workers of an open Dask client.
    """
    if (client := _open_client()) is None:
        yield from _in_local_processes(function, tasks, worker_count(jobs))
        return
    for future in _on_cluster(client, function, tasks, jobs):
        died = isinstance(future.exception(), sys.modules["distributed"].KilledWorker)
        yield None if died else future.result()


def _in_local_processes(
    function: Callable[..., T], tasks: Iterable[tuple[Any, ...]], jobs: int
) -> Iterator[T | None]:
    """Give each process a pool of its own, since a death fails every task in a pool."""
    threads_each = str(max(cpu_count() // jobs, 1))
    limits = {name: os.environ.get(name, threads_each) for name in _THREAD_LIMITS}
    pools: dict[int, Any] = {}

    def run(task: tuple[Any, ...]) -> T | None:
        if (thread := get_ident()) not in pools:
            pools[thread] = ProcessPoolExecutor(1, env=limits)
        try:
            result: T = pools[thread].submit(function, *task).result()
        except TerminatedWorkerError:
            pools.pop(thread).shutdown()
            return None
        return result

    threads, finished = ThreadPoolExecutor(jobs), False
    try:
        yield from threads.map(run, tasks)
        finished = True
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for pool in list(pools.values()):
            pool.shutdown(kill_workers=not finished)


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
    client: Any, function: Callable[..., Any], tasks: Iterable[tuple[Any, ...]], jobs: int | None
) -> Iterator[Any]:
    """Yield each task's future. It is sent with its arguments: joblib's Dask backend would scatter
    them to a worker instead, and lose them for good if that worker died."""
    ahead = 2 * worker_count(jobs)
    pending: deque[Any] = deque()
    try:
        for task in tasks:
            pending.append(client.submit(partial(function, *task), pure=False))
            if len(pending) > ahead:
                yield pending.popleft()
        while pending:
            yield pending.popleft()
    finally:
        for future in pending:
            future.cancel()
