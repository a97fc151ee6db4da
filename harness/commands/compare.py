"""``rparity compare``."""

from __future__ import annotations

import shlex
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ...methods.core.errors import InputError
from .reporting import fail_on_option, paint, report_options, write_reports
from .status import Status

if TYPE_CHECKING:
    from ..model.case import FailOn


@click.command()
@click.argument("a", type=click.Path(path_type=Path))
@click.argument("b", type=click.Path(path_type=Path))
@click.option("--key", multiple=True, metavar="COLUMN", help="Match rows on this column.")
@click.option("--only", multiple=True, metavar="NAME", help="Compare only this object.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    default=600,
    metavar="SECONDS",
    help="Stop a program after this long. By default, 600.",
)
@fail_on_option("material")
@report_options
def compare(
    a: Path,
    b: Path,
    key: tuple[str, ...],
    only: tuple[str, ...],
    timeout: float,
    fail_on: FailOn,
    verbose: bool,
    row_level: bool,
    **files: Path | None,
) -> None:
    """Compare what a Python script and an R script leave, or two files, or two folders.

    \b
    Exit status:
      0  every pair of objects passes
      1  some pair does not
      2  bad input or usage, or nothing was paired
      3  a program failed
    """
    if ".r" in (a.suffix.lower(), b.suffix.lower()):
        from ... import reference

        reference.prewarm()

    from ..programs.comparison import NOTHING_PAIRED
    from ..programs.comparison import compare as run

    for source in (a, b):
        if any(path and path.resolve() == source.resolve() for path in files.values()):
            raise InputError(f"a report would overwrite {source}. Give it another name.")
    # Being told to stop must not leave the programs running either.
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        found = run(a, b, key=key, only=only, fail_on=fail_on, timeout=timeout)
    finally:
        signal.signal(signal.SIGTERM, before)
    click.echo(found.render(full=verbose, paint=paint))
    options = [*(f"--key={each}" for each in key), *(f"--only={each}" for each in only)]
    command = shlex.join(["rparity", "compare", str(a), str(b), *options])
    coverage = found.coverage
    write_reports(found.reports, files, row_level=row_level, command=command, coverage=coverage)
    if coverage.incomplete or any(report.verdict == "error" for report in found.reports):
        sys.exit(Status.SIDE_FAILED)
    if not found.reports:
        raise InputError(NOTHING_PAIRED)
    sys.exit(Status.AS_EXPECTED if found else Status.UNEXPECTED_VERDICT)
