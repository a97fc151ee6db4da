"""Run many cases, on one worker or several."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import chdir, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from .. import reference
from ..documentation import documented
from ..methods.core.errors import InputError
from .model.case import Case, Mode
from .reading.data import load_source
from .report.report import Report
from .run import run_case
from .sides.python import side_name

_DIED = (
    "the process that ran this case died: it crashed or was killed, as when memory runs out. "
    "Try the case alone, or fewer --jobs."
)
_WORKING_FOLDER = threading.Lock()
"""A worker's threads share one."""


@dataclass(frozen=True)
class CaseRun:
    """How one case's run ended. Bad input in one case does not stop the others.

    Attributes:
        report: What ``check`` returns.
        bad_input: The verdict is ``error`` because the data or the options were refused.
    """

    report: Report
    bad_input: bool = False


@documented(run_case)
def run_cases(
    cases: Sequence[Case], mode: Mode = "live", jobs: int | None = 1
) -> Iterator[CaseRun]:
    """Yield each case's run, in order.

    Args:
        cases: A list of ``Case``, as from ``find_cases``.
        jobs: How many to run at once, or None for one on each core. Other than 1, they run in
            worker processes, or on the open Dask client's cluster.

    Example:
        >>> from rparity.harness import Case, run_cases
        >>> cases = [Case(x, "shapiro", "builtin:periodontitis", {"x": x}) for x in ("dha", "dah")]
        >>> [(run.report.verdict, run.bad_input) for run in run_cases(cases)]
        [('agree', False), ('error', True)]
    """
    if jobs == 1:
        return (_run(case, mode) for case in cases)
    from ..methods.core.parallel import map_in_processes

    runs = map_in_processes(_run_from, [(Path.cwd(), case, mode) for case in cases], jobs=jobs)
    return (run or CaseRun(_failed(case, _DIED)) for run, case in zip(runs, cases, strict=True))


def _run_from(start: Path, case: Case, mode: Mode) -> CaseRun:
    """A cluster's worker has a working folder of its own, and the case's paths start at ours."""
    if threading.current_thread() is threading.main_thread() and start == Path.cwd():
        return _run(case, mode)
    if case.comparison or callable(case.python) or ":" in side_name(case.python):
        if not start.is_dir():
            return CaseRun(_failed(case, f"the cluster's worker has no folder {start}."))
        with _WORKING_FOLDER, chdir(start):  # The user's code may open any path.
            return _run(case, mode)
    recording = case.recording and start / case.recording
    run = _run(replace(case, folder=start / case.folder, recording=recording), mode)
    as_given = replace(run.report.case, folder=case.folder, recording=case.recording)
    return replace(run, report=replace(run.report, case=as_given))


def _run(case: Case, mode: Mode) -> CaseRun:
    try:
        return CaseRun(run_case(case, mode))
    except InputError as error:
        report = _failed(case, f"{case.origin or case.name}: {error}")
    # Without the data, a shared report could not tell what to withhold from the message.
    if not str(case.data).startswith("r:"):
        with suppress(InputError):
            data = load_source(case.data, case.folder, case.read, reference.load_dataset)
            report = replace(report, data=data)
    return CaseRun(report, True)


def _failed(case: Case, error: str) -> Report:
    return Report(case, "error", error=error, python_name=side_name(case.python))
