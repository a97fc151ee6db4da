"""The report as plain text, for a terminal or a failed test."""

import re
import textwrap
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ...methods.core.errors import listed
from ..base.numbers import show_digits, show_number
from ..model.findings import Findings, QuantityReport
from .people import shown_columns
from .shareable import people_of, shareable
from .tally import tally

Paint = Callable[[str, Findings], str]

_WIDTH = 100
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def render_case(
    report: Findings,
    *,
    full: bool = True,
    rows: bool = True,
    paint: Paint | None = None,
    name: str = "",
) -> str:
    """Show the values, the cause and the fix on one screen.

    Unless ``full``, only what needs the reader's eye is shown. Unless ``rows``, no value or
    identifier of a single person is. ``name`` replaces the case's own.
    """
    first = heading(report, paint, name)
    if not rows:
        people = people_of(report)
        report, first = shareable(report, people), people.without_names(first)
    differing = any(each.verdict == "differ" for each in report.quantities.values())
    shown = [
        each
        for each in report.quantities.values()
        if each.verdict != "agree" or (full and not differing)
    ]
    place = report.case.location
    source = (place.source if rows else report.python_call).splitlines() if place else []
    lines = [
        *(f"> {x}" for x in source),
        *_table(shown, rows, report),
        *_remarks(report, full, rows),
    ]
    return "\n".join([first, *(f"  {printable(line)}" for line in lines)])


def render_summary(reports: Sequence[Findings]) -> str:
    """Count the verdicts in one line."""
    return tally(Counter(each.verdict for each in reports), sum(not each.ok for each in reports))


def heading(report: Findings, paint: Paint | None = None, name: str = "") -> str:
    """Return the line that names a case and its verdict."""
    verdict = paint(report.verdict.upper(), report) if paint else report.verdict.upper()
    names = dict.fromkeys(filter(None, (name or report.name, report.method, report.python_name)))
    return f"{printable('  '.join(names))}  {verdict}{_qualifier(report)}"


def differing_rows(judged: QuantityReport, *, examples: bool) -> str:
    """Count the rows in which a column differs."""
    count, keys = judged.rows_differing, "; ".join(judged.examples)
    where = f"{', such as' if count > len(judged.examples) else ':'} {keys}" * examples
    return f"{count:,} of {judged.rows:,} rows differ{'s' * (count == 1)}{where}."


def printable(text: str) -> str:
    """Spell out control characters, which a terminal would obey and XML cannot hold."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def _qualifier(report: Findings) -> str:
    expect, parts = report.case.expect, []
    if report.verdict == "agree" and report.digits is not None:
        parts.append(f"{show_digits(report.digits)} digits")
    if report.severity:
        parts.append(report.severity)
    if expect.verdict != "agree" or expect.cause:
        wanted = " by ".join(filter(None, (expect.verdict, expect.cause)))
        parts.append("as expected" if report.ok else f"but expected {wanted}")
        parts += report.surprises
    if not report.r.live:
        parts.append("replayed")
    return f"  ({', '.join(parts)})" if parts else ""


def _table(shown: list[QuantityReport], rows: bool, report: Findings) -> Iterator[str]:
    sides = report.case.paired.sides if report.case.paired else ("Python", "R")
    with_default = any(each.r_default is not None for each in shown)
    body = [["quantity", "worst cell", *sides, "R default", "digits", "needs", ""]]
    for each in shown:
        cell, mark = each.worst, "" if each.verdict == "agree" else each.verdict
        if cell is None:
            body.append([each.name, "", "", "", "", "", "", mark])
            continue
        precision = cell.digits if each.verdict == "differ" else None
        values = [show_number(value, precision) for value in (cell.python, cell.r)]
        values.append(_default_of_worst(each, precision))
        hidden = each.quantity.row_level and not rows
        where = ["", "", "", ""] if hidden else [cell.label, *values]
        needs = "equal" if cell.needs is None else f"{cell.needs:.2g}"
        body.append([each.name, *where, show_digits(cell.digits), needs, mark])
    kept = [j for j in range(8) if with_default or j != 4]
    body = [[printable(row[j]).replace("\n", r"\n") for j in kept] for row in body]
    widths = [max(map(len, column)) for column in zip(*body, strict=True)]
    for row in body if shown else ():
        padded = (
            text.rjust(width) if 1 < j < len(row) - 1 else text.ljust(width)
            for j, (text, width) in enumerate(zip(row, widths, strict=True))
        )
        yield "  ".join(padded).rstrip()


def _default_of_worst(judged: QuantityReport, precision: float | None) -> str:
    shape = np.shape(judged.r_default)
    if judged.r_default is None or judged.excess is None or judged.excess.shape != shape:
        return ""
    return show_number(np.asarray(judged.r_default).flat[np.argmax(judged.excess)], precision)


def _remarks(report: Findings, full: bool, rows: bool) -> Iterator[str]:
    for topic, text in _topics(report, full, rows):
        for line in f"{topic}: {text}".splitlines():
            yield from textwrap.wrap(
                line,
                _WIDTH - 2,
                subsequent_indent="  ",
                break_long_words=False,
                break_on_hyphens=False,
            )


def _topics(report: Findings, full: bool, rows: bool) -> Iterator[tuple[str, str]]:
    if report.error:
        yield "error", report.error
    for each in report.quantities.values():
        if each.problem and (rows or not each.quantity.row_level):
            yield each.name, f"{each.problem.rstrip('.')}."
        if each.rows_differing and each.rows:
            yield each.name, differing_rows(each, examples=rows)
        elif each.examples and rows:
            yield "such as", "; ".join(each.examples) + "."
        if each.overridden:
            yield (
                "tolerance",
                f"{each.name}: {each.tolerance}, set by the case ({each.tolerance.reason}).",
            )
    if report.conclusions:
        yield "CHANGES A CONCLUSION", "; ".join(report.conclusions[:6]) + "."
    for cause in report.causes:
        yield "R default" if cause.about_r else "cause", f"{cause.code}. {cause.text}"
        if cause.fix:
            yield "fix", cause.fix
    for figure in report.published:
        if full or figure.status != "matches":
            side = "r" if "r" in figure.values else next(iter(figure.values))
            computed = ", ".join(map(show_number, figure.values[side]))
            status = {"only default R": "matches only default R"}.get(figure.status, figure.status)
            yield "published", f"{figure.label} = {figure.printed} {status}; computed {computed}."
    if full or report.verdict != "agree":
        if converged := report.named_by_source("converged"):
            yield "R run to convergence", listed(converged, 12) + "."
        if formulas := report.named_by_source("formula"):
            yield "by rparity's formula in R", listed(formulas, 12) + "."
    yield from (("drift", text) for text in report.drift)
    yield from (("aligned", text) for text in report.alignments)
    if report.unchecked:
        yield "unchecked", ", ".join(report.unchecked) + "."
    if report.data and report.data.table:
        yield from (("data", text) for text in report.data.notes)
        if full:
            yield "columns", "; ".join(map(str, shown_columns(report.data, row_level=rows)))
    if report.rows_dropped:
        yield "rows dropped", listed(report.rows_dropped, 12) + "."
    yield from (("note", text) for text in report.notes)
    yield from (("warning", text) for text in report.warnings[:8])
