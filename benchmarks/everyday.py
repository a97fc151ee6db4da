"""``python -m benchmarks.everyday``: what a check adds to the two fits of each library method."""

import inspect
import statistics
import sys
import time
import warnings
from dataclasses import replace
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd
from hypothesis import Phase, find, settings

from rparity import reference
from rparity.adapters import all_adapters
from rparity.harness import Case, run_case
from rparity.harness.base.failure import SideFailure
from rparity.harness.catalogue import Method, all_methods
from rparity.harness.recording.recorder import Recorder
from rparity.harness.sides.r import RSide
from rparity.harness.strategies import problems

from .table import duration

_REPEATS = {500: 7, 50_000: 1, 500_000: 1}
_R_SECONDS = 8
"""Some of R's methods would take hours on the largest data."""
_IDENTIFIERS = 12
"""A column of whole numbers or text with more values than this names subjects or clusters."""


def _enlarged(data: pd.DataFrame, rows: int) -> pd.DataFrame:
    """Repeat the data, with new subjects and a little noise, which keeps ties from piling up."""
    rng, copies = np.random.default_rng(1), -(-rows // len(data))
    large = pd.concat([data] * copies, ignore_index=True)
    copy = np.arange(len(large)) // len(data)
    for name, column in data.items():
        if column.dtype.kind == "f" and (column % 1 > 0).any():
            large[name] *= 1 - 1e-3 * rng.random(len(large))
        elif column.nunique() > _IDENTIFIERS and column.dtype.kind not in "if":
            large[name] = large[name].astype(str) + "-" + copy.astype(str)
    return large[:rows]


def _added(method: Method, data: pd.DataFrame, options: dict[str, Any], repeats: int) -> str:
    """Return the time of a check, given Python's values, less that of R's work in it."""
    run_r, in_r, added = reference.run, [], []

    def timed(call: reference.RCall) -> reference.RReply:
        reply = run_r(call)
        in_r.append(reply.seconds)
        return reply

    # With R's own values as Python's, the time is that of a check that agrees.
    case = Case(method.name, method.name, data, options, timeout=_R_SECONDS)
    try:
        values = RSide(case, method, data, Recorder("live", None)).answer().values
    except (SideFailure, reference.RFailure):
        return "R fails or is too slow"
    by_row = {each.name for each in method.quantities if each.row_level}
    right = {
        name: np.asarray(value) if name in by_row else value
        for name, value in values.items()
        if value is not None
    }
    with mock.patch.object(reference, "run", timed):
        for _ in range(repeats):
            in_r.clear()
            started = time.perf_counter()
            run_case(replace(case, python=right, timeout=10 * _R_SECONDS), find_causes=False)
            added.append(time.perf_counter() - started - sum(in_r))
    return duration(statistics.median(added))


def main(*names: str) -> None:
    """Print the table, for the methods named or for all that have no native implementation."""
    warnings.simplefilter("ignore")
    print("| Method |", " | ".join(f"{rows:,} rows" for rows in _REPEATS), "|\n|---|--:|--:|--:|")
    first = settings(phases=[Phase.generate], database=None)
    for method in all_methods():
        if method.has_native or (names and method.name not in names):
            continue
        problem = find(problems(method.name), lambda _: True, settings=first)
        run = next(x for x in all_adapters() if x.name == method.library).run[method.name]
        known = inspect.signature(run).parameters
        options = {name: value for name, value in problem.options.items() if name in known}
        times = [
            _added(method, _enlarged(problem.data, n), options, k) for n, k in _REPEATS.items()
        ]
        print(f"| `{method.name}` |", " | ".join(times), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
