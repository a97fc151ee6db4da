"""Excel and OpenDocument workbooks."""

import re
import zipfile
from datetime import datetime, time
from pathlib import Path
from typing import Any

import numpy as np
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ...methods.core import limits
from ...methods.core.errors import InputError, suggestion
from .layout import HEAD_ROWS, find_header, grid_table
from .raw import Cells, RawTable, cleaned, listed, rows_text
from .settings import Format, Settings, advice
from .source import check_shape, check_size, reading_as

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})([0-9]{1,9})"[^>]*(?<!/)>(?!</)')


def read(path: Path, kind: Format, settings: Settings) -> RawTable:
    with reading_as("a workbook"), path.open("rb") as file:
        _check_extent(path)
        book = CalamineWorkbook.from_filelike(file)
        sheet, note = _chosen_sheet(book, settings.sheet)
        rows = sheet.to_python(skip_empty_area=False)
        merged = sheet.merged_cell_ranges or []
    head = [
        [cleaned(_text(cell)) for cell in row] for row in rows[: (settings.header or 0) + HEAD_ROWS]
    ]
    header = find_header(head, settings)
    notes = [note, *_fill_merged(rows, merged, header)]
    columns = [_cells(column) for column in zip(*rows[header:], strict=True)]
    names = head[header - 1] if header else []
    # A table may start further right than column A.
    margin = sheet.start[1] if sheet.start else 0
    table = grid_table(names[margin:], columns[margin:], header, settings)
    table.notes[:0] = notes
    return table


def _check_extent(path: Path) -> None:
    """One stray cell far from the table makes the library allocate all the cells between."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        check_size(sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                continue
            rows, columns, carried = 0, 0, b""
            with archive.open(name) as sheet:
                while chunk := sheet.read(1 << 22):
                    if found := _FILLED_CELL.findall(carried + chunk):
                        letters, numbers = map(set, zip(*found, strict=True))
                        rows = max(rows, *map(int, numbers))
                        columns = max(columns, *map(_column_number, letters))
                        check_shape(rows, columns, limits.SHEET_CELLS)
                    carried = chunk[-200:]


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**power for power, letter in enumerate(reversed(letters)))


def _chosen_sheet(book: Any, wanted: str | int | None) -> tuple[Any, str]:
    names = book.sheet_names
    if wanted is not None:
        name = names[wanted - 1] if wanted in range(1, len(names) + 1) else str(wanted)
        if name not in names:
            raise InputError(f"it has no sheet {wanted!r}. {suggestion(wanted, names)}")
        return book.get_sheet_by_name(name), f"Read the sheet {name!r}."
    shown = [
        each.name
        for each in book.sheets_metadata
        if each.visible == SheetVisibleEnum.Visible and each.typ == SheetTypeEnum.WorkSheet
    ]
    sheets = {name: sheet for name in shown if (sheet := book.get_sheet_by_name(name)).height}
    if not sheets:
        raise InputError("its sheets are empty.")
    # A cover sheet has a line or a column of text, and no table.
    tables = [name for name, sheet in sheets.items() if min(sheet.height, sheet.width) > 1]
    name = (tables or list(sheets))[0]
    others = [repr(other) for other in sheets if other != name]
    choice = f" To read {listed(others)} instead, {advice('sheet')}." if others else ""
    return sheets[name], f"Read the sheet {name!r}.{choice}"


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
