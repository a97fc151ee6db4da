"""A planted fault, and how the harness does on it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from rparity.harness import check
from rparity.harness.catalogue import find_method
from rparity.harness.report.report import Report

Outcome = Literal["right cause", "no cause", "wrong cause", "missed"]


@dataclass(frozen=True)
class Fault:
    """A function with one realistic mistake in it."""

    function: Callable[..., Any]
    method: str
    simulate: Callable[[int], pd.DataFrame]
    cause: str
    """The code that describes the mistake."""
    options: dict[str, Any]
    also: tuple[str, ...]
    """Other causes that are true of the function, as when its library also stops early."""

    @property
    def family(self) -> str:
        """The family of its method."""
        return find_method(self.method).family

    def run(self, seed: int) -> tuple[Outcome, Report]:
        """Check the function on one seed's data."""
        report = check(self.method, self.simulate(seed), python=self.function, **self.options)
        named = {cause.code for cause in report.causes if not cause.about_r}
        if report.verdict != "differ":
            return "missed", report
        if named - {self.cause, *self.also, "unexplained"}:
            return "wrong cause", report
        return "right cause" if self.cause in named else "no cause", report


FAULTS: list[Fault] = []


def fault(
    cause: str,
    method: str,
    simulate: Callable[[int], pd.DataFrame],
    /,
    also: tuple[str, ...] = (),
    **options: Any,
) -> Callable[[Callable[..., Any]], None]:
    """Add the function below to the faults."""
    return lambda function: FAULTS.append(Fault(function, method, simulate, cause, options, also))


def quantities(result: Any, *names: str) -> dict[str, Any]:
    """Return some of a result's attributes, as a user's function would."""
    return {name: getattr(result, name) for name in names}
