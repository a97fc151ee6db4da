"""Warm workers, one for each concurrent caller.

Loading a package registers its methods for all code, so a worker serves only calls that name every
package it has loaded. An answer then never depends on which calls came before it.
"""

import atexit
import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from ..environment.installation import stop_installers
from ..environment.runtime import Runtime, runtime
from ..errors import RFailure
from .process import Worker, forks

_MOST_IDLE = max(12, os.cpu_count() or 1)

_lock = threading.RLock()
_idle: list[Worker] = []  # The one used longest ago is first.
_busy: set[Worker] = set()


@contextmanager
def borrow(r: Runtime, packages: frozenset[str]) -> Iterator[Worker]:
    """Lend a worker that will have exactly these packages loaded."""
    worker = _take(r, packages)
    try:
        yield worker
    finally:
        _give_back(worker)


def prewarm(*needs: Iterable[str]) -> None:
    """Have a worker for each set of packages, or else a plain one, without waiting for them.

    Nothing is installed, and faults are left to the first call.
    """
    with suppress(RFailure), ExitStack() as held:
        r = runtime()
        for packages in (needs or [()]) if r.is_ready() else ():
            held.enter_context(borrow(r, r.preloadable(packages)))


def stop_workers() -> None:
    """Stop every worker. Calls that are running in other threads raise ``RFailure``."""
    stop_installers()
    with _lock:
        idle, busy = list(_idle), list(_busy)
        _idle.clear()
        _busy.clear()
    for worker in idle + busy:
        worker.stop()
    for worker in idle:
        worker.close()


def _take(r: Runtime, packages: frozenset[str]) -> Worker:
    with _lock:
        for dead in [worker for worker in _idle if not worker.is_alive()]:
            _idle.remove(dead)
            dead.close()
        alike = [each for each in reversed(_idle) if (each.r, each.forks) == (r, forks())]
        fitting = [each for each in alike if each.packages <= packages]
        if fitting:
            worker = max(fitting, key=lambda each: len(each.packages))
            _idle.remove(worker)
            worker.packages = packages
        else:
            worker = Worker(r, packages)
        _busy.add(worker)
    return worker


def _give_back(worker: Worker) -> None:
    with _lock:
        surplus = [worker]
        if worker in _busy and worker.is_alive():
            _idle.append(worker)
            surplus = _idle[:-_MOST_IDLE]
            del _idle[:-_MOST_IDLE]
        _busy.discard(worker)
    for each in surplus:
        each.close()


def _forget_workers() -> None:
    """In a forked copy of the host, leave the workers to the original."""
    global _lock
    _lock = threading.RLock()
    for worker in (*_idle, *_busy):
        worker.disown()
    _idle.clear()
    _busy.clear()


atexit.register(stop_workers)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_workers)
