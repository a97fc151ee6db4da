"""A case's tables other than its values, as text."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from ..base.numbers import show_digits, show_number
from ..base.values import label_text
from ..model.findings import Findings, QuantityReport
from ..reading.table import ColumnSummary
from .blocks import Table
from .words import quantity_title

_MOST_ROWS = 130
_SIDES = {"python": "Python", "r": "R", "r_default": "R's default"}
_SOURCES = {
    "package": "R's package",
    "converged": "R's package, converged",
    "formula": "a formula of rparity's",
}


def quantity_table(report: Findings) -> Table:
    """Return a row for each quantity, with its verdict and tolerance."""
    judged = list(report.quantities.values())
    columns: dict[str, list[str]] = {
        "Quantity": [quantity_title(report, each.name) for each in judged],
        "Verdict": [each.verdict for each in judged],
        "Values": [f"{x.rows or max(np.size(x.python), np.size(x.r)):,}" for x in judged],
        "Rows that differ": [f"{x.rows_differing:,}" * bool(x.rows) for x in judged],
        "Digits that agree": [show_digits(each.digits) for each in judged],
        "With R's default": [show_digits(each.default_digits) for each in judged],
        "Tolerance": [_tolerance(each) for each in judged],
        "R's value is from": [_source(report, each) for each in judged if not report.case.paired],
    }
    columns = {name: texts for name, texts in columns.items() if any(texts)}
    return Table(
        "How closely each quantity agrees",
        list(columns),
        list(zip(*columns.values(), strict=True)),
        [name.startswith(("Values", "Rows", "Digits", "With")) for name in columns],
        [[each.verdict * (name == "Verdict") for name in columns] for each in judged],
    )


def published_table(report: Findings) -> Table:
    """Return each printed figure beside what each side gives."""
    sides = [side for side in _SIDES if any(side in each.values for each in report.published)]
    verdicts = {"matches": "agree", "differs": "differ"}
    rows = [
        [each.label, each.printed, *(_figure(each.values.get(s, ())) for s in sides), each.status]
        for each in report.published
    ]
    return Table(
        "Printed figures",
        ["Figure", "As printed", *(_SIDES[side] for side in sides), "Outcome"],
        rows,
        [False, True, *(True for _ in sides), False],
        [["", *[verdicts.get(row[-1], "inconclusive")] * (len(row) - 1)] for row in rows],
    )


def column_table(columns: Sequence[ColumnSummary]) -> Table:
    """Return how each column was read. Both sides get the same cells, so only a reader can tell."""
    rows = [
        [
            column.name,
            column.kind,
            ", ".join(column.level_names) or (f"{column.levels:,} levels" if column.levels else ""),
            f"{column.missing:,}",
        ]
        for column in columns
    ]
    header = ["Column", "Read as", "Levels, in order", "Missing"]
    return Table("How each column was read", header, rows, [False, False, False, True])


def result_tables(report: Findings) -> Iterator[Table]:
    """Yield the tables of rparity's own result, as a paper would print them."""
    for title, frame in report.result.tables().items() if report.result else ():
        shown = frame.head(_MOST_ROWS)
        index = shown.index.to_frame() if not isinstance(shown.index, pd.RangeIndex) else None
        columns = [*(index.items() if index is not None else ()), *shown.items()]
        names = [*(shown.index.names if index is not None else ()), *shown.columns]
        texts = [[_paper_text(cell) for cell in column] for _, column in columns]
        yield Table(
            title,
            ["" if name is None else label_text(name) for name in names],
            list(zip(*texts, strict=True)),
            [column.dtype.kind in "iuf" for _, column in columns],
            footnote=f"The first {_MOST_ROWS} of {len(frame):,} rows." * (len(frame) > _MOST_ROWS),
        )


def _source(report: Findings, judged: QuantityReport) -> str:
    if report.case.r and judged.r_source != "formula":
        return "the author's R code"
    return _SOURCES[judged.r_source] if report.sources_known else "not recorded"


def _tolerance(judged: QuantityReport) -> str:
    if judged.overridden:
        return f"{judged.tolerance}, set by the author"
    mixed = any(
        rule.kind is not judged.quantity.rule.kind for rule in judged.quantity.parts.values()
    )
    return "by the kind of each part" if mixed else str(judged.tolerance)


def _figure(numbers: tuple[float, ...]) -> str:
    first, *rest = [show_number(each) for each in numbers] or [""]
    return f"{first} ({', '.join(rest)})" if rest else first


def _paper_text(cell: object) -> str:
    if cell is None or cell is pd.NA or (isinstance(cell, float) and np.isnan(cell)):
        return ""
    if not isinstance(cell, float):
        return label_text(cell)
    return f"{cell:.2f}" if 100 <= abs(cell) < 1e9 and cell % 1 else show_number(cell, 1)
