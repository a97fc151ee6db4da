"""What a comparison found."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import get_args

from ...methods.core.errors import listed
from ..base.calls import Coverage, Unmatched
from ..model.case import Case, Severity
from ..model.findings import RProvenance, Verdict
from ..report.report import Report
from ..report.terminal import Paint, printable, render_case, render_summary, unlisted
from ..watching.found import Found

_UNSETTLED: tuple[Verdict, ...] = ("differ", "inconclusive")


@dataclass(frozen=True)
class Pairing(Coverage):
    """What a comparison leaves out."""

    sides: tuple[str, str] = ("Python", "R")
    is_of_calls = False

    def headline(self, verdicts: Sequence[str]) -> str:
        """Count the objects that were left out."""
        return f"{len(self.unmatched):,} more could not be paired." * bool(self.unmatched)

    def remarks(self) -> Iterator[tuple[str, str]]:
        """Yield a topic and a sentence for each gap."""
        for side, title in zip(("python", "r"), self.sides, strict=True):
            if names := [x.name for x in self.unmatched if x.side == side and not x.reason]:
                yield f"Only in {title}", listed(names, 40) + "."
        yield from (("Not compared", f"{x.name}: {x.reason}") for x in self.unmatched if x.reason)
        if self.failure:
            yield "Failed", self.failure


@dataclass(eq=False, repr=False)
class Compared(Found):
    """The comparison of each pair of objects. It is true if it is ``ok``.

    Attributes:
        reports: What ``check`` returns, for each pair, under the object's ``name``. The earliest
            that differs is first.
        coverage: What was left out. Its ``failure`` is the error of a program that failed.
    """

    _internal = "as_one unchecked_calls"

    @property
    def unmatched(self) -> list[Unmatched]:
        """The objects that were not compared, each with its ``name`` and ``side``."""
        return list(self.coverage.unmatched)

    def render(self, *, full: bool = False, paint: Paint | None = None) -> str:
        """Return the report as it prints or, if ``full``, as ``--verbose`` shows it.

        ``paint`` is for the command, which colours it.
        """
        show = partial(render_case, full=full, alone=False, paint=paint, earlier={})
        cases = "\n".join(map(show, self.reports))
        remarks = (f"{topic}: {text}" for topic, text in self.coverage.remarks())
        closing = [*unlisted(self.reports, full), render_summary(self.reports, "result")]
        counts = "\n".join(closing) if self.reports else ""
        return "\n\n".join(filter(None, (cases, printable("\n".join(remarks)), counts)))

    def as_one(self, case: Case) -> Report:
        """Return one report for a case file, with each quantity named "object.quantity"."""
        reports = self.reports
        errors = [self.coverage.failure, *(f"{x.name}: {x.error}" for x in reports if x.error)]
        verdicts = {each.verdict for each in reports}
        verdict: Verdict = next((x for x in _UNSETTLED if x in verdicts), "agree")
        severities = {each.severity for each in reports}
        severity = next((x for x in get_args(Severity)[::-1] if x in severities), None)

        def told(field: str) -> tuple[str, ...]:
            return tuple(f"{x.name}: {text}" for x in reports for text in getattr(x, field))

        judged = [
            replace(each, quantity=replace(each.quantity, name=f"{x.name}.{name}"))
            for x in reports
            for name, each in x.quantities.items()
        ]
        return Report(
            case,
            "error" if any(errors) else verdict,
            {each.name: each for each in judged},
            tuple(replace(c, text=f"{x.name}: {c.text}") for x in reports for c in x.causes),
            "\n".join(filter(None, errors)),
            alignments=told("alignments"),
            unchecked=(*told("unchecked"), *(each.name for each in self.unmatched)),
            notes=told("notes"),
            warnings=told("warnings"),
            python_name=str(case.python),
            seconds=sum(each.seconds for each in reports),
            severity=None if any(errors) else severity,
            r=replace(reports[0].r, call="", printing=()) if reports else RProvenance(),
        )
