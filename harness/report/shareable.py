"""Take the values and identifiers of single people out of a report that will be shared."""

import re
from collections.abc import Sized
from dataclasses import replace

import pandas as pd

from ..catalogue.declaration import Kind
from ..model.findings import Findings, QuantityReport
from .blocks import Table
from .people import FEW, WITHHELD, People

_CELL_OF_A_ROW = re.compile(
    r"""(\brow \d+(?:: (?:'[^']*'|\S+))? is (?:the text )?)"""
    r"""('[^']*'|"[^"]*"|-?\d[\w.,+-]*(?<![.,]))"""
)


def people_of(report: Findings) -> People:
    """Return the people in a report's data."""
    return People(report.data.frame if report.data else pd.DataFrame())


def shareable(report: Findings, people: People) -> Findings:
    """Mark the quantities that list people as row-level, and withhold them from the texts."""

    def named(text: str) -> str:
        return people.without_names(_CELL_OF_A_ROW.sub(rf"\1{WITHHELD}", text))

    def message(text: str) -> str:
        # What follows the first line of another program's message is often a printed table.
        first, *rest = named(text).strip().splitlines() or [""]
        return people.without_values(first) + f" {WITHHELD}" * bool(rest)

    def call(text: str) -> str:
        return people.without_names(without_columns(text, report))

    judged = [_quantity(each, people) for each in report.quantities.values()]
    private = tuple(f"R's {each.name} has drifted" for each in judged if each.quantity.row_level)
    drift = (x.partition("): ")[0] + ")." if x.startswith(private) else x for x in report.drift)
    return replace(
        report,
        quantities=dict(zip(report.quantities, judged, strict=True)),
        causes=tuple(replace(x, text=named(x.text), fix=named(x.fix)) for x in report.causes),
        error=message(report.error),
        warnings=tuple(dict.fromkeys(map(message, report.warnings))),
        alignments=tuple(map(people.without_values, report.alignments)),
        unchecked=tuple(dict.fromkeys(map(named, report.unchecked))),
        notes=tuple(map(named, report.notes)),
        drift=tuple(map(named, drift)),
        python_call=call(report.python_call),
        r=replace(report.r, call=call(report.r.call), asked=call(report.r.asked)),
        data=report.data and replace(report.data, notes=tuple(map(named, report.data.notes))),
    )


def without_columns(code: str, report: Findings) -> str:
    """Withhold each option that has a value for every row, as Python or R spells it."""
    rows = len(report.data.frame) if report.data else 0
    for name, value in report.case.plain_options().items():
        if isinstance(value, Sized) and not isinstance(value, str | dict) and len(value) == rows:
            code = code.replace(f"{name}={value!r}", f"{name}={WITHHELD}")
    return re.sub(
        rf"(?<![\w.])(?:-?\d[\w.+-]*,\s+){{{max(rows // 2, FEW)},}}[\w.+-]+", WITHHELD, code
    )


def without_named_rows(table: Table, people: People) -> Table:
    """Leave out a table's rows that name someone, or all of them if its header does."""
    named_above = any(map(people.are_named_in, [*table.header, *table.pairs]))
    kept = [
        at
        for at, row in enumerate(table.rows)
        if not (named_above or people.are_named_in("\t".join(row)))
    ]
    if len(kept) == len(table.rows):
        return table
    return replace(
        table,
        header=list(map(people.without_names, table.header)),
        pairs=list(map(people.without_names, table.pairs)),
        rows=[table.rows[at] for at in kept],
        verdicts=[table.verdicts[at] for at in kept if table.verdicts],
        footnote=f"{table.footnote} Rows that may name single people are left out.".strip(),
    )


def _quantity(judged: QuantityReport, people: People) -> QuantityReport:
    name = people.without_names(judged.name)
    users_own = judged.quantity.rule.kind is Kind.USER
    private = judged.quantity.row_level or name != judged.name
    if private or (users_own and (people.own(judged.python) or people.own(judged.r))):
        return replace(
            judged,
            quantity=replace(judged.quantity, name=name, row_level=True),
            conclusions=(f"{name} changes in some row",) * bool(judged.conclusions),
        )
    return replace(
        judged,
        worst=None if judged.worst and people.are_named_in(judged.worst.label) else judged.worst,
        problem=people.without_values(judged.problem),
        conclusions=tuple(dict.fromkeys(map(people.without_names, judged.conclusions))),
    )
