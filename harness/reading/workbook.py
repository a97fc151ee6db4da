"""Excel and OpenDocument workbooks."""

from datetime import datetime, time
from pathlib import Path
from typing import Any

import numpy as np
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ...methods.core import limits
from ...methods.core.errors import InputError, listed, suggestion
from .header import HEAD_ROWS, find_header
from .layout import grid_table
from .raw import Cells, RawTable, cleaned, rows_text
from .settings import Format, Settings, advice
from .source import check_shape, reading_as
from .xlsx import check_archive, inspect_sheet


def read(path: Path, kind: Format, settings: Settings) -> RawTable:
    with reading_as("a workbook"), path.open("rb") as file:
        check_archive(path)
        book = CalamineWorkbook.from_filelike(file)
        sheet, notes = _chosen_sheet(path, book, settings.sheet)
        rows = sheet.to_python(skip_empty_area=False)
        merged = sheet.merged_cell_ranges if _reports_merges(path) else ()
    head = [
        [cleaned(_text(cell)) for cell in row] for row in rows[: (settings.header or 0) + HEAD_ROWS]
    ]
    header = find_header(head, settings)
    notes += _fill_merged(rows, merged, header)
    columns = [_cells(column) for column in zip(*rows[header:], strict=True)]
    names = head[header - 1] if header else []
    # A table may start further right than column A.
    margin = sheet.start[1] if sheet.start else 0
    table = grid_table(names[margin:], columns[margin:], header, settings)
    table.notes[:0] = notes
    return table


def _reports_merges(path: Path) -> bool:
    return path.suffix.lower() != ".ods"


def _chosen_sheet(path: Path, book: Any, wanted: str | int | None) -> tuple[Any, list[str]]:
    names = book.sheet_names
    shown = [
        each.name
        for each in book.sheets_metadata
        if each.visible == SheetVisibleEnum.Visible and each.typ == SheetTypeEnum.WorkSheet
    ]
    if wanted is not None:
        shown = [dict[object, str](enumerate(names, 1)).get(wanted, str(wanted))]
        if shown[0] not in names:
            raise InputError(f"it has no sheet {wanted!r}. {suggestion(wanted, names)}")
    found = []
    for name in shown:
        notes = inspect_sheet(path, name)
        sheet = book.get_sheet_by_name(name, load_merged_cells=_reports_merges(path))
        check_shape(sheet.height, sheet.width, limits.SHEET_CELLS)
        others = [repr(other) for other in shown if other != name]
        choice = f" To read {listed(others)} instead, {advice('sheet')}." if others else ""
        if sheet.height:
            found.append((sheet, [f"Read the sheet {name!r}.{choice}", *notes]))
        # A cover sheet has a line or a column of text, and no table.
        if min(sheet.height, sheet.width) > 1:
            return found[-1]
    if not found:
        raise InputError("its sheets are empty." if wanted is None else "that sheet is empty.")
    return found[0]


def _fill_merged(rows: list[list[Any]], merged: Any, header: int) -> list[str]:
    """Cells merged down a column show one value for all their rows, but store it in the first."""
    changed = []
    for (top, left), (bottom, right) in merged:
        if left == right and header <= top < len(rows) and left < len(rows[top]):
            for row in range(top + 1, min(bottom + 1, len(rows))):
                rows[row][left] = rows[top][left]
                changed.append(row + 1)
    lines = sorted(set(changed))
    return [f"Merged cells gave their value to {rows_text(lines)}."] if lines else []


def _cells(column: tuple[Any, ...]) -> Cells:
    numbers = np.array([cell if type(cell) in (float, int) else np.nan for cell in column], float)
    return Cells.of([_text(cell) for cell in column], numbers)


def _text(cell: Any) -> str:
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, float):
        return f"{cell:.15g}"
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return str(cell)
