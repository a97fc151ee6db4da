"""What the HTML and Markdown reports say of one case."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ...methods.core.errors import InputError, listed
from ..model.findings import Findings
from . import tables
from .blocks import Block, Code, Fold, Picture, Remark, Table
from .people import People
from .remarks import Need, Said, columns_used, conclusions, differing_rows, remarks
from .shareable import people_of, shareable, without_named_rows
from .side_by_side import default_tables, shown_apart, value_tables
from .tally import GRADES, Grade, grade
from .terminal import qualifiers
from .words import (
    capitalised,
    counted,
    figure_title,
    is_fitted_beforehand,
    joined,
    method_title,
    python_side,
    quantity_title,
    sides,
)

_MOST_LINES = 6
_SEVERITIES: dict[Grade, str] = {
    "material": "The figures differ, but no change was found in a sign, in significance at 0.05 or "
    "in the best model.",
    "negligible": "The difference is negligible: within 1% of a standard error, or 0.1% of a "
    "figure that has none, and due only to rounding or to where a fit stopped.",
}


@dataclass(frozen=True)
class Section:
    """One case."""

    report: Findings
    name: str
    """The case's name, with its folder where another case has the same."""
    kind: str
    """What kind of analysis it is, unless its name says so."""
    grade: Grade
    qualifier: str
    """How closely it agrees, how much was compared, and what was expected."""
    finding: Sequence[Remark]
    """What a reader should know first, and why, if there is anything."""
    blocks: Sequence[Block]

    @property
    def badge(self) -> str:
        """The grade, in a word or three."""
        return GRADES[self.grade].badge


def section(
    report: Findings, *, row_level: bool, pictures: bool, name: str = "", alone: bool = True
) -> Section:
    """Lay out one case: its findings, its code, its values, their limits, and then the rest."""
    name, kind = name or report.name, capitalised(method_title(report))
    if kind and re.fullmatch(rf"{report.method}( \(\d+\))?", name):
        name, kind = kind + name.removeprefix(str(report.method)), ""
    side, report = python_side(report), replace(report, python_call=_python_code(report))
    people = None if row_level else people_of(report)
    report = shareable(report, people) if people else report
    said = list(remarks(report, rows=row_level))

    def told(*needs: Need) -> list[Block]:
        return [_remark(each) for each in said if each.need in needs]

    shown = [x for x in report.quantities.values() if row_level or not x.quantity.row_level]
    main, further = _main_tables(_private(value_tables(report, shown), people))
    code = list(_code(report, side))
    short = [x for x in code[:2] if x.text.count("\n") < _MOST_LINES]
    agreement = [tables.quantity_table(report)] * bool(report.quantities)
    if report.case.paired and all(each.quantity.bookkeeping for each in shown):
        main = []
    # Only like figures can show that no conclusion changes.
    is_alike = report.method and not any(each.problem for each in report.quantities.values())
    severity = _SEVERITIES.get(grade(report)) if is_alike or grade(report) != "material" else ""
    blocks: list[Block] = [
        *short,
        *([Remark("", severity)] if severity else []),
        *told(Need.FINDING),
        *([tables.published_table(report)] if report.published else []),
        *(main or agreement),
        *told(Need.LIMIT, Need.CONTEXT),
    ]
    details: list[Block] = [
        *(each for each in code if each not in short),
        *(agreement if main else []),
        *_left_out(report, row_level),
        *told(Need.ROUTINE),
        *_data(report, row_level),
    ]
    folds = [
        Fold("More values, side by side", further),
        Fold("What R gives with its defaults", _private(default_tables(report, shown), people)),
        Fold("Tables and figures of rparity's own fit", _results(report, people, pictures), alone),
        Fold("Tolerances, data and other details", details),
    ]
    qualifier = ", ".join([*qualifiers(report), *_limits(report)])
    if people:
        name, qualifier = people.without_names(name), people.without_names(qualifier)
    return Section(
        report,
        name,
        kind,
        grade(report),
        qualifier,
        list(_finding(report, said)),
        [*blocks, *(each for each in folds if each.blocks)],
    )


def _limits(report: Findings) -> Iterator[str]:
    """Name what a folded case must not hide."""
    if any(each.overridden for each in report.quantities.values()):
        yield "tolerance set by the author"
    if report.warnings:
        yield counted(len(report.warnings), "warning")
    if formulas := len(report.named_by_source("formula")):
        yield f"{formulas} not from an R package"
    if not report.r.live:
        yield "R's answer replayed"


def _finding(report: Findings, said: Sequence[Said]) -> Iterator[Remark]:
    """Even where the sides agree, a reader who reruns R may be in for a surprise."""
    if figure := _key_figure(report):
        yield Remark("", figure)
    causes = [each for each in said if each.code][:1]
    surprises = [x for x in said if x.tone == "notice" and x.topic.startswith("R")]
    yield from (Remark(capitalised(each.topic), each.text) for each in causes or surprises[:1])


def _key_figure(report: Findings) -> str:
    """Quote the figure that matters most."""
    if report.error:
        return report.error.partition("\n")[0]
    off = [each for each in report.quantities.values() if each.verdict == "differ"]
    if not off:
        figures = [x for x in report.published if x.status == "differs"]
        if figures:
            printed = listed([f"{each.label} = {each.printed}" for each in figures], 3)
            return f"Neither Python nor R gives {printed}."
        unsettled = [x.name for x in report.quantities.values() if x.verdict == "inconclusive"]
        titles = joined(quantity_title(report, each) for each in unsettled)
        return f"Not settled in full: {titles}." * bool(titles)
    if columns := [each for each in off if each.rows_differing and each.rows]:
        more = f" {counted(len(columns) - 1, 'more column differs', 'more columns differ')}."
        first = f"In {columns[0].name}, {differing_rows(columns[0], examples=False)}"
        return first + more * (len(columns) > 1)
    quotable = [each for each in off if not each.quantity.row_level]
    if not quotable:
        return f"These differ: {joined(quantity_title(report, each.name) for each in off)}."
    # A p-value that crosses 0.05 comes first. Else the method's own order puts estimates first.
    crossing = [x for x in quotable if x.conclusions]
    chosen = next((x for x in crossing if x.name == "p"), (crossing or quotable)[0])
    cell = chosen.worst
    title = figure_title(report, chosen.name, cell.label if cell and not chosen.problem else "")
    if chosen.problem or not cell:
        told = chosen.problem.rstrip(".") or "some values differ"
    else:
        values = zip(shown_apart(cell.python, cell.r, differ=True), sides(report), strict=True)
        told = ", ".join(f"{value} in {side}" for value, side in values)
    changed = [x for x in conclusions(report) if not x.startswith(f"{title} ")]
    is_quoted = len(changed) < len(report.conclusions)
    title = capitalised(title.removeprefix("the ")) if report.method else title
    if changed and not is_quoted:
        return f"{capitalised(changed[0])}. The largest gap is elsewhere. {title}: {told}."
    return f"{title}: {told}."


def _remark(said: Said) -> Remark:
    return Remark(capitalised(said.topic), said.text, said.tone)


def _python_code(report: Findings) -> str:
    """A result's class tells a reader nothing, so give the line that handed it over, if any."""
    if report.case.reply:
        return f"{report.name}  # in {report.python_name}."
    if is_fitted_beforehand(report):
        return report.line or "# The result was handed over without its code."
    return "" if report.python_call.startswith("<lambda>") else report.python_call


def _code(report: Findings, side: str) -> Iterator[Code]:
    if report.python_call:
        is_named = side and not report.case.reply and side not in report.python_call
        yield Code(
            f"Python ({side})" if is_named and report.library else "Python", report.python_call
        )
    if report.r.call:
        yield Code("R", report.r.asked or report.r.call)
    if report.r.asked:
        yield Code("R with its defaults", report.r.call)


def _main_tables(whole: Sequence[Table]) -> tuple[list[Table], list[Table]]:
    """Show the first table and that of single figures, and any that does not agree."""
    chosen = [at for at, x in enumerate(whole) if not (at and x.pairs) or any(map(any, x.verdicts))]
    return (
        [each for at, each in enumerate(whole) if at in chosen],
        [each for at, each in enumerate(whole) if at not in chosen],
    )


def _private(whole: Sequence[Table], people: People | None) -> list[Table]:
    return [without_named_rows(each, people) if people else each for each in whole]


def _results(report: Findings, people: People | None, pictures: bool) -> list[Block]:
    whole = list(tables.result_tables(report))
    results: list[Block] = [*_private(whole, people)]
    # A picture would show what its table has left out.
    if pictures and report.result and results == whole:
        try:
            results += [Picture(title, figure) for title, figure in report.result.figures().items()]
        except InputError as error:
            results.append(Remark("No picture", str(error)))
    return results


def _left_out(report: Findings, row_level: bool) -> Iterator[Remark]:
    hidden = [x.name for x in report.quantities.values() if x.quantity.row_level and not row_level]
    if hidden:
        names = ", ".join(quantity_title(report, each) for each in hidden)
        why = "The values may belong to single people; --row-level shows them."
        yield Remark("Compared, but not shown", f"{names}. {why}")
    if report.causes:
        codes = ", ".join(dict.fromkeys(each.code for each in report.causes))
        yield Remark("Causes, as the JSON report names them", f"{codes}.")


def _data(report: Findings, row_level: bool) -> Iterator[Block]:
    if data := report.data:
        source = f" from {data.source}" * bool(data.source)
        yield Remark("Data", f"{counted(len(data.frame), 'row')}{source}.")
        if len(report.rows_dropped) > 12:
            yield Remark("Rows left out", listed(report.rows_dropped, 100) + ".")
        yield tables.column_table(columns_used(report, rows=row_level))
