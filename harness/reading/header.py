"""Find the row of column names, below any title."""

from collections.abc import Sequence

import numpy as np

from ...methods.core.arrays import Ints
from ...methods.core.errors import InputError, at_row, listed
from ...methods.core.rtypes.stray_text import is_number, means_missing
from .raw import Cells
from .settings import Settings, advice

HEAD_ROWS = 120

Rows = Sequence[Sequence[str]]


def find_header(head: Rows, settings: Settings) -> int:
    """Return the header's row, counted from 1, or 0 where the user says there is none.

    It is the fullest row above the first row of numbers, or else the first that is well filled.
    """
    if settings.header is not None:
        if settings.header > len(head):
            raise InputError(f"header is {settings.header} in [read], but there is no such row.")
        return settings.header
    rows = {
        number: row
        for number, row in enumerate(head, 1)
        if any(row) and number not in (settings.skip or ()) and not _is_comment(head, number)
    }
    if not rows:
        raise InputError(f"its first rows are empty. If the table is lower, {advice('header')}.")
    # R and pandas leave the corner above their row names empty, so it counts for a little.
    filled = {number: sum(map(bool, row)) + (not row[0]) / 4 for number, row in rows.items()}
    usual = int(sorted(filled.values())[len(filled) * 3 // 4])
    numeric = _numeric_places(list(rows.values()))
    candidates: list[int] = []
    for number, row in rows.items():
        if filled[number] <= usual / 2:
            continue
        numbers = sum(is_number(cell) for place, cell in enumerate(row) if place in numeric)
        if candidates and numbers > len(numeric) / 2:
            break
        if not candidates or _words_over(row, numeric) == len(numeric):
            candidates.append(number)
        if numbers == len(numeric):
            break
    header = max(candidates, key=filled.__getitem__)
    _refuse_numbers_as_names(rows[header], header, numeric)
    return header


def refuse_second_header(columns: list[Cells], lines: Ints) -> None:
    head = list(zip(*(column.text[:HEAD_ROWS].to_pylist() for column in columns), strict=True))
    numeric = _numeric_places(head)
    extra = 0
    while extra < len(head) // 2 and _words_over(head[extra], numeric) >= max(len(numeric) / 2, 2):
        extra += 1
    if extra:
        words = [repr(head[0][place]) for place in sorted(numeric) if head[0][place]]
        raise InputError(
            at_row(lines[0])
            + f": there are words ({listed(words, 3)}) where the columns hold numbers. "
            f"If they are units or descriptions, {advice(f'skip = {lines[:extra].tolist()}')}; "
            f"if they are the column names, header = {lines[0]}; if they are data, skip = []."
        )


def _is_comment(head: Rows, number: int) -> bool:
    # Directly above numbers, "# of teeth" is a column's name.
    above_numbers = any(is_number(cell) for row in head[number : number + 1] for cell in row)
    return head[number - 1][0].startswith("# ") and not above_numbers


def _numeric_places(rows: Rows) -> set[int]:
    lower = rows[len(rows) // 2 :]
    places = set()
    for place in range(max(map(len, lower), default=0)):
        cells = [row[place] for row in lower if place < len(row) and not means_missing(row[place])]
        if sum(map(is_number, cells)) > len(cells) / 2:
            places.add(place)
    return places


def _words_over(row: Sequence[str], places: set[int]) -> int:
    cells = [cell for place, cell in enumerate(row) if place in places]
    if any(map(is_number, cells)):
        return 0
    return sum(not means_missing(cell) for cell in cells)


def _refuse_numbers_as_names(row: Sequence[str], header: int, numeric: set[int]) -> None:
    cells = [cell for place, cell in enumerate(row) if place in numeric]
    if not any(map(is_number, cells)) or not all(is_number(c) or c in ("", "NA") for c in cells):
        return
    counts_up = all(cell.isdecimal() and len(cell) < 9 for cell in cells) and len(cells) > 2
    if not (counts_up and set(np.diff([int(cell) for cell in cells])) == {1}):
        raise InputError(
            at_row(header)
            + f": the column names would be numbers ({listed(cells, 3)}). If they are, "
            f"{advice(f'header = {header}')}; if the file has no header, header = 0; "
            "if the cells are split wrongly, sep."
        )
