"""Show that two sides put a boundary value on opposite sides of a cut."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ....methods.core.arrays import Flags, Floats, Ints
from ....methods.core.errors import listed
from ...compare.tables.columns import Column, read_column
from ...compare.tables.judge import TableComparison
from ...compare.tables.keys import ID_NAME, group_by
from ...model.findings import Cause

MANY_ROWS = 20
"""A shorter table is taken for a summary."""
FIX = (
    "put the boundary on one side in both: > against >=, or the closed end of a band (right and "
    "include_lowest in pd.cut, right and include.lowest in cut)."
)
_MOST_CUTS, _MOST_STRATA = 12, 6


def measurements(comparison: TableComparison, besides: str) -> Iterator[tuple[str, Column]]:
    """Yield the other columns of numbers or times that do not differ, in the paired rows."""
    for name, column in _other_columns(comparison, besides):
        # A running number follows whatever the rows are sorted by.
        if column.kind != "text" and not (
            name in comparison.matched.rows.key and ID_NAME.search(name)
        ):
            yield name, column


def cut_point(
    comparison: TableComparison, name: str, columns: tuple[Column, Column]
) -> Cause | None:
    """Find the column of which this one is a step function, with the sides apart only at steps."""
    groups = group_by(*columns)
    ours, theirs = groups.sides
    if max(groups.distinct) > _MOST_CUTS + 2 or len(ours) < 2 * max(groups.distinct):
        return None
    if comparison.matched.paired.follows and len(ours) < MANY_ROWS:
        return None
    at, gaps = comparison.failing[name], columns[0].missing | columns[1].missing
    for source, column in measurements(comparison, name):
        cuts = np.unique(column.cells[at])
        if len(cuts) > _MOST_CUTS or not all(is_cut(column, cut) for cut in cuts):
            continue
        for strata in _strata(comparison, name, len(ours)):
            parts = (strata == each for each in np.unique(strata[at]))
            if all(_steps(column.cells[x], ours[x], theirs[x], gaps[x]) for x in parts):
                return Cause(
                    "cut-point",
                    f"{name} differs only where {source} is exactly {spelled(column, cuts)}. One "
                    "side puts that boundary with the values above it, and the other does not.",
                    FIX,
                )
    return None


def is_cut(column: Column, value: float) -> bool:
    """Say whether code could name a value: it is round, or several rows have it, or the median."""
    if not np.isfinite(value):
        return False
    return bool(
        float(f"{value:.3g}") == value
        or (column.cells == value).sum() > 1
        or value == np.nanmedian(column.cells)
    )


def spelled(column: Column, cuts: Floats) -> str:
    """Spell the boundaries that are round constants. Any other may be one person's value."""
    names = (_constant(column, float(cut)) or "a value that is not shown" for cut in cuts)
    return listed(dict.fromkeys(names), _MOST_CUTS)


def _constant(column: Column, cut: float) -> str:
    if column.kind == "time":
        text = f"{pd.Timestamp(int(cut), unit='us'):%Y-%m-%d}"
        is_round = cut % 86_400e6 == 0 and text.endswith(("01-01", "12-31"))
    else:
        number = cut / 86_400 if column.kind == "duration" else cut
        text = f"{number:g}" + " days" * (column.kind == "duration")
        # Two digits, or three that end in 5.
        is_round = float(f"{number:.2e}") == number and f"{abs(number):.2e}"[3] in "05"
    return text if is_round else "its median" if cut == np.nanmedian(column.cells) else ""


def _other_columns(comparison: TableComparison, besides: str) -> Iterator[tuple[str, Column]]:
    matched, seen = comparison.matched, {besides, *comparison.failing}
    for side, rows in zip(matched.sides, matched.rows.paired, strict=True):
        for name in [each for each in side.columns if each not in seen]:
            seen.add(name)
            yield name, read_column(side.columns[name]).take(rows)


def _strata(comparison: TableComparison, besides: str, rows: int) -> Iterator[Ints]:
    """A cut may hold within groups only, as when it depends on sex or is joined by "and"."""
    yield np.zeros(rows, dtype=np.int64)
    for _, column in _other_columns(comparison, besides) if rows >= MANY_ROWS else ():
        groups = group_by(column, column.take(slice(0)))
        if 1 < groups.distinct[0] <= _MOST_STRATA:
            yield groups.codes


def _steps(x: Floats, ours: Ints, theirs: Ints, gaps: Flags) -> bool:
    known = ~np.isnan(x)
    values, first, place = np.unique(x[known], return_index=True, return_inverse=True)
    ours, theirs, gaps = ours[known], theirs[known], gaps[known]
    a, b = ours[first], theirs[first]
    if len(values) < 3 or (a[place] != ours).any() or (b[place] != theirs).any():
        return False
    # A band is one run of values, though "outside" may come twice. Among a few codes, that
    # is only a list of them.
    again = len(values) > _MOST_CUTS or gaps.any()
    if any(np.count_nonzero(np.diff(x)) >= len(np.unique(x)) + again for x in (a, b)):
        return False
    for at in np.flatnonzero(a != b):
        if at in (0, len(a) - 1):
            beside = 1 if at == 0 else at - 1
            is_step = a[beside] == b[beside] and a[beside] in (a[at], b[at])
            # Past the last value nothing shows the other band, unless it is the missing one.
            if not (is_step and (gaps[first[at]] or np.count_nonzero(place == at) > 1)):
                return False
            continue
        below, above = at - 1, at + 1
        if a[below] != b[below] or a[above] != b[above] or {a[at], b[at]} != {a[below], a[above]}:
            return False
    return bool((a != b).any())
