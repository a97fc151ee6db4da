"""``rparity verify``."""

from __future__ import annotations

import shlex
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ...methods.core.errors import InputError
from .reporting import (
    fail_on_option,
    mode_option,
    paint,
    r_script_option,
    report_options,
    write_reports,
)
from .status import Status

if TYPE_CHECKING:
    from ..model.case import FailOn, Mode


@click.command()
@click.argument("script", type=click.Path(path_type=Path))
@click.argument("args", nargs=-1, metavar="[-- ARGS]")
@mode_option
@fail_on_option("material")
@report_options
@r_script_option
def verify(
    script: Path,
    args: tuple[str, ...],
    mode: Mode,
    fail_on: FailOn,
    verbose: bool,
    row_level: bool,
    **files: Path | None,
) -> None:
    """Run an unchanged script or notebook, and check its statistical calls against R.

    \b
    Exit status:
      0  every call that was checked passes
      1  some call does not
      2  bad usage, or nothing was checked
      3  the script failed, or a check failed to run
    """
    from ..watching.script import verify as run

    if any(path and path.resolve() == script.resolve() for path in files.values()):
        raise InputError(f"a report would overwrite {script}. Give it another name.")
    # Being told to stop must not leave the script running either.
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with _progress_bar() as progress:
            found = run(script, args, fail_on=fail_on, mode=mode, progress=progress)
    finally:
        signal.signal(signal.SIGTERM, before)

    from ..report.watched import render_watched

    reports, coverage = found.reports, found.coverage
    click.echo(f"\n{render_watched(reports, coverage, full=verbose, paint=paint)}")
    words = [str(script), *["--mode", mode] * (mode == "replay"), *["--", *args] * bool(args)]
    command = shlex.join(["rparity", "verify", *words])
    write_reports(reports, files, row_level=row_level, command=command, coverage=coverage)
    if coverage.incomplete or any(report.verdict == "error" for report in reports):
        sys.exit(Status.SIDE_FAILED)
    if not reports:
        raise InputError(f"nothing was checked: {script} made no call that R could be asked.")
    sys.exit(Status.AS_EXPECTED if found else Status.UNEXPECTED_VERDICT)


@contextmanager
def _progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    """It appears when it is first told of progress, since until then the script has the screen."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress

    columns = ("Checking against R", BarColumn(), MofNCompleteColumn())
    bar = Progress(*columns, console=Console(stderr=True), transient=True)
    task = bar.add_task("")
    with ExitStack() as stack:

        def show(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total)
            if not bar.live.is_started:
                stack.enter_context(bar)

        yield show
