"""Time one benchmark's sides in one run."""

import statistics
import time
import tracemalloc
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rparity import reference
from rparity.harness import check
from rparity.harness.catalogue import find_method
from rparity.harness.reading.data import with_factors
from rparity.methods.core.options import RUN_OPTIONS

from .benchmark import Benchmark

QUICK_PEER = 0.02
"""Seconds. Against a peer this quick, the target is statsmodels' formula interface."""
_LONG_RUN = 10.0
_TIMER = (Path(__file__).parent / "time.R").read_text()


@dataclass(frozen=True)
class Measurement:
    """One row of the table."""

    name: str
    rows: int
    seconds: float
    megabytes: float
    peers: Mapping[str, float]
    """Seconds, by peer. R is one of them."""
    r_estimated: bool
    target: float
    floor: float | None
    """The seconds of statsmodels' formula interface, where being no slower is enough."""
    verdict: str

    @property
    def ratio(self) -> float:
        """How many times faster than the fastest peer."""
        return min(self.peers.values()) / self.seconds

    @property
    def headroom(self) -> float:
        """At least 1 where the target is met."""
        return max(self.ratio / self.target, (self.floor or 0) / self.seconds)


def measure(benchmark: Benchmark, multiple: int, seed: int, *, compare: bool) -> Measurement:
    """Time rparity, R and each library on the same fresh data, and check the answer against R."""
    data, options = benchmark.workload(seed, multiple)
    options = {**options, **(benchmark.when_larger if multiple > 1 else {})}
    native = find_method(benchmark.method).native_function()
    seconds, megabytes = _time_and_memory(partial(native, data=data, **options))
    for_r = data[: benchmark.r_rows]
    r_seconds, share = time_r(benchmark.r, for_r, options)
    share *= len(for_r) / len(data)
    peers = {"R": r_seconds / share}
    for name, peer in benchmark.peers.items():
        peers[name] = time_python(partial(peer, data, **options))
    floor = None
    if min(peers.values()) < QUICK_PEER and benchmark.target == Benchmark.target:
        floor = peers.get("statsmodels") or _formula_interface(len(data))
    affordable = r_seconds / share < _LONG_RUN and len(for_r) == len(data)
    verdict = (
        check(benchmark.method, data, options=options).verdict if compare and affordable else ""
    )
    name = f"{benchmark.method} ({benchmark.variant})" if benchmark.variant else benchmark.method
    return Measurement(
        name, len(data), seconds, megabytes, peers, share < 1, benchmark.target, floor, verdict
    )


def time_python(run: Callable[[], Any]) -> float:
    """Return the median seconds of some warm runs, as ``time.R`` does for R."""
    times = [_once(run)]
    while times[0] < _LONG_RUN / 4 and (
        len(times) < 2 or (len(times) < 26 and sum(times[1:]) < 0.4)
    ):
        times.append(_once(run))
    return statistics.median(times[1:] or times)


def time_r(code: str, data: pd.DataFrame, options: Mapping[str, Any]) -> tuple[float, float]:
    """Return the median seconds inside R, and the share of the work that they stand for."""
    sent = {name: value for name, value in options.items() if name not in RUN_OPTIONS}
    call = reference.RCall(
        f"benchmark <- local({{\n{code}\n}})\n{_TIMER}",
        "time_benchmark",
        with_factors(data),
        {"options": sent, "long_run": _LONG_RUN / 4},
        timeout=3600,
        preload=True,
    )
    timing = reference.run(call).value
    return timing["seconds"], timing["share"]


def _time_and_memory(run: Callable[[], Any]) -> tuple[float, float]:
    first, peak = _traced(run)
    if first > 6 * _LONG_RUN:
        return first, peak
    # The first run also loaded the compiled code.
    second, peak = _traced(run)
    return (second if second > _LONG_RUN else time_python(run)), peak


def _traced(run: Callable[[], Any]) -> tuple[float, float]:
    tracemalloc.start()
    try:
        return _once(run), tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def _once(run: Callable[[], Any]) -> float:
    started = time.perf_counter()
    run()
    return time.perf_counter() - started


@cache
def _formula_interface(rows: int) -> float:
    """Time the least that the interface can do, for a method that statsmodels lacks."""
    from statsmodels.formula.api import ols

    data = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, 2)), columns=["y", "x"])
    return time_python(lambda: ols("y ~ x", data).fit().pvalues)
