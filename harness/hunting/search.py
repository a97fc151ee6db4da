"""Generate problems, steering toward the largest disagreement."""

import secrets
import time
from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import hypothesis
import numpy as np
import pandas as pd
from hypothesis import strategies as st

from ... import reference
from ...adapters import all_adapters
from ...documentation import documented
from ...methods.core.errors import InputError
from ..base.failure import SideFailure
from ..catalogue import find_method
from ..model.case import Case
from ..report.report import Report
from ..run import run_case
from ..sides.python import accepted_options
from ..strategies import AWKWARD, Awkward, Problem, problems
from .outcome import Hunt
from .reproduction import write_reproduction
from .shrink import shrink

_EXAMPLES_AFTER_A_FINDING = 20
"""The first disagreement is seldom the plainest, so the search goes on a little."""
_SECONDS_AFTER_A_FINDING = 90
"""Only slow methods meet this limit, so that for the others a seed settles what is found."""


class _Enough(BaseException):
    """Ends the search. Hypothesis would take an ``Exception`` for a failure to replay."""


@documented()
def hunt(
    method: str,
    python: Any = "default",
    *,
    examples: int = 200,
    seed: int | None = None,
    out: str | Path | None = None,
    awkward: Collection[Awkward] = AWKWARD,
    options: Mapping[str, Any] | None = None,
    strategy: st.SearchStrategy[Problem] | None = None,
) -> Hunt:
    """Look for data on which a Python side differs from R, and make that data small.

    Args:
        method: A method's name.
        python: ``"native"``, a library's name, ``"file.py:function"`` or a function, which is
            passed only the options that its signature names. By default as in ``check``.
        examples: The most problems to try.
        seed: By default a fresh one, which the result states.
        out: A folder for the smallest data, a case file, and plain Python and R scripts. By default
            nothing is written.
        awkward: The kinds of awkward data to mix in with well-posed problems. By default, all.
        options: Options to hold fixed; ``None`` as a value leaves an option out.
        strategy: Your own hypothesis strategy of ``Problem``, in place of the method's.

    Example:
        >>> from rparity.harness import hunt
        >>> hunt("shapiro", examples=5, seed=1).finding is None
        True
    """
    declared = find_method(method)
    if isinstance(python, str) and python == "default":
        python = declared.library or "native"
    if examples < 1:
        raise InputError(f"examples is {examples}, but must be at least 1.")
    seed = secrets.randbelow(10**6) if seed is None else seed
    try:
        # Without this, a missing R or a broken file would look like so many discarded examples.
        accepted = accepted_options(python, declared)
        reference.evaluate("function(data) TRUE")
    except (SideFailure, reference.RFailure) as failure:
        return Hunt(method, seed, Counter(), Counter([str(failure)]))
    if strategy is None:
        strategy = st.one_of(problems(method), *(problems(method, [kind]) for kind in awkward))
    search = _Search(method, python, accepted, options or {})

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=examples,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.target],
        deadline=None,
        database=None,
        derandomize=False,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(strategy)
    def explore(problem: Problem) -> None:
        hypothesis.target(search.attempt(problem))

    with suppress(_Enough):
        explore()
    outcome = Hunt(method, seed, search.verdicts, search.reasons)
    if search.worst is None:
        return outcome
    smallest = shrink(search.worst)
    files = write_reproduction(smallest, Path(out)) if out else ()
    return replace(
        outcome, finding=smallest, rows_at_first=len(search.worst.case.data), files=files
    )


@dataclass
class _Search:
    method: str
    python: Any
    accepted: Collection[str] | None
    fixed: Mapping[str, Any]
    verdicts: Counter[str] = field(default_factory=Counter)
    reasons: Counter[str] = field(default_factory=Counter)
    worst: Report | None = None
    found_at: tuple[int, float] | None = None

    def attempt(self, problem: Problem) -> float:
        """Check one problem, and return how far apart the two sides are."""
        if self.found_at and (
            self.verdicts.total() - self.found_at[0] >= _EXAMPLES_AFTER_A_FINDING
            or time.monotonic() - self.found_at[1] > _SECONDS_AFTER_A_FINDING
        ):
            raise _Enough
        usable = {
            k: v for k, v in problem.options.items() if self.accepted is None or k in self.accepted
        }
        options = {
            name: value for name, value in (usable | dict(self.fixed)).items() if value is not None
        }
        options = _without_defaults(self.method, self.python, options, self.fixed)
        case = Case("hunt", self.method, _as_a_file_holds_it(problem.data), options, self.python)
        try:
            report = run_case(case, find_causes=False)
        except InputError as error:
            self.verdicts["discarded"] += 1
            self.reasons[str(error)] += 1
            return 0.0
        self.verdicts[report.verdict] += 1
        if report.error:
            self.reasons[report.error] += 1
        if report.verdict == "differ":
            self.found_at = self.found_at or (self.verdicts.total(), time.monotonic())
            self.worst = report if self.worst is None else max(self.worst, report, key=_rank)
        return _distance(report)


def _without_defaults(
    method: str, python: Any, options: Mapping[str, Any], fixed: Collection[str]
) -> dict[str, Any]:
    """R needs no telling of its defaults, and a library that is not told shows its own."""
    if not any(isinstance(python, str) and python == each.name for each in all_adapters()):
        return dict(options)
    defaults = find_method(method).defaults
    return {k: v for k, v in options.items() if k in fixed or repr(v) != repr(defaults.get(k))}


def _rank(report: Report) -> tuple[bool, float]:
    """A disagreement on data that determine everything is the most convincing."""
    return all(cause.code != "boundary" for cause in report.causes), _distance(report)


def _distance(report: Report) -> float:
    """Sum the digits that each quantity loses. Those that differ count far more."""
    lost = [
        (15 - (each.digits or 0)) * (10 if each.verdict == "differ" else 1)
        for each in report.quantities.values()
        if each.digits is not None or each.verdict == "differ"
    ]
    return float(np.sum(lost))


def _as_a_file_holds_it(data: pd.DataFrame) -> pd.DataFrame:
    """A finding is written as CSV, which keeps no index and no order of levels."""
    plain = data.reset_index(drop=True)
    for name in plain.select_dtypes("category"):
        plain[name] = np.asarray(plain[name])
    return plain
