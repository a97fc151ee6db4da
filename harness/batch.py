"""Run many cases, on one worker or several."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..methods.core.errors import InputError
from .case import Case, Mode
from .report.model import Report
from .run import run_case
from .sides.python import side_name


@dataclass(frozen=True)
class CaseRun:
    """A case's report. Bad input in one case does not stop the others."""

    report: Report
    bad_input: bool = False


def run_cases(
    cases: Sequence[Case], mode: Mode = "live", jobs: int | None = 1
) -> Iterator[CaseRun]:
    """Yield each case's run, in order.

    With ``jobs`` other than 1 they run in worker processes, or on the open Dask client's cluster.
    """
    if jobs == 1 or len(cases) == 1:
        return (_run(case, mode) for case in cases)
    from ..methods.core.parallel import map_tasks

    return map_tasks(_run, [(case, mode) for case in cases], jobs=jobs, processes=True)


def _run(case: Case, mode: Mode) -> CaseRun:
    try:
        return CaseRun(run_case(case, mode))
    except InputError as error:
        text = f"{case.origin or case.name}: {error}"
        return CaseRun(Report(case, "error", error=text, python_name=side_name(case.python)), True)
