"""What was found in watched code."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..base.calls import UncheckedCall
from ..base.outcome import Outcome
from ..report.report import Report
from ..report.terminal import printable, render_case


@dataclass(eq=False, repr=False)
class Found(Outcome):
    """The checks of some code's statistical calls, in the code's order."""

    reports: list[Report] = field(default_factory=list)
    unchecked_calls: list[UncheckedCall] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        """Something was checked, every check passed, and nothing failed to run."""
        failed = any(call.failed for call in self.unchecked_calls)
        return bool(self.reports) and all(self.reports) and not failed

    def __repr__(self) -> str:
        lines = [
            *map(render_case, self.reports),
            *(printable(str(x)) for x in self.unchecked_calls),
        ]
        return "\n".join([*lines, f"{len(self.reports)} checked, {len(self.unchecked_calls)} not."])
