"""What a check found."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

from ...documentation import Documented
from ..base.outcome import Outcome
from ..catalogue.declaration import BROADER_CODES
from .case import Case, Expectation, FailOn, Severity

if TYPE_CHECKING:
    from ...methods.core.arrays import Flags, Floats
    from ...methods.core.result import Result
    from ..catalogue.declaration import CauseCode, Quantity
    from ..reading.data import DataSummary
    from .tolerance import Tolerance

RSource = Literal["package", "converged", "formula"]
"""The package's output; its output at a converged optimum; or a formula of ours, written in R."""
Verdict = Literal["agree", "differ", "inconclusive", "error"]
# A library's conventions come several at a time, and a case need name only one. These do not.
_NEVER_INCIDENTAL = ("unexplained", "rows-used", "specification", "python-failed")


@dataclass(frozen=True)
class Cause(Documented):
    """A demonstrated reason for a difference.

    Attributes:
        code: Its kind, such as ``"ties"``, which a case can expect.
        text: What was shown.
        fix: The change to make in Python, if any.
        about_r: It tells how R's default call differs from converged R, and has no part in the
            verdict.
        rounding: It is only a loss of digits.
    """

    _internal = "meets"

    code: CauseCode
    text: str
    fix: str = ""
    about_r: bool = False
    rounding: bool = False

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
    excess: Floats | None = None
    """For each cell that both sides have: its error over its tolerance, or -1 if undetermined."""
    r_default: Any = None
    """As R's plain call gives it, where that can differ from ``r``."""
    default_digits: float | None = None
    default_agrees: bool = True
    r_source: RSource = "formula"
    rows: int | None = None
    """For a column of two matched tables, the paired rows. A long one keeps its worst cells."""
    rows_differing: int = 0
    examples: tuple[str, ...] = ()
    """The keys of some rows that differ."""

    @property
    def name(self) -> str:
        """The quantity's name."""
        return self.quantity.name


@dataclass(frozen=True)
class PublishedFigure:
    """A printed figure beside what each side gives."""

    label: str
    printed: str
    values: Mapping[str, tuple[float, ...]]
    """By side (``python``, ``r``, ``r_default``): the estimate, then any error or interval."""
    matches: tuple[str, ...]
    """The sides that round to it."""

    @property
    def status(self) -> str:
        """``matches``, ``only default R`` or ``differs``."""
        if not self.matches:
            return "differs"
        return "only default R" if self.matches == ("r_default",) else "matches"


@dataclass(frozen=True)
class RProvenance:
    """Where R's answer came from."""

    call: str = ""
    version: str = ""
    packages: Mapping[str, str] = field(default_factory=dict)
    live: bool = True
    """False if it was replayed from a recording."""
    printing: tuple[str, ...] = ()
    """The statements that print the results of ``call``."""
    asked: str = ""
    """Where R was given a library's defaults: that code. ``call`` is then the plain one."""
    asked_printing: tuple[str, ...] = ()


@dataclass(frozen=True)
class RFunction:
    """A user's own R function."""

    code: str
    folder: Path
    """Where it runs."""
    name: str | None = None
    """Its name in ``file``. Inline code has neither: its last value is the function."""
    file: str | None = None
    reads: tuple[Path, ...] = ()
    """The other files that it opened."""


@dataclass(frozen=True, eq=False, repr=False)
class Findings(Outcome):
    """The verdict on one case, with its evidence.

    Attributes:
        verdict: ``"agree"``, ``"differ"``, ``"inconclusive"`` or ``"error"``.
        severity: How much a ``differ`` matters: ``"negligible"``, ``"material"``, or
            ``"conclusion"`` if a sign, a side of 0.05 or the best model changes. Otherwise None.
        causes: The demonstrated reasons, each with its ``code``, ``text`` and ``fix``.
        error: Why the verdict is ``error``.
        quantities: By name, each with its ``verdict``, its ``digits`` of agreement, the values
            ``python`` and ``r``, that of R's plain call as ``r_default``, and ``r_source``.
        unchecked: The quantities that were not compared.
        published: The printed figures, each with its ``label`` and ``status``.
        alignments: What was converted, renamed or reordered before comparing.
        notes: Plain facts about the run.
        warnings: What either side warned of.
        rows_dropped: The rows that R left out, numbered from 1, or as their file numbers them.
        drift: Where live R no longer gives what was recorded.
        case: What was asked, as a ``Case``.
        data: What both sides were given, as its ``frame``.
        python_call, library: What Python ran, and the library whose result was read.
        r: R's ``call``, its ``version``, and the versions of its ``packages``.
        result: The whole result, where rparity's own method was the Python side.
        seconds: How long the check took.
    """

    _internal = (
        "follows_library judged_as line named_by_source python_name r_function sources_known"
    )

    case: Case
    verdict: Verdict
    quantities: Mapping[str, QuantityReport] = field(default_factory=dict)
    causes: tuple[Cause, ...] = ()
    error: str = ""
    alignments: tuple[str, ...] = ()
    unchecked: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    rows_dropped: tuple[int, ...] = ()
    drift: tuple[str, ...] = ()
    published: tuple[PublishedFigure, ...] = ()
    python_name: str = ""
    python_call: str = ""
    line: str = ""
    """Where Python's result was fitted beforehand, the user's statement that handed it over."""
    library: str = ""
    r: RProvenance = RProvenance()
    r_function: RFunction | None = None
    """Where R's side is the user's own, and has answered."""
    sources_known: bool = True
    """False for a recording that is older than ``r_source``, which then credits no package."""
    judged_as: str | None = None
    """The method that R's object named, where the case names none."""
    data: DataSummary | None = None
    result: Result | None = None
    seconds: float = 0.0
    severity: Severity | None = None

    @property
    def name(self) -> str:
        """The case's name."""
        return self.case.name

    @property
    def method(self) -> str | None:
        """The method's name; None for a user's own pair of functions that give plain values."""
        return self.case.method or self.judged_as

    @property
    def ok(self) -> bool:
        """The case has its expected verdict, ``agree`` by default, and no other fault.

        A difference that is less severe than ``fail_on`` passes too.
        """
        expect = self.case.expect
        named = expect.cause is None or any(cause.meets(expect.cause) for cause in self.causes)
        if self.severity and expect == Expectation():
            return get_args(Severity).index(self.severity) < get_args(FailOn).index(
                self.case.fail_on
            )
        return self.verdict == expect.verdict and named and not self.surprises

    @property
    def surprises(self) -> list[str]:
        """What is wrong beyond the difference that is expected."""
        expect = self.case.expect
        values = [name for name, each in self.quantities.items() if each.verdict == "differ"]
        figures = [each.label for each in self.published if each.status == "differs"]
        if expect.differs:
            found = [*values, *figures]
            named = [f"{each} differs" for each in found if each not in expect.differs]
            named += [f"{each} does not differ" for each in expect.differs if each not in found]
        else:
            # No cause explains a figure that neither side gives.
            named = [f"{each} differs" for each in figures] if values or expect.cause else []
        if expect.cause is None and expect.also is None:
            return named
        known = [each for each in (expect.cause, *(expect.also or ())) if each]
        return named + [
            f"the cause {cause.code} is found"
            for cause in self.causes
            if not (cause.about_r or any(map(cause.meets, known)))
            and (expect.also is not None or cause.code in _NEVER_INCIDENTAL)
        ]

    @property
    def follows_library(self) -> bool:
        """R was given defaults or definitions of Python's library that its plain call lacks."""
        question = self.case.question
        return bool(question and (question.assumed or question.definitions))

    def named_by_source(self, source: RSource) -> list[str]:
        """Name the quantities whose value in R has this source."""
        judged = self.quantities if self.sources_known else {}
        return [name for name, each in judged.items() if each.r_source == source]

    @property
    def digits(self) -> float | None:
        """The fewest digits of agreement in any quantity."""
        known = [each.digits for each in self.quantities.values() if each.digits is not None]
        return min(known, default=None)

    @property
    def conclusions(self) -> tuple[str, ...]:
        """The differences that change what a reader would conclude."""
        return tuple(text for each in self.quantities.values() for text in each.conclusions)
