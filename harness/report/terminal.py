"""The report as plain text, for a terminal or a failed test."""

import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from ..base.numbers import show_digits, show_number
from ..compare.quantity import open_cell
from ..model.findings import Findings, QuantityReport
from .defaults import changes_a_conclusion, telling_causes
from .remarks import Need, columns_used, remarks
from .shareable import people_of, shareable
from .tally import grade, tally
from .words import counted, python_side, sides

Paint = Callable[[str, Findings], str]

_WIDTH = 100
_DEFAULT_FIGURES = re.compile(r"(?<= gives )\S+(?= for )|(?<=, not )[-+\d.e]+")
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def render_case(
    report: Findings,
    *,
    full: bool = False,
    alone: bool = True,
    rows: bool = True,
    paint: Paint | None = None,
    name: str = "",
    earlier: dict[str, str] | None = None,
) -> str:
    """Show the values, the cause and the fix on one screen.

    A case among others shows only what needs the reader's eye. One ``alone`` also shows values
    that agree, and its columns. ``full`` leaves nothing out. Unless ``rows``, no value or
    identifier of a single person is shown. ``name`` replaces the case's own. ``earlier``, empty at
    first, keeps what was said of the cases above, so that one that agrees need not repeat it.
    """
    first = heading(report, paint, name)
    if not rows:
        people = people_of(report)
        report, first = shareable(report, people), people.without_names(first)
    most = Need.ROUTINE if full else Need.CONTEXT if alone else Need.LIMIT
    place = report.case.location
    source = (place.source if rows else report.python_call).splitlines() if place else []
    said = [
        *_published(report, most),
        *(
            (each.topic, f"{each.code}. {each.text}" if each.code else each.text)
            for each in remarks(report, rows=rows)
            if each.need <= most
        ),
    ]
    if earlier is not None and most is Need.LIMIT and _may_refer_back(report, said):
        own, gist = name or report.name, _DEFAULT_FIGURES.sub("", str(said))
        if (first_said := earlier.setdefault(gist, own)) != own:
            figures = ", with its own figures" * (gist != str(said))
            said = [("", f"The remarks on {first_said} apply to this one too{figures}.")]
    if most > Need.LIMIT and report.data and report.data.table:
        said.append(("columns", "; ".join(map(str, columns_used(report, rows=rows)))))
    lines = [*(f"> {x}" for x in source), *_table(report, most, rows), *_wrapped(said)]
    return "\n".join([first, *(f"  {printable(line)}" for line in lines)])


def render_summary(reports: Sequence[Findings], noun: str = "case") -> str:
    """Count the verdicts in one line."""
    return tally([(grade(each), each.ok) for each in reports], noun)


def unlisted(reports: Sequence[Findings], full: bool) -> list[str]:
    """Say why some headings count fewer quantities than there are."""
    partial = not full and any(_counts_quantities(each) for each in reports)
    return [
        "Quantities that only one side gives were not compared; --verbose names them."
    ] * partial


def heading(report: Findings, paint: Paint | None = None, name: str = "") -> str:
    """Return the line that names a case and its verdict."""
    verdict = paint(report.verdict.upper(), report) if paint else report.verdict.upper()
    names = dict.fromkeys(filter(None, (name or report.name, report.method, python_side(report))))
    replayed = ["R's answer replayed"] * (not report.r.live)
    severity = {"conclusion": "changes a conclusion"}.get(report.severity or "", report.severity)
    qualifier = ", ".join(filter(None, [severity, *qualifiers(report), *replayed]))
    return (
        f"{printable('  '.join(names))}  {verdict}{f'  ({printable(qualifier)})' * bool(qualifier)}"
    )


def qualifiers(report: Findings) -> Iterator[str]:
    """Say how closely a case agrees, how much of it was compared, and what was expected of it."""
    expect, compared = report.case.expect, len(report.quantities)
    # Draws from two samplers share few digits, and need not.
    if report.verdict == "agree" and report.digits is not None:
        sampled = any(each.tolerance.margin is not None for each in report.quantities.values())
        digits = int(report.digits)
        closeness = f"to {counted(digits, 'digit')}" if digits else "within tolerance"
        yield "within Monte Carlo error" if sampled else closeness
    if _counts_quantities(report):
        yield f"{compared} of {compared + len(report.unchecked)} quantities compared"
    if expect.verdict != "agree" or expect.cause:
        wanted = " by ".join(filter(None, (expect.verdict, expect.cause)))
        yield "as expected" if report.ok else f"but expected {wanted}"
        yield from report.surprises


def printable(text: str) -> str:
    """Spell out control characters, which a terminal would obey and XML cannot hold."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def _may_refer_back(report: Findings, said: list[tuple[str, str]]) -> bool:
    is_calm = report.verdict == "agree" and not any(map(changes_a_conclusion, report.causes))
    is_long = len(list(_wrapped(said))) > 1
    return is_calm and is_long and all(topic in ("note", "R's default") for topic, _ in said)


def _counts_quantities(report: Findings) -> bool:
    is_of_programs = report.case.paired or report.case.comparison
    return bool(report.unchecked and report.quantities and not is_of_programs)


def _table(report: Findings, most: Need, rows: bool) -> Iterator[str]:
    full, judged = most is Need.ROUTINE, list(report.quantities.values())
    shown = [each for each in judged if each.verdict != "agree"]
    if full or (most is Need.CONTEXT and all(each.verdict != "differ" for each in judged)):
        shown = judged
    elif report.severity == "negligible" and report.ok and most is Need.LIMIT:
        shown = [min(shown, key=lambda each: each.digits or 0.0)]
    plain = not full and {each.verdict for each in shown} in ({"agree"}, {"differ"})
    with_default = bool(telling_causes(report))
    body = [["quantity", "largest gap at", *sides(report), "R's default", "digits agreeing"]]
    body[0] += ["required", ""]
    for each in shown:
        cell, mark = (
            open_cell(each) or each.worst,
            "" if plain or each.verdict == "agree" else each.verdict,
        )
        if cell is None:
            body.append([each.name, *[""] * 6, each.verdict * (each.verdict != "agree")])
            continue
        precision = cell.digits if each.verdict == "differ" else None
        values = [show_number(value, precision) for value in (cell.python, cell.r)]
        default = _default_of_worst(each, precision) * (cell is each.worst)
        values.append(default * (full or (with_default and default != values[1])))
        is_row = each.quantity.row_level and cell.label.isdigit() and not report.case.paired
        hidden = each.quantity.row_level and not rows
        where = [""] * 4 if hidden else ["row " * is_row + cell.label, *values]
        closeness = show_digits(cell.digits), "all" if cell.needs is None else f"{cell.needs:.2g}"
        body.append(
            [each.name, *where, *[x * (full and cell is each.worst) for x in closeness], mark]
        )
    kept = [j for j in range(8) if any(row[j] for row in body[1:])]
    texts = [{j: printable(row[j]).replace("\n", r"\n") for j in kept} for row in body]
    widths = {j: max(len(row[j]) for row in texts) for j in kept}
    for row in texts if shown else ():
        padded = (x.rjust(widths[j]) if 1 < j < 7 else x.ljust(widths[j]) for j, x in row.items())
        yield "  ".join(padded).rstrip()


def _default_of_worst(judged: QuantityReport, precision: float | None) -> str:
    shape = np.shape(judged.r_default)
    if judged.r_default is None or judged.excess is None or judged.excess.shape != shape:
        return ""
    return show_number(np.asarray(judged.r_default).flat[np.argmax(judged.excess)], precision)


def _published(report: Findings, most: Need) -> Iterator[tuple[str, str]]:
    for figure in report.published:
        if most > Need.LIMIT or figure.status != "matches":
            side = "r" if "r" in figure.values else next(iter(figure.values))
            computed = ", ".join(map(show_number, figure.values[side]))
            status = {"only default R": "matches only default R"}.get(figure.status, figure.status)
            yield "published", f"{figure.label} = {figure.printed} {status}; computed {computed}."


def _wrapped(said: Iterable[tuple[str, str]]) -> Iterator[str]:
    for topic, text in said:
        for line in (f"{topic}: {text}" if topic else text).splitlines():
            yield from textwrap.wrap(
                line,
                _WIDTH - 2,
                subsequent_indent="  ",
                break_long_words=False,
                break_on_hyphens=False,
            )
