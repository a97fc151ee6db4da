"""Find the table in a sheet or text file: its header, and the rows that are not data."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from ...methods.core.arrays import Flags, Ints
from ...methods.core.errors import InputError
from ...methods.core.stray_text import is_number, means_missing
from .raw import Cells, RawColumn, RawTable, cleaned, listed, rows_text
from .settings import Settings, advice

HEAD_ROWS = 120
_MOST_FOOTNOTES = 20

Rows = Sequence[Sequence[str]]


def find_header(head: Rows, settings: Settings) -> int:
    """Return the header's row, counted from 1, or 0 where the user says there is none."""
    if settings.header is not None:
        if settings.header > len(head):
            raise InputError(f"header is {settings.header} in [read], but there is no such row.")
        return settings.header
    rows = {
        number: row
        for number, row in enumerate(head, 1)
        if any(row) and number not in (settings.skip or ()) and not row[0].startswith("# ")
    }
    if not rows:
        raise InputError(
            f"its first rows are empty. If the table is further down, {advice('header')}."
        )
    filled = {number: sum(map(bool, row)) for number, row in rows.items()}
    usual = sorted(filled.values())[len(filled) * 3 // 4]
    numeric = _numeric_places(list(rows.values()))
    candidates = []
    for number in (
        number for number in rows if filled[number] > usual / 2 or _names(rows[number], usual)
    ):
        numbers = sum(
            is_number(cell) for place, cell in enumerate(rows[number]) if place in numeric
        )
        if candidates and (numbers > len(numeric) / 2 or not numeric):
            break
        # Below the first, only a row with a word over every column of numbers can be the header.
        if not candidates or _words_over(rows[number], numeric) == len(numeric):
            candidates.append(number)
        if numbers == len(numeric):
            break
    header = max(candidates, key=filled.__getitem__)
    _refuse_numbers_as_names(rows[header], header, numeric)
    return header


def _names(row: Sequence[str], usual: int) -> bool:
    # R and pandas leave the corner above their row names empty.
    return usual == 2 and len(row) == 2 and not row[0]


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
            f"row {header}: the column names would be numbers ({listed(cells, 3)}). If they are, "
            f"{advice(f'header = {header}')}; if the file has no header, header = 0; "
            "if the cells are split wrongly, sep."
        )


def grid_table(
    names: Sequence[str],
    columns: list[Cells],
    header: int,
    settings: Settings,
    *,
    lengths: Ints | None = None,
    sep: str | None = None,
) -> RawTable:
    """Make a table from the cells below the header. ``lengths`` counts each row's fields."""
    names = [cleaned(name) for name in names]
    filled = [column.filled() for column in columns]
    counts = np.sum(filled, axis=0, dtype=np.int32) if filled else np.zeros(0, dtype=np.int32)
    lines = np.arange(len(counts)) + header + 1
    notes = [f"The header is in row {header}; what is above it was skipped."] * (header > 1)
    keep = _data_rows(names, columns, counts, lines, settings, notes)
    if not keep.any():
        raise InputError("there are no rows of data" + " below the header." * bool(header))
    if not keep.all():
        rows = np.flatnonzero(keep)
        columns, lines = [column.take(rows) for column in columns], lines[rows]
        filled = [each[rows] for each in filled]
    if lengths is not None:
        lengths = lengths[keep]
        has_row_names = (
            sep != "," and (lengths == len(names) + 1).all() and filled[len(names)].any()
        )
        if names and has_row_names and pc.count_distinct(columns[0].text).as_py() == len(lines):
            names = ["", *names]
            notes.append("The header is one name short, so the first column holds row names.")
        _refuse_ragged(names, filled, lengths, lines, settings)
    if not header:
        names = [f"V{place + 1}" if each.any() else "" for place, each in enumerate(filled)]
    names += [""] * (len(columns) - len(names))
    columns += [Cells.of([""] * len(lines))] * (len(names) - len(columns))
    if header and settings.skip is None:
        _refuse_second_header(columns, lines)
    kept: dict[int, RawColumn] = {
        place: column
        for place, column in enumerate(columns)
        if names[place] or column.filled().any()
    }
    names = [names[place] or _unnamed(place, columns[place], notes) for place in kept]
    values = [column for name, column in zip(names, kept.values(), strict=True) if name]
    return RawTable([name for name in names if name], values, lines, notes, sep, is_grid=True)


def _data_rows(
    names: list[str],
    columns: list[Cells],
    counts: Ints,
    lines: Ints,
    settings: Settings,
    notes: list[str],
) -> Flags:
    keep = counts > 0
    if not keep.any():
        return keep
    blank = lines[: np.flatnonzero(keep)[-1]][~keep[: np.flatnonzero(keep)[-1]]]
    if len(blank):
        notes.append(f"Skipped blank {rows_text(blank)}.")
    if settings.skip:
        if max(settings.skip) > lines[-1]:
            raise InputError(f"skip in [read] names row {max(settings.skip)}, past the last row.")
        keep &= ~np.isin(lines, settings.skip)
        notes.append(f"Skipped {rows_text(sorted(settings.skip))}, as [read] asks.")
    repeats = keep & (sum(map(bool, names)) > 1)
    for name, column in zip(names, columns, strict=False):
        if repeats.any():
            repeats &= np.asarray(pc.equal(column.text, name))
    if repeats.any():
        keep &= ~repeats
        notes.append(f"Skipped {rows_text(lines[repeats])}, where the header is repeated.")
    if settings.skip is None and (footnotes := _footnotes(columns[0], counts, keep)):
        keep[footnotes] = False
        notes.append(f"Skipped {rows_text(lines[footnotes])}, a remark below the table.")
    return keep


def _footnotes(first: Cells, counts: Ints, keep: Flags) -> list[int]:
    """Return the last rows that hold one remark each, as against an identifier with no answers."""
    rows = np.flatnonzero(keep)
    body = rows[counts[rows] > 1]
    if not len(body):
        return []
    tail = rows[rows > body[-1]].tolist()
    examples = [first.at(row) for row in body[-50:]]
    longest = max(map(len, examples))
    all_numbers = all(is_number(cell) or means_missing(cell) for cell in examples)
    remarks = []
    for row in tail[-_MOST_FOOTNOTES:]:
        cell = first.at(row)
        is_apart = row - body[-1] > len([each for each in tail[-_MOST_FOOTNOTES:] if each <= row])
        is_prose = bool(re.match(r"[#*`†]|\w+: ", cell)) or (
            " " in cell and len(cell) > 2 * longest
        )
        if cell and not is_number(cell) and cell != "NA" and (all_numbers or is_apart or is_prose):
            remarks.append(row)
    return remarks


def _refuse_ragged(
    names: list[str], filled: list[Flags], lengths: Ints, lines: Ints, settings: Settings
) -> None:
    usual = int(np.bincount(lengths).argmax())
    width = len(names) or (int(lengths.max()) if settings.fill else usual)
    named = max((place + 1 for place, name in enumerate(names) if name), default=width)
    long = np.any([lengths > max(width, usual), *filled[width:]], axis=0)
    short = (lengths < named) & (not settings.fill)
    if long.any() or short.any():
        row = int(np.argmax(long | short))
        remedy = (
            f"Put quotes around a cell that holds the separator, or {advice('sep or header')}."
            if long[row]
            else f"If the missing cells are the last ones, {advice('fill = true')}; "
            f"if it is not data, skip = [{lines[row]}]."
        )
        raise InputError(
            f"row {lines[row]}: there are {lengths[row]} cells, but the table has {width} "
            f"columns. {remedy}"
        )


def _refuse_second_header(columns: list[Cells], lines: Ints) -> None:
    head = list(zip(*(column.text[:HEAD_ROWS].to_pylist() for column in columns), strict=True))
    numeric = _numeric_places(head)
    extra = 0
    while extra < len(head) // 2 and _words_over(head[extra], numeric) >= max(len(numeric) / 2, 2):
        extra += 1
    if extra:
        words = [repr(head[0][place]) for place in sorted(numeric) if head[0][place]]
        raise InputError(
            f"row {lines[0]}: there are words ({listed(words, 3)}) where the columns hold numbers. "
            f"If they are units or descriptions, {advice(f'skip = {lines[:extra].tolist()}')}; "
            f"if they are the column names, header = {lines[0]}; if they are data, skip = []."
        )


def _unnamed(place: int, column: Cells, notes: list[str]) -> str:
    """Name a column that has no name. Row numbers, as R and pandas write them, get none."""
    whole = pc.all(pc.match_substring_regex(column.text, r"^[0-9]{1,15}$")).as_py()
    if place == 0 and whole and (np.diff(np.asarray(column.text.cast("int64"))) > 0).all():
        notes.append("The first column has no name and holds row numbers, so it was left out.")
        return ""
    name = f"X{place + 1}" if place else "X"
    notes.append(f"Column {place + 1} has no name, and is called {name}.")
    return name
