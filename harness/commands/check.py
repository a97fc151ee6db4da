"""``rparity check``."""

from __future__ import annotations

import shlex
import sys
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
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
@click.argument("targets", nargs=-1, metavar="[FILE | FOLDER | builtin:NAME]...")
@mode_option
@click.option("--jobs", "-j", type=click.IntRange(1), help="Run this many cases at once.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address.")
@fail_on_option(None)
@report_options
@r_script_option
def check(
    targets: tuple[str, ...],
    mode: Mode,
    jobs: int | None,
    scheduler: str | None,
    fail_on: FailOn | None,
    verbose: bool,
    row_level: bool,
    **files: Path | None,
) -> None:
    """Check case files against R. With no target, check those below this folder.

    \b
    A case file, such as model.toml:
      method = "poisson"
      data = "children.csv"
      [options]
      formula = "dmft ~ age"

    \b
    Exit status:
      0  every case has its expected verdict (agree, unless it states another)
      1  some case does not
      2  bad input or usage, or no cases
      3  a side failed to run
    """
    from ... import reference

    if mode != "replay" and not scheduler and jobs in (None, 1):
        reference.prewarm()

    from ..batch import run_cases
    from ..casefiles.load import find_cases
    from ..report.names import distinct_names
    from ..report.terminal import printable, render_case, render_summary, unlisted

    left_out: list[str] = []
    cases = find_cases(targets or ["."], left_out.append)
    cases = [replace(case, fail_on=fail_on) for case in cases] if fail_on else cases
    outcomes = []
    show = partial(render_case, full=verbose, alone=len(cases) == 1, paint=paint, earlier={})
    with ExitStack() as stack:
        if scheduler:
            _connect(stack, scheduler)
        runs = run_cases(cases, mode, jobs or (None if scheduler else 1))
        for outcome, name in zip(runs, distinct_names(cases), strict=True):
            outcomes.append(outcome)
            if outcome.bad_input:
                click.echo(f"Error: {printable(outcome.report.error)}", err=True)
            else:
                click.echo(show(outcome.report, name=name))
    reports = [outcome.report for outcome in outcomes]
    if len(reports) > 1:
        click.echo("\n".join(["", *unlisted(reports, verbose), render_summary(reports)]))
    for sentence in left_out:
        click.echo(sentence)
    command = shlex.join(["rparity", "check", *targets, *["--mode", mode] * (mode == "replay")])
    write_reports(reports, files, row_level=row_level, command=command)
    if any(outcome.bad_input for outcome in outcomes):
        sys.exit(Status.BAD_INPUT)
    if any(report.verdict == "error" for report in reports):
        sys.exit(Status.SIDE_FAILED)
    sys.exit(Status.AS_EXPECTED if all(reports) else Status.UNEXPECTED_VERDICT)


def _connect(stack: ExitStack, address: str) -> None:
    try:
        from distributed import Client

        stack.enter_context(Client(address))
    except ImportError:
        raise InputError("--scheduler needs Dask. Install rparity with its [dask] extra.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
