"""``python -m benchmarks.interfaces``: what the harness, the command and the plugin add."""

import os
import resource
import secrets
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd

from rparity import reference
from rparity.cases import simulate
from rparity.harness import check, write_report
from rparity.harness.catalogue import find_method

from .commands import RPARITY, scratch_folder, seconds
from .table import duration

Row = tuple[str, float, float | None]
"""What was timed, its seconds, and the target."""

_CASE = 'method = "{}"\ndata = "{}"\n[options]\nformula = "dmft ~ age + motivation"\n'


def _seconds(run: Callable[[], object], repeats: int = 5) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        run()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def _command(*arguments: str, repeats: int = 5, **environment: str) -> float:
    return statistics.median(seconds(arguments, **environment) for _ in range(repeats))


def _overhead(method: str, data: pd.DataFrame, formula: str, repeats: int) -> float:
    """Return the seconds of a check, less those of Python's fit and of R's own work in it."""
    run_r, in_r = reference.run, []

    def timed(call: reference.RCall) -> reference.RReply:
        reply = run_r(call)
        in_r.append(reply.seconds)
        return reply

    fit = partial(find_method(method).native_function(), formula, data)
    whole, added = partial(check, method, data, formula=formula), []
    with mock.patch.object(reference, "run", timed):
        for _ in range(repeats):
            in_r.clear()
            added.append(_seconds(whole, 1) - sum(in_r) - _seconds(fit, 1))
    return statistics.median(added)


def _start_up(seed: int) -> Iterator[Row]:
    yield "`rparity --help`", _command(*RPARITY, "--help"), 0.3
    Path("plain").mkdir()
    Path("plain/pytest.ini").touch()
    Path("plain/test_plain.py").write_text("def test_plain():\n    assert True\n")
    pytest = (sys.executable, "-m", "pytest", "-q", "plain")
    added = [
        _command(*pytest, repeats=1) - _command(*pytest, "-p", "no:rparity", repeats=1)
        for _ in range(7)
    ]
    yield "The plugin, in a suite that does not use it", statistics.median(added), 0.05


def _replay(seed: int) -> Iterator[Row]:
    Path("many").mkdir()
    for number in range(200):
        simulate("caries", n=100, seed=seed + number).to_csv(f"many/{number}.csv", index=False)
        # In so few rows a level of motivation may hold only zeros, which is inconclusive.
        case = _CASE.format("poisson", f"{number}.csv").replace(" + motivation", "")
        Path(f"many/{number}.toml").write_text(case)
    record = _command(*RPARITY, "check", "many", "--mode", "record", repeats=1)
    yield "Recording 200 small cases", record, None
    replay = (*RPARITY, "check", "many", "--mode", "replay")
    yield "Replaying them", _command(*replay, repeats=3, RPARITY_R="none"), 10
    pytest = (sys.executable, "-m", "pytest", "-q", "many", "--parity-mode", "replay")
    yield "Replaying them in pytest", _command(*pytest, repeats=1, RPARITY_R="none"), None


def _checks(seed: int) -> Iterator[Row]:
    children, formula = simulate("caries", seed=seed), "dmft ~ age + motivation"
    for method in ("poisson", "hurdle"):
        yield (
            f"`check` beyond the two fits: {method}, 459 rows",
            _overhead(method, children, formula, 40),
            0.02,
        )
    report = check("hurdle", children, formula=formula)
    for suffix in (".json", ".html"):
        yield (
            f"Writing its {suffix} report",
            _seconds(partial(write_report, [report], f"r{suffix}")),
            None,
        )
    rng = np.random.default_rng(seed)
    large = pd.DataFrame(rng.normal(size=(1_000_000, 10))).add_prefix("x")
    large["y"] = rng.poisson(np.exp(0.1 * large.sum(axis=1)))
    yield (
        "`check` beyond the two fits: poisson, 1,000,000 by 10",
        _overhead("poisson", large, "y ~ .", 3),
        2,
    )


def main() -> None:
    """Print the table."""
    seed = secrets.randbelow(10**6)
    print(f"Seed {seed}.\n\n| What | Time | Target |\n|---|--:|---|")
    os.environ["RPARITY_COMPILE"] = "1"
    with scratch_folder():
        for rows in (_start_up, _replay, _checks):
            for what, taken, target in rows(seed):
                goal = (
                    f"{'' if taken < target else '**missed** '}under {duration(target)}"
                    if target
                    else ""
                )
                print(f"| {what} | {duration(taken)} | {goal} |", flush=True)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"\nPeak memory of this process, with the million rows: {peak:.1f} GB.")


if __name__ == "__main__":
    main()
