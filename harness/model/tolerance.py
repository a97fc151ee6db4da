"""The one table of default tolerances, and a case's overrides."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

from ...methods.core.errors import InputError, suggestion
from ..catalogue.declaration import Kind


@dataclass(frozen=True)
class Tolerance:
    """A cell passes if its error is at most ``atol + rtol * max(|R's value|, scale)``."""

    rtol: float
    atol: float = 0.0
    reason: str = ""
    margin: float | None = None
    """For posteriors: the difference, in posterior SDs, that the draws must exclude."""

    def __str__(self) -> str:
        if self.margin is not None:
            return f"Monte Carlo error, and a margin of {self.margin:g} posterior SDs"
        if self.rtol and self.atol:
            return f"{self.atol:g} + {self.rtol:g} of the value"
        if self.rtol:
            return f"{-math.log10(self.rtol):.2g} digits"
        return f"within {self.atol:g}" if self.atol else "equal"


DEFAULTS = {
    Kind.EXACT: Tolerance(0, reason="Counts, labels and partitions have no rounding error."),
    Kind.CLOSED_FORM: Tolerance(1e-9, reason="Only rounding separates two right answers."),
    Kind.APPROXIMATED: Tolerance(1e-9, reason="rparity uses the approximations that R does."),
    Kind.OPTIMISED: Tolerance(1e-6, reason="Both sides are run to convergence."),
    Kind.LIKELIHOOD: Tolerance(
        1e-9, 1e-6, "The objective is flat at its optimum, so stopping early hardly moves it."
    ),
    Kind.MONTE_CARLO: Tolerance(0, reason="Two right samplers differ by Monte Carlo error."),
    Kind.USER: Tolerance(1e-6, reason="Nothing is known of how the value is computed."),
}
OPTIMISED_BY_OTHER_CODE = Tolerance(1e-4, reason="Other optimisers stop sooner.")
_BY_OTHER_CODE = {
    Kind.OPTIMISED: OPTIMISED_BY_OTHER_CODE,
    Kind.APPROXIMATED: Tolerance(3e-6, reason="Other code has normal quantiles to 7 digits."),
}


def default_tolerance(kind: Kind, *, native: bool) -> Tolerance:
    """Return the tolerance for a kind of quantity, from rparity's own code or from any other."""
    return DEFAULTS[kind] if native else _BY_OTHER_CODE.get(kind, DEFAULTS[kind])


def parse_overrides(table: Mapping[str, Any]) -> dict[str, Tolerance]:
    """Read a case's ``[tolerance]`` table."""
    return {name: _parse_override(name, entry) for name, entry in table.items()}


def _parse_override(name: str, entry: Any) -> Tolerance:
    limits = ("rtol", "atol", "margin")
    example = f'{name} = {{ rtol = 1e-3, reason = "numeric Hessian" }}'
    if not isinstance(entry, Mapping):
        raise InputError(f"the tolerance of {name!r} must be a table, such as {example}.")
    for key, value in entry.items():
        if key not in (*limits, "reason"):
            known = suggestion(key, (*limits, "reason"))
            raise InputError(f"unknown key {key!r} in the tolerance of {name!r}. {known}")
        number = isinstance(value, Real) and not isinstance(value, bool)
        if key in limits and not (number and 0 <= value < math.inf):
            raise InputError(f"{key} of {name!r} is {value!r}, but must be a finite number >= 0.")
    if not entry.keys() & set(limits):
        raise InputError(f"the tolerance of {name!r} sets no limit. Write, say, {example}.")
    if entry.get("rtol", 0) >= 1:
        raise InputError(f"rtol of {name!r} is {entry['rtol']}, which would pass a value of zero.")
    reason = str(entry.get("reason", "no reason given"))
    return Tolerance(entry.get("rtol", 0.0), entry.get("atol", 0.0), reason, entry.get("margin"))
