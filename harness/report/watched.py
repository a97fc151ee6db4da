"""The report on watched code, as plain text."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

from ..base.calls import Coverage
from ..model.findings import Findings
from .terminal import Paint, printable, render_case, render_summary, unlisted

_SHOWN_OF_A_KIND = 3


def render_watched(
    reports: Sequence[Findings],
    coverage: Coverage,
    *,
    full: bool = False,
    rows: bool = True,
    paint: Paint | None = None,
) -> str:
    """Show each line's checks, then what was not checked, then the counts."""
    lines = []
    show = partial(render_case, full=full, alone=False, rows=rows, paint=paint, earlier={})
    for _, same_line in groupby(reports, lambda report: report.case.location):
        shown, folded = _fold(list(same_line), full)
        lines += [*map(show, shown), *folded]
    gaps = [printable(f"{topic}: {text}") for topic, text in coverage.remarks()]
    counts = [render_summary(reports, "check")] * bool(reports)
    closing = "\n".join(
        [coverage.headline([each.verdict for each in reports]), *unlisted(reports, full), *counts]
    )
    return "\n\n".join(filter(None, ("\n".join(lines), "\n".join(gaps), closing)))


def _fold(reports: list[Findings], full: bool) -> tuple[list[Findings], Iterator[str]]:
    """A loop says the same thing many times, so show a few of each outcome and count the rest."""
    kinds: dict[tuple[str, str], list[Findings]] = {}
    for report in reports:
        outcome = " ".join(filter(None, (report.verdict, report.severity)))
        kinds.setdefault((outcome, " ".join(x.code for x in report.causes)), []).append(report)
    most = len(reports) if full else _SHOWN_OF_A_KIND
    folded = (
        f"  and {len(alike) - most} more at this line: {outcome}."
        for (outcome, _), alike in kinds.items()
        if len(alike) > most
    )
    return [each for alike in kinds.values() for each in alike[:most]], folded
