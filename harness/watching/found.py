"""What was found in watched code."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from ..base.calls import Coverage, UncheckedCall
from ..base.outcome import Outcome
from ..report.formats import write_report

if TYPE_CHECKING:
    from ..report.report import Report


@dataclass(eq=False, repr=False)
class Found(Outcome):
    """The checks of some code's statistical calls. It is true if it is ``ok``.

    Attributes:
        reports: What ``check`` returns, for each call that was checked, in the code's order. Its
            line is ``case.location``.
        coverage: What was left out: the calls ``unchecked``, those only ``sampled``, and any
            ``failure`` of the code.
    """

    reports: list[Report] = field(default_factory=list)
    coverage: Coverage = field(default_factory=Coverage)

    @property
    def unchecked_calls(self) -> list[UncheckedCall]:
        """The other statistical calls, each with its ``function``, ``location`` and ``reason``."""
        return list(self.coverage.unchecked)

    @property
    def ok(self) -> bool:
        """Something was checked, every check passed, and nothing failed to run."""
        return bool(self.reports) and all(self.reports) and not self.coverage.incomplete

    def save(self, path: str | Path, *, row_level: bool = False) -> None:
        """Write the format that the suffix names: .html, .md, .json, .xml, or .R with its data.

        ``row_level`` puts single people's values into HTML, Markdown and JUnit too.
        """
        write_report(self.reports, path, row_level=row_level, coverage=self.coverage)

    @property
    def methods_sentence(self) -> str:
        """A few sentences on these checks for a paper's methods section."""
        from ..report.sentence import methods_sentence

        return methods_sentence(self.reports, self.coverage)

    def render(self, *, full: bool = False) -> str:
        """Return the report as it prints or, if ``full``, as ``--verbose`` shows it."""
        from ..report.watched import render_watched

        return render_watched(self.reports, self.coverage, full=full)

    def _repr_html_(self) -> str:
        from ..report.html import render_fragments

        return render_fragments(self.reports, self.coverage)

    def __repr__(self) -> str:
        return self.render()
