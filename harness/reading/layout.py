"""Make a table from the cells of a sheet or text file, without the rows that are not data."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from ...methods.core.arrays import Flags, Ints
from ...methods.core.errors import InputError, at_row
from ...methods.core.rtypes.stray_text import is_number, means_missing
from .header import refuse_second_header
from .raw import Cells, RawColumn, RawTable, cleaned, rows_text
from .settings import Settings, advice

_MOST_FOOTNOTES = 20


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
    counts = np.atleast_2d(filled).sum(axis=0)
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
        refuse_second_header(columns, lines)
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
    blank = lines[~keep & (lines < lines[keep][-1])]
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
    first = next(column for column in columns if column.filled().any())
    if settings.skip is None and (footnotes := _footnotes(first, counts, keep)):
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
            at_row(lines[row])
            + f": the table has {width} columns, but this row has {lengths[row]}. "
            + remedy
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
