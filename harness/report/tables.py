"""A case's tables, as text."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..base.numbers import show_digits, show_number
from ..base.values import label_text
from ..model.findings import Findings, QuantityReport, RSource
from .blocks import Table
from .frame import quantity_cells
from .people import shown_columns

_MOST_CELLS, _WORST_CELLS = 60, 12
_MOST_ROWS = 130
_SIDES = {"python": "Python", "r": "R", "r_default": "R default"}
_SOURCES = {"package": "package", "converged": "converged", "formula": "our formula"}
_SOURCE_NOTES: dict[RSource, str] = {
    "converged": "Converged: the package's output, with its fit taken to the optimum.",
    "formula": "Our formula: computed in R by rparity's code, not by a package.",
}


def quantity_table(report: Findings) -> Table:
    """Return a row for each quantity, with its verdict and tolerance."""
    judged = list(report.quantities.values())
    with_default = any(each.r_default is not None for each in judged)
    header = [
        "Quantity",
        "Verdict",
        "Digits",
        "R default, digits",
        "Cells",
        "Tolerance",
        "R's value",
    ]
    rows = [
        [
            each.name,
            each.verdict,
            show_digits(each.digits),
            show_digits(each.default_digits) + ("" if each.default_agrees else " \u2020"),
            f"{each.rows or max(np.size(each.python), np.size(each.r)):,}",
            _tolerance(each),
            _source(report, each),
        ]
        for each in judged
    ]
    kept = [j for j in range(len(header)) if with_default or j != 3]
    notes = [text for source, text in _SOURCE_NOTES.items() if report.named_by_source(source)]
    if not all(each.default_agrees for each in judged):
        other = "R as it was asked" if report.follows_library else "converged R"
        notes.append(f"\u2020 R's default call is outside this tolerance of {other}.")
    return Table(
        "Agreement",
        [header[j] for j in kept],
        [[row[j] for j in kept] for row in rows],
        [j in (2, 3, 4) for j in kept],
        [each.verdict for each in judged],
        footnote=" ".join(notes),
    )


def value_table(report: Findings, *, row_level: bool) -> Table:
    """Return the two sides' values, cell by cell."""
    shown = [
        each for each in report.quantities.values() if row_level or not each.quantity.row_level
    ]
    sides = [side for side in _SIDES if any(getattr(each, side) is not None for each in shown)]
    rows, verdicts, cut = [], [], []
    for each in shown:
        cells = quantity_cells(each)
        if len(cells) > _MOST_CELLS:
            cut.append(each.name)
            cells = cells.nlargest(_WORST_CELLS, "excess").sort_index()
        for cell in cells.to_dict("records"):
            values = [_cell_text(cell[side]) for side in sides]
            mark = "" if cell["verdict"] == "agree" else cell["verdict"]
            rows.append([each.name, str(cell["label"]), *values, mark])
            verdicts.append(cell["verdict"])
    notes = [f"Of {', '.join(cut)}, the {_WORST_CELLS} worst cells are shown."] if cut else []
    if hidden := [each.name for each in report.quantities.values() if each not in shown]:
        notes.append(f"Compared, but left out as row-level data: {', '.join(hidden)}.")
    return Table(
        "Values side by side",
        ["Quantity", "Cell", *(_SIDES[side] for side in sides), ""],
        rows,
        [False, False, *(True for _ in sides), False],
        verdicts,
        folded=report.verdict != "differ" and len(rows) > 40,
        footnote=" ".join(notes),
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
        [verdicts.get(each.status, "inconclusive") for each in report.published],
    )


def column_table(report: Findings, *, row_level: bool) -> Table:
    """Return how each column was read. Both sides get the same cells, so only a reader can tell."""
    assert report.data is not None
    rows = [
        [
            column.name,
            column.kind,
            ", ".join(column.level_names) or (f"{column.levels:,} levels" if column.levels else ""),
            f"{column.missing:,}",
        ]
        for column in shown_columns(report.data, row_level=row_level)
    ]
    header = ["Column", "Read as", "Levels, in order", "Missing"]
    folded = report.data.table is None or len(rows) > 15
    return Table(
        "How each column was read", header, rows, [False, False, False, True], folded=folded
    )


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
            folded=len(frame) > 45,
            footnote=f"The first {_MOST_ROWS} of {len(frame):,} rows." * (len(frame) > _MOST_ROWS),
        )


def _source(report: Findings, judged: QuantityReport) -> str:
    if report.case.r:
        return "your code"
    return _SOURCES[judged.r_source] if report.sources_known else "not recorded"


def _tolerance(judged: QuantityReport) -> str:
    if judged.overridden:
        return f"{judged.tolerance}, set by the case"
    mixed = any(
        rule.kind is not judged.quantity.rule.kind for rule in judged.quantity.parts.values()
    )
    return "by the kind of each part" if mixed else str(judged.tolerance)


def _cell_text(cell: float | str | None) -> str:
    return "" if cell is None else show_number(cell, 6)


def _figure(numbers: tuple[float, ...]) -> str:
    first, *rest = [show_number(each) for each in numbers] or [""]
    return f"{first} ({', '.join(rest)})" if rest else first


def _paper_text(cell: object) -> str:
    if cell is None or cell is pd.NA or (isinstance(cell, float) and np.isnan(cell)):
        return ""
    if not isinstance(cell, float):
        return label_text(cell)
    return f"{cell:.2f}" if 100 <= abs(cell) < 1e9 and cell % 1 else show_number(cell, 1)
