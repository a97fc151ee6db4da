"""Everything that is said of a case besides its values, and how much a reader needs each thing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

from ...methods.core.errors import listed
from ..model.findings import Findings, QuantityReport
from ..reading.table import ColumnSummary
from .blocks import Tone
from .defaults import changes_a_conclusion, telling_causes, worded
from .people import shown_columns
from .words import counted, figure_title, joined, quantity_title

_USUAL_READING = re.compile(
    r"Read as (?i:ascii|utf\S*) text, [^.]*\.|Read (as \w+|the R) data.*|Simulated data\."
)
_RESPELLED, _KEYED = "Labels were respelled", "Rows were matched on"
_MOST_CONCLUSIONS, _MOST_WARNINGS = 6, 20


class Need(IntEnum):
    """When a remark is shown."""

    FINDING = 0
    """Always, and before the values."""
    LIMIT = 1
    """Always. It limits what the verdict means."""
    CONTEXT = 2
    """In a terminal, only for a case that is shown alone."""
    ROUTINE = 3
    """Under ``--verbose``, and folded in a file."""


@dataclass(frozen=True)
class Said:
    """One remark."""

    topic: str
    text: str
    need: Need
    tone: Tone = "plain"
    code: str = ""
    """For a cause, what ``[expect]`` and the JSON report call it."""


def remarks(report: Findings, *, rows: bool) -> Iterator[Said]:
    """Yield them in order. Unless ``rows``, the report must already be ``shareable``."""
    yield from _findings(report, rows)
    yield from _causes(report)
    yield from _limits(report)
    yield from _reading(report)


def columns_used(report: Findings, *, rows: bool) -> list[ColumnSummary]:
    """Return how each column of the analysis was read."""
    if not report.data:
        return []
    used = set(report.case.columns_used(report.data.frame))
    columns = shown_columns(report.data, row_level=rows)
    return [each for each in columns if each.name in used or report.data.restated]


def conclusions(report: Findings) -> list[str]:
    """Say what a difference changes, as in "the p-value of age changes side of 0.05"."""
    found = []
    for each in report.quantities.values():
        for text in each.conclusions:
            cell = re.fullmatch(rf"{re.escape(each.name)}(?: of (.*))? changes (.*)", text, re.S)
            title = cell and figure_title(report, each.name, cell[1] or "")
            found.append(f"{title} changes {cell[2]}" if cell else text)
    return [text.replace("changes side of", "crosses") for text in found]


def differing_rows(judged: QuantityReport, *, examples: bool) -> str:
    """Count the rows in which a column differs."""
    count, keys = judged.rows_differing, "; ".join(judged.examples)
    where = f"{', such as' if count > len(judged.examples) else ':'} {keys}" * examples
    return f"{count:,} of {judged.rows:,} rows differ{'s' * (count == 1)}{where}."


def _findings(report: Findings, rows: bool) -> Iterator[Said]:
    if report.error:
        yield Said("error", report.error, Need.FINDING, "alarm")
    if changed := conclusions(report):
        more = [f"and {len(changed) - _MOST_CONCLUSIONS} more"] * (len(changed) > _MOST_CONCLUSIONS)
        text = "; ".join([*changed[:_MOST_CONCLUSIONS], *more])
        yield Said("changes a conclusion", f"{text}.", Need.FINDING, "alarm")
    problems: dict[str, list[str]] = {}
    for each in report.quantities.values():
        if each.problem and (rows or not each.quantity.row_level):
            problems.setdefault(each.problem.rstrip("."), []).append(each.name)
        if each.rows_differing and each.rows:
            yield Said("", f"{each.name}: {differing_rows(each, examples=rows)}", Need.FINDING)
        elif each.examples and rows:
            yield Said("such as", "; ".join(each.examples) + ".", Need.FINDING)
    for problem, names in problems.items():
        yield Said("", f"In {_titles(report, names)}: {problem}.", Need.FINDING)


def _causes(report: Findings) -> Iterator[Said]:
    telling = telling_causes(report)
    for cause in report.causes:
        if cause.about_r:
            need = Need.LIMIT if cause in telling else Need.ROUTINE
            tone: Tone = "notice" if changes_a_conclusion(cause) else "plain"
            yield Said("R's default", worded(report, cause), need, tone)
        else:
            need = Need.FINDING
            yield Said("cause", cause.text, need, code=cause.code)
        if cause.fix:
            yield Said("fix", cause.fix, need)


def _limits(report: Findings) -> Iterator[Said]:
    for each in report.quantities.values():
        if each.overridden:
            text = (
                f"for {each.name}, {each.tolerance}. Reason: {each.tolerance.reason.rstrip('.')}."
            )
            yield Said("tolerance set by the author", text, Need.LIMIT, "notice")
    yield from (Said("R has changed", text, Need.LIMIT, "notice") for text in report.drift)
    if formulas := report.named_by_source("formula"):
        text = f"R computed {_titles(report, formulas)} by rparity's formula, not by a package."
        yield Said("note", text, Need.LIMIT)
    if report.quantities and not report.sources_known:
        yield Said("note", "The recording does not say which values R's packages gave.", Need.LIMIT)
    if report.unchecked:
        # Elsewhere a heading counts them. Two programs have no list of quantities to count against.
        need = Need.LIMIT if report.case.paired or report.case.comparison else Need.CONTEXT
        names = ", ".join(quantity_title(report, each) for each in report.unchecked)
        them = "them" if len(report.unchecked) > 1 else "it"
        yield Said("not compared", f"{names} (only one side gives {them}).", need)
    yield from (Said("note", text, Need.LIMIT) for text in report.notes)
    if converged := report.named_by_source("converged"):
        text = f"R's fit was run to full convergence for {_titles(report, converged)}."
        yield Said("note", text, Need.ROUTINE)
    for text in report.alignments:
        if text.startswith(_RESPELLED) or (text.startswith(_KEYED) and report.verdict == "agree"):
            need = Need.ROUTINE
        elif report.case.paired or report.case.comparison or not report.ok:
            need = Need.LIMIT
        else:  # A change of notation, or a choice that the mathematics leaves free.
            need = Need.CONTEXT
        yield Said("note", text, need)
    yield from (Said("warning", text, Need.LIMIT) for text in report.warnings[:_MOST_WARNINGS])


def _reading(report: Findings) -> Iterator[Said]:
    for text in report.data.notes if report.data else ():
        yield Said("data", text, Need.ROUTINE if _USUAL_READING.fullmatch(text) else Need.LIMIT)
    if dropped := report.rows_dropped:
        text = f"{counted(len(dropped), 'row was', 'rows were')} left out: {listed(dropped, 12)}."
        is_counted = any(note.startswith("Dropped ") for note in report.notes)
        yield Said("data", text, Need.CONTEXT if is_counted else Need.LIMIT)


def _titles(report: Findings, names: list[str]) -> str:
    return "the " * bool(report.method) + joined(quantity_title(report, each) for each in names)
