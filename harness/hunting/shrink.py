"""Make a disagreement small without turning it into another one.

Hypothesis shrinks the choices behind a problem, but each choice here is a seed for many cells, and
well-posed problems start at dozens of rows. So the data and options are cut down directly.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ...methods.core.errors import InputError
from ..base.failure import SideFailure
from ..catalogue import find_method
from ..model.case import Case
from ..report.report import Report
from ..run import run_case
from ..sides.python import run_python

_SECONDS = 180
"""Most shrinking ends within seconds. This is for methods that take seconds to check once."""
_CLEAR = 30.0
"""An error of this many tolerances is plainly a disagreement, and need not stay any larger."""


def shrink(found: Report) -> Report:
    """Return the report, with its causes, on the smallest case that still differs."""
    shrinker = _Shrinker(found, found.case, time.monotonic() + _SECONDS)
    while shrinker.fewer_options() | shrinker.fewer_rows() | shrinker.fewer_columns():
        pass
    shrinker.fewer_decimals()
    return run_case(shrinker.case)


@dataclass
class _Shrinker:
    found: Report
    case: Case
    deadline: float

    def fewer_options(self) -> bool:
        changed = False
        while any(self._accept(options=each) for each in _simpler_options(self.case.options)):
            changed = True
        return changed

    def fewer_rows(self) -> bool:
        before = len(self.case.data)
        size = before // 2
        while size:
            start = 0
            while start < len(data := self.case.data):
                rest = data.drop(index=data.index[start : start + size]).reset_index(drop=True)
                start += 0 if len(rest) and self._accept(data=rest) else size
            size = min(size // 2, len(self.case.data) // 2)
        return len(self.case.data) < before

    def fewer_columns(self) -> bool:
        names = list(self.case.data)
        return bool(sum(self._accept(data=self.case.data.drop(columns=name)) for name in names))

    def fewer_decimals(self) -> None:
        for places in range(3):
            rounded = self.case.data.round(places)
            if rounded.equals(self.case.data) or self._accept(data=rounded):
                return

    def _accept(self, **changes: Any) -> bool:
        if time.monotonic() > self.deadline:
            return False
        try:
            case = replace(self.case, **changes)
            # R will often compute something from input that makes no sense, such as a single group.
            if (method := find_method(case.method)).has_native:
                run_python(replace(case, python="native"), method, case.data)
            report = run_case(case, find_causes=False)
        except (InputError, SideFailure):
            return False
        if not _same_disagreement(self.found, report):
            return False
        self.case = report.case
        return True


def _same_disagreement(found: Report, report: Report) -> bool:
    """The same quantities must still differ, as plainly, on data that determine as much."""
    if report.verdict != "differ" or (_at_boundary(report) and not _at_boundary(found)):
        return False
    before, after = _severities(found), _severities(report)
    plain = {name for name, excess in before.items() if excess >= _CLEAR} or before.keys()
    return all(after.get(name, 0) >= min(before[name] / 2, _CLEAR) for name in plain)


def _at_boundary(report: Report) -> bool:
    return any(cause.code == "boundary" for cause in report.causes)


def _severities(report: Report) -> dict[str, float]:
    return {
        name: np.inf if each.problem or each.excess is None else float(each.excess.max())
        for name, each in report.quantities.items()
        if each.verdict == "differ"
    }


def _simpler_options(options: Any) -> Iterator[dict[str, Any]]:
    for name, value in options.items():
        yield {key: each for key, each in options.items() if key != name}
        if name == "formula":
            yield from ({**options, name: each} for each in _shorter_formulas(value))
        elif isinstance(value, list | tuple | pd.Index) and len(value) > 1:
            for at in range(len(value)):
                yield {**options, name: [*value[:at], *value[at + 1 :]]}


def _shorter_formulas(formula: str) -> Iterator[str]:
    """Drop each term in turn. A cut inside brackets gives a formula that is refused, no more."""
    left, _, right = formula.partition("~")
    parts = [part.split("+") for part in right.split("|")]
    for i, terms in enumerate(parts):
        for j in range(len(terms) if len(terms) > 1 else 0):
            shorter = [*parts[:i], [*terms[:j], *terms[j + 1 :]], *parts[i + 1 :]]
            yield f"{left}~ " + " | ".join("+".join(part).strip() for part in shorter)
