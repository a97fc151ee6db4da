"""The terms in which a method is declared to the harness."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Literal, get_args, get_type_hints

import pandas as pd

from ...methods.core.errors import InputError
from ...methods.core.options import check_options, option_defaults, option_types
from ...methods.core.summaries import Restated
from .problem import Awkward, Draw, Problem

Values = Mapping[str, Any]
"""One side's quantities by name. Each is a float, a text, a Series or a DataFrame.

Labels are text, as R spells them. An axis that has no labels is numbered from "1".
"""


class CaseValues(dict[str, Any]):
    """R's values as scales and alignments get them, with the case's data and given options."""

    def __init__(self, values: Values, data: pd.DataFrame, options: Mapping[str, Any]) -> None:
        super().__init__(values)
        self.data, self.options = data, options


Scale = Callable[[Any, Values], Any]
"""From R's value of a quantity and all of R's values, the size against which an error counts.

It returns a number, or an array of the value's shape. An error is relative to the larger of this
and R's value. It must not grow with one large cell, or with a column in another unit.
"""

CauseCode = Literal[
    "parameterisation",
    "reference-level",
    "coding",
    "rows-used",
    "penalty",
    "ties",
    "divisor",
    "information",
    "default-option",
    "specification",
    "python-stopped-early",
    "python-failed",
    "r-stopped-early",
    "r-standard-errors",
    "other-optimum",
    "boundary",
    "missing-values",
    "cut-point",
    "factor",
    "shift",
    "rounding",
    "case-or-padding",
    "missing-group",
    "join",
    "unexplained",
]
BROADER_CODES: Mapping[str, tuple[CauseCode, ...]] = {
    "specification": ("default-option", "unexplained"),
    "python-failed": ("python-stopped-early", "unexplained"),
}
"""The other codes that a cause satisfies in ``[expect]``, since stored case files have them."""


class Kind(Enum):
    """How a quantity is computed, which sets its default tolerance."""

    EXACT = "exact"
    """Counts, labels and partitions."""
    CLOSED_FORM = "closed form"
    """A formula or a deterministic algorithm."""
    APPROXIMATED = "approximated"
    """A formula in which right programs use approximations of differing accuracy."""
    OPTIMISED = "optimised"
    """An optimised estimate, its standard error, or a value derived from them."""
    LIKELIHOOD = "likelihood"
    """The objective at its optimum: log-likelihood, AIC, BIC, chi-square."""
    MONTE_CARLO = "Monte Carlo"
    """A table of posterior summaries."""
    USER = "user"
    """Whatever a user's own pair of functions returns."""


@dataclass(frozen=True)
class Rule:
    """How the cells of a quantity, or of one part of it, are compared."""

    kind: Kind
    scale: Scale | None = None
    floor: float = 0.0
    """An absolute error that always passes: 1e-15 where R computes ``1 - cdf``."""
    conclusion: Literal["sign", "p", "ratio", "best"] | None = None
    """What a reader concludes from a cell: its side of 0, of 0.05 or of 1, or which model won."""


@dataclass(frozen=True)
class Quantity:
    """One named value that both sides give. Text cells must be equal, whatever the rule."""

    name: str
    rule: Rule
    parts: Mapping[str, Rule] = field(default_factory=dict)
    """Other rules for some columns of a table, or for some labels of a vector."""
    row_level: bool = False
    """It tells of single rows of the data, so shared reports leave its cells out.

    Where it has a cell for each row used, Python labels it by the data's index and R leaves it
    unnamed; the harness labels both by row number.
    """
    bookkeeping: bool = False
    """It is no estimate or statistic, as ``n`` is not. Agreement on it alone proves nothing."""
    separable: bool = False
    """Its labels, or a table's columns, are separate measures, as fit indices are. Other code may
    give only some of them; the rest are listed as unchecked."""
    intervals: tuple[str, ...] = ()
    """The quantities that hold its intervals, lower end first, for a printed "0.8 (0.7, 0.9)"."""

    def is_bookkeeping(self, label: object) -> bool:
        """Say whether one part only counts or names things, as a table's degrees of freedom do."""
        rule = self.parts.get(str(label))
        counts = rule is not None and rule.kind is Kind.EXACT and rule.conclusion is None
        return self.bookkeeping or counts or label in ("n", "time")


@dataclass(frozen=True)
class Context:
    """What a convention may look at."""

    data: pd.DataFrame
    options: Mapping[str, Any]
    """As given, with the method's defaults filled in."""
    python: Values
    r: Values


@dataclass(frozen=True)
class Convention:
    """A known way in which other code differs from R, stated as a change to R's side.

    The harness names it as a cause only if the changed R gives Python's values in every quantity
    that it moves; in all of them, if it changes the data or the model. Each function may return
    None to say that the convention does not apply.
    """

    cause: CauseCode
    text: str
    """Completes "R gives Python's values ...", as in 'with ties = "breslow"'."""
    fix: str
    """The change to make in Python."""
    options: Mapping[str, Any] | Callable[[Context], Mapping[str, Any] | None] | None = None
    """Run R again with these options changed."""
    data: Callable[[Context], pd.DataFrame | None] | None = None
    """Run R again on this data."""
    transform: Callable[[Context], Values | None] | None = None
    """Replace some of R's values by these."""
    name: str = ""
    """By this a library's adapter says that the convention is one of its documented definitions.
    Such a convention changes options or transforms, and does not look at Python's values."""
    rounding: bool = False
    """It is only a loss of digits, so a small difference that it explains is negligible."""
    last_resort: bool = False
    """It is tuned to Python's values, so could mimic another cause. It is tried after the rest,
    and must account for every quantity."""


@dataclass(frozen=True)
class Variation:
    """A changed case, and what an implementation must give on it."""

    data: pd.DataFrame
    """Its index gives each row's position in the original data."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """The options that change; None leaves one out."""
    expected: Callable[[Values], Values] = dict
    """From the values before the change, some of those after it."""
    observed: Callable[[Values, Values], Values] = lambda after, before: after
    baseline: Variation | None = None
    """What counts as before the change, if not the case itself."""


@dataclass(frozen=True)
class Property:
    """Something that holds of every right implementation. See ``properties.py``."""

    name: str
    vary: Callable[[Context], Variation | None]
    """Returns None where the property does not apply. The context has no values from R."""


Alignment = Callable[[Values, Values], tuple[Values, list[str]]]
"""From Python's values and R's: Python's, rearranged only where the mathematics leaves a choice,
and a sentence for each rearrangement. Python may have given only some of the quantities."""


@dataclass(frozen=True)
class Method:
    """All that the harness knows of a method."""

    name: str
    family: str
    summary: str
    r_reference: str
    """The R function that is called, such as ``pscl::hurdle``."""
    quantities: tuple[Quantity, ...]
    r_is_package: bool = True
    """False where a script that gives its call as text writes out the published formula."""
    align: Alignment | None = None
    conventions: tuple[Convention, ...] = ()
    properties: tuple[Property, ...] = ()
    restarts: bool = False
    """The R script takes ``start``, Python's values, and climbs from there."""
    reruns: int = 150
    """The most times that R is run to find a cause. Fewer, where a run is slow."""
    choices: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    """The values to try blindly for an option that has synonyms, or that a convention tries."""
    stands_in: float = math.inf
    """From this many rows, the native implementation is far faster than R even if it must compile.
    So it tries each convention first, and R only those that close a gap."""
    r_inputs: Callable[[Values], Mapping[str, Any]] | None = None
    """From Python's values, more options for R, where it can afford to redo only a part."""
    refuse: Callable[[pd.DataFrame, Mapping[str, Any]], None] | None = None
    """Given the data and options, raises ``InputError`` where both sides would misread them."""
    restate: Callable[[pd.DataFrame, Mapping[str, Any]], Restated | None] | None = None
    """Given the data and options, returns a matrix or a table in the form that R's script and the
    libraries take, or None for observations. A user's own function gets the data as given."""
    summarise: Callable[[Draw, Problem], Problem] | None = None
    """Turns a drawn problem's observations into such a matrix or table."""
    r_rivals: Callable[[Any, Mapping[str, Any]], Mapping[str, Any]] | None = None
    """From the data and options, candidates that R tries against the choice of other code."""
    options: type | None = None
    """A dataclass of the options, with their types and R's defaults, for a method that has no
    native implementation. Where there is one, its signature states them."""
    library: str | None = None
    """The library that runs when ``python`` is left out and there is no native implementation."""
    native: str | None = None
    """``module:function``; by default ``rparity.methods:<name>``."""
    script: str | Path | None = None
    """A file that defines ``run_<name>``; by default ``reference/scripts/<family>/<name>.R``."""
    strategy: Callable[[Draw, Collection[Awkward]], Problem] | str | None = None
    """Draws a problem; or ``module:function``, which returns a hypothesis strategy of them."""

    @property
    def has_native(self) -> bool:
        """rparity has its own Python implementation."""
        return self.options is None

    def native_function(self) -> Callable[..., Any]:
        """Import the method's own Python implementation."""
        if not self.has_native:
            raise InputError(
                f"rparity has no implementation of {self.name}. Leave python out to run "
                f"{self.library}, or give a fitted object or your own function."
            )
        function: Callable[..., Any] = resolve_name(self.native or f"rparity.methods:{self.name}")
        return function

    @property
    def option_types(self) -> dict[str, Any]:
        """The type of each option."""
        return option_types(self.options or self.native_function())

    @property
    def defaults(self) -> dict[str, Any]:
        """R's default for each option that has one."""
        return option_defaults(self.options or self.native_function())

    def check_options(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """Return the options in their standard spellings, or refuse them."""
        return check_options(self.options or self.native_function(), options, self.name)

    def check_input(self, data: pd.DataFrame, options: Mapping[str, Any]) -> None:
        """Raise ``InputError`` if the options do not suit the data. A native method is run."""
        if self.options is None:
            self.native_function()(data=data, **options)
            return
        for name, hint in get_type_hints(self.options, include_extras=True).items():
            for each in (hint, *get_args(hint)) if options.get(name) is not None else ():
                for check in filter(callable, getattr(each, "__metadata__", ())):
                    check(data, options[name])

    def draw_problem(self, draw: Draw, awkward: Collection[Awkward]) -> Problem:
        """Draw data and options."""
        if self.strategy is None:
            raise InputError(f"{self.name} declares no strategy for generated data.")
        if isinstance(self.strategy, str):
            problem: Problem = draw(resolve_name(self.strategy)(awkward=awkward))
            return problem
        return self.strategy(draw, awkward)
