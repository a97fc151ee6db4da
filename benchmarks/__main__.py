"""``python -m benchmarks``: time every method beside R and the best Python library."""

import os
import secrets
import sys
import warnings
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

import click
from threadpoolctl import threadpool_limits

from .benchmark import Benchmark
from .measure import measure
from .table import row, table


@click.command()
@click.argument("names", nargs=-1)
@click.option("--multiple", "-m", type=int, multiple=True, help="Use this multiple of the rows.")
@click.option("--seed", type=int, help="By default a fresh one, which is printed.")
@click.option("--core", type=int, help="The one core that every side runs on.")
@click.option("--compare/--no-compare", default=True, help="Check each answer against R.")
def main(
    names: tuple[str, ...],
    multiple: tuple[int, ...],
    seed: int | None,
    core: int | None,
    compare: bool,
) -> None:
    """Time the methods, or the modules of benchmarks, called NAMES; by default, all.

    Exits 1 if an answer differs from R's.
    """
    chosen = list(_benchmarks(names))
    if not chosen:
        raise click.UsageError(f"there is no benchmark called {' or '.join(names)}.")
    # R's workers inherit this, so both sides have the same single core.
    os.sched_setaffinity(
        0, {core if core is not None else secrets.choice([*os.sched_getaffinity(0)])}
    )
    threadpool_limits(1)
    os.environ["RPARITY_COMPILE"] = "1"
    warnings.simplefilter("ignore")
    seed = secrets.randbelow(10**6) if seed is None else seed
    measurements = []
    for benchmark in chosen:
        for each in multiple or benchmark.multiples:
            measurements.append(measure(benchmark, each, seed, compare=compare))
            click.echo(row(measurements[-1]), err=True)
    click.echo(f"\nSeed {seed}, one core.\n\n{table(measurements)}")
    sys.exit(any(each.verdict in ("differ", "error") for each in measurements))


def _benchmarks(names: tuple[str, ...]) -> Iterator[Benchmark]:
    modules = [
        each.name for each in iter_modules([str(Path(__file__).parent)]) if each.name != "__main__"
    ]
    only_modules = bool(names) and set(names) <= set(modules)
    for module in names if only_modules else modules:
        for benchmark in getattr(import_module(f"{__package__}.{module}"), "BENCHMARKS", ()):
            if not names or module in names or benchmark.method in names:
                yield benchmark


if __name__ == "__main__":
    main()
