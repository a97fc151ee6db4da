"""What a check found."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from ..catalogue.declaration import BROADER_CODES
from ..outcome import Outcome

if TYPE_CHECKING:
    from pathlib import Path

    from ...methods.core.arrays import Flags, Floats
    from ...methods.core.result import Result
    from ..case import Case
    from ..catalogue.declaration import CauseCode, Quantity
    from ..compare.tolerance import Tolerance
    from ..data import DataSummary
    from ..published import PublishedFigure

Verdict = Literal["agree", "differ", "inconclusive", "error"]


@dataclass(frozen=True)
class Cause:
    """A demonstrated reason for a difference, and the change to make in Python, if any."""

    code: CauseCode
    text: str
    fix: str = ""
    about_r: bool = False
    """It tells how R's default call differs from converged R, and has no part in the verdict."""

    def meets(self, expected: str) -> bool:
        """Say whether it is the cause that a case's ``[expect]`` table names."""
        return expected in (self.code, *BROADER_CODES.get(self.code, ()))


@dataclass(frozen=True)
class Cell:
    """The cell of a quantity that is furthest from passing."""

    label: str
    python: float | str
    r: float | str
    digits: float
    needs: float | None
    """The digits that its tolerance asks for; None where it must be equal."""


@dataclass(frozen=True, eq=False)
class QuantityReport:
    """One quantity on both sides."""

    quantity: Quantity
    verdict: Verdict
    python: Any
    r: Any
    tolerance: Tolerance
    overridden: bool = False
    """The case set the tolerance."""
    digits: float | None = None
    """The worst determined cell's log relative error, from 0 to 15."""
    worst: Cell | None = None
    problem: str = ""
    """What the cells alone do not show, such as labels that only one side has."""
    conclusions: tuple[str, ...] = ()
    compared: int = 0
    """The number of cells, other than those that are NA on both sides."""
    failing: Flags | None = None
    severity: Floats | None = None
    """For each cell that both sides have: its error over its tolerance, or -1 if undetermined."""
    r_default: Any = None
    """As R's plain call gives it, where that can differ from ``r``."""
    default_digits: float | None = None
    default_agrees: bool = True

    @property
    def name(self) -> str:
        """The quantity's name."""
        return self.quantity.name


@dataclass(frozen=True)
class RProvenance:
    """Where R's answer came from."""

    call: str = ""
    version: str = ""
    packages: Mapping[str, str] = field(default_factory=dict)
    live: bool = True
    """False if it was replayed from a recording."""


@dataclass(frozen=True, eq=False, repr=False)
class Report(Outcome):
    """The verdict on one case, with its evidence."""

    case: Case
    verdict: Verdict
    quantities: Mapping[str, QuantityReport] = field(default_factory=dict)
    causes: tuple[Cause, ...] = ()
    error: str = ""
    """Why the verdict is ``error``."""
    alignments: tuple[str, ...] = ()
    unchecked: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    rows_dropped: tuple[int, ...] = ()
    """The rows that R left out, numbered from 1, or as their file numbers them."""
    drift: tuple[str, ...] = ()
    """Where live R no longer gives what was recorded."""
    published: tuple[PublishedFigure, ...] = ()
    python_name: str = ""
    python_call: str = ""
    library: str = ""
    """The distribution whose result an adapter read."""
    r: RProvenance = RProvenance()
    data: DataSummary | None = None
    result: Result | None = None
    """The whole result, where rparity's own method was the Python side."""
    seconds: float = 0.0

    @property
    def name(self) -> str:
        """The case's name."""
        return self.case.name

    @property
    def method(self) -> str | None:
        """The method's name; None for a user's own pair of functions."""
        return self.case.method

    @property
    def ok(self) -> bool:
        """The case has its expected verdict, ``agree`` by default, and no other fault."""
        expect = self.case.expect
        named = expect.cause is None or any(cause.meets(expect.cause) for cause in self.causes)
        return self.verdict == expect.verdict and named and not expect.surprises(self)

    @property
    def digits(self) -> float | None:
        """The fewest digits of agreement in any quantity."""
        known = [each.digits for each in self.quantities.values() if each.digits is not None]
        return min(known, default=None)

    @property
    def conclusions(self) -> tuple[str, ...]:
        """The differences that change what a reader would conclude."""
        return tuple(text for each in self.quantities.values() for text in each.conclusions)

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each cell of each quantity, with both sides' values."""
        from .frame import cell_frame

        return cell_frame(self)

    def to_dict(self) -> dict[str, Any]:
        """Return the case as it stands in the JSON report."""
        from .json import case_entry

        return case_entry(self)

    def save(self, path: str | Path, *, row_level: bool = False) -> None:
        """Write the report in the format that the suffix names: .html, .md, .json or .xml."""
        from .formats import write_report

        write_report([self], path, row_level=row_level)

    @property
    def methods_sentence(self) -> str:
        """A sentence on this check for a paper's methods section."""
        from .sentence import methods_sentence

        return methods_sentence([self])

    def _repr_html_(self) -> str:
        from .html import render_fragment

        return render_fragment(self)

    def __repr__(self) -> str:
        from .terminal import render_case

        return render_case(self)
