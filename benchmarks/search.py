"""``python -m benchmarks.search``: the bounded search on many fresh sets, beside R's loop."""

import secrets
import statistics
import sys
import time
import warnings
from collections.abc import Callable, Sequence
from typing import NamedTuple

import click

from rparity.methods import count_search
from rparity.methods.core.parallel import worker_count

from .counts import R_LOOP, searched
from .measure import time_r
from .table import duration


class _Line(NamedTuple):
    sets: int
    summary: Callable[[Sequence[float]], float]
    target: float
    """In seconds."""


_LINES = {18: _Line(32, max, 5.0), 30: _Line(8, statistics.median, 30.0)}


@click.command()
@click.option("--factors", type=click.Choice(["18", "30"]), help="Run only this line.")
@click.option("--seed", type=int, help="The first set's. By default a fresh one.")
@click.option("--jobs", type=int, help="Threads; by default all cores. R has one.")
def main(factors: str | None, seed: int | None, jobs: int | None) -> None:
    """Time the slowest of 32 sets with 18 factors, and the median of 8 with 30.

    Exits 1 if a target is missed.
    """
    warnings.simplefilter("ignore")
    seed = secrets.randbelow(10**6) if seed is None else seed
    count_search("dmft ~ age", searched(seed, 1)[0])  # Loads the compiled code.
    rows, missed = [], False
    for size, (sets, summary, target) in _LINES.items():
        if factors not in (None, str(size)):
            continue
        times = [_seconds(seed + k, size, jobs) for k in range(sets)]
        r_seconds, share = time_r(R_LOOP, *searched(seed, 1, factors=size))
        seconds, in_r = summary(times), r_seconds / share
        missed |= seconds >= target
        rows.append(
            f"| {size} | {summary.__name__} of {sets} | {duration(seconds)} "
            f"| {duration(min(times))} to {duration(max(times))} | ~{duration(in_r)} "
            f"| {in_r / seconds:,.0f}x | {'**missed** ' * (seconds >= target)}under {target:g} s |"
        )
    click.echo(
        f"\nSeeds from {seed}, threads: {worker_count(jobs)}.\n\n"
        "| Factors | Sets | rparity | Range | R | Ratio | Target |\n|--:|---|--:|--:|--:|--:|---|"
    )
    click.echo("\n".join(rows))
    sys.exit(missed)


def _seconds(seed: int, factors: int, jobs: int | None) -> float:
    data, options = searched(seed, 1, factors=factors)
    started, cpu = time.perf_counter(), time.process_time()
    search = count_search(data=data, jobs=jobs, progress=False, **options)
    seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
    click.echo(
        f"{factors} factors, seed {seed}: {duration(seconds)}, {duration(cpu)} of CPU, "
        f"{search.models_fitted:,} fits",
        err=True,
    )
    return seconds


if __name__ == "__main__":
    main()
