"""The slips that lose or multiply rows."""

from collections.abc import Iterator

import numpy as np

from ....methods.core.arrays import Flags
from ....methods.core.errors import listed
from ...base.pairing import paired_names
from ...compare.tables.columns import Column, alike, read_column
from ...compare.tables.judge import ROWS
from ...compare.tables.keys import group_by
from ...compare.tables.matched import Matched
from ...model.findings import Cause
from .cut_points import FIX, MANY_ROWS, is_cut, spelled


def row_causes(matched: Matched) -> Iterator[Cause | None]:
    """Yield the cause of each set of rows without partners, or None where none is shown."""
    rows, titles = matched.rows, matched.paired.sides
    for side in (0, 1):
        if len(rows.surplus[side]):
            yield _multiplied(matched, side)
        if len(rows.alone[side]):
            extra = np.zeros(matched.sides[side].rows, dtype=bool)
            extra[rows.alone[side]] = True
            lead = f"The rows that {titles[1 - side]} lacks are exactly those"
            # Where both have rows of their own, the keys themselves may have changed.
            is_lost = rows.count and not len(rows.alone[1 - side])
            found = _missing(matched, side, extra, lead) if is_lost else None
            yield found or (_filtered(matched, side, extra, lead) if is_lost else None)


def _multiplied(matched: Matched, side: int) -> Cause | None:
    rows, titles = matched.rows, matched.paired.sides
    if len(rows.repeated[1 - side]):
        return None
    count = len(rows.surplus[side])
    names = matched.layout.shared
    copies = np.ones(count, dtype=bool)
    frame = matched.sides[side].columns
    for name, table in matched.paired.earlier.items():
        shared = paired_names(names, map(str, table.columns))
        if len(table) >= matched.sides[side].rows or len(shared) < 2:
            continue
        for own, other in shared.items():
            if _repeats_as(read_column(frame[own]), read_column(table[other]), matched, side):
                return Cause(
                    "join",
                    f"{titles[side]} has {count:,} more rows, multiplied by a join: their {own} is "
                    f"repeated in {name}.",
                    f"make {own} unique in {name} before the join.",
                )
    for name in names:
        groups = group_by(*matched.whole(name))
        copies &= groups.counts[1 - side][groups.sides[side][rows.surplus[side]]] > 0
    if not copies.all():
        return None
    return Cause(
        "join",
        f"{titles[side]} has {count:,} more rows, each with the key of another, as when a join "
        "multiplies rows or duplicates are not dropped.",
        'check the join with validate="m:1" in pandas, or relationship = "many-to-one" in dplyr.',
    )


def _repeats_as(own: Column, other: Column, matched: Matched, side: int) -> bool:
    """Say whether the surplus rows have just those values that the other table repeats."""
    groups = group_by(*alike(own, other))
    repeated = np.flatnonzero((groups.counts[1] > 1) & (groups.counts[0] > 0))
    return np.array_equal(np.unique(groups.sides[0][matched.rows.surplus[side]]), repeated)


def _missing(matched: Matched, side: int, extra: Flags, lead: str) -> Cause | None:
    columns = matched.sides[side].columns
    gaps = {name: read_column(each).missing for name, each in columns.items()}
    # A column that is missing in a row that was kept is not why others went.
    gaps = {name: x for name, x in gaps.items() if x.any() and not x[~extra].any()}
    in_key = [name for name in gaps if name in matched.rows.key]
    if in_key and np.any([gaps[name] for name in in_key], axis=0)[extra].all():
        if matched.paired.follows and not _had_gaps(matched, in_key, side):
            return None
        return Cause(
            "missing-group",
            f"{lead} whose {listed(in_key)} is missing: it has dropped the missing group.",
            "keep that group on both sides, or on neither. pandas' groupby drops it unless "
            "dropna=False, as R's table and aggregate do; dplyr keeps it.",
        )
    exact = [name for name, x in gaps.items() if x[extra].all()]
    if exact and (joined := _joined(matched, side, extra, exact)):
        return Cause(
            "join",
            f"{lead} whose {joined[1]} is not in {joined[0]}: they were lost by an inner join.",
            "use the same kind of join. merge is inner by default, in pandas and in R.",
        )
    if not (gaps and np.any(list(gaps.values()), axis=0)[extra].all()):
        return None
    return Cause(
        "rows-used",
        f"{lead} with a missing value in {listed(exact or gaps)}, as after an inner join, a "
        "filter, or dropping incomplete rows.",
        "keep those rows on both sides, or on neither.",
    )


def _had_gaps(matched: Matched, names: list[str], side: int) -> bool:
    """Say whether both sides had the missing group, which an earlier slip could lose or make."""
    paired = matched.paired
    gaps = {
        name: bool(x[names].isna().any(axis=None))
        for name, x in paired.earlier.items()
        if set(names) <= set(x.columns)
    }
    suspects = [x for x in gaps if {ROWS, *names} & set(paired.differing.get(x, ()))]
    return any(gaps.values()) and all(side == 1 and gaps[x] for x in suspects)


def _joined(
    matched: Matched, side: int, extra: Flags, missing: list[str]
) -> tuple[str, str] | None:
    """Find an earlier table that brought the missing columns, and lacks just the lost rows."""
    columns = matched.sides[side].columns
    for name, table in matched.paired.earlier.items():
        shared = paired_names(columns, map(str, table.columns))
        brought = shared.keys() & missing if len(shared) < len(columns) else set()
        for own in (each for each in shared if brought - {each}):
            groups = group_by(*alike(read_column(columns[own]), read_column(table[shared[own]])))
            if np.array_equal(groups.counts[1][groups.sides[0]] == 0, extra):
                return name, own
    return None


def _filtered(matched: Matched, side: int, extra: Flags, lead: str) -> Cause | None:
    if len(extra) < MANY_ROWS:
        return None
    for name, series in matched.sides[side].columns.items():
        column = read_column(series)
        if column.kind == "text" or column.missing[extra].any():
            continue
        cuts, kept = np.unique(column.cells[extra]), column.cells[~extra & ~column.missing]
        distinct = len(np.unique(kept))
        # A first or last row is at an end of any running number.
        if len(cuts) > 2 or distinct < 3 or (distinct == len(kept) and not (kept % 1).any()):
            continue
        ends = np.count_nonzero(cuts < kept.min()), np.count_nonzero(cuts > kept.max())
        if max(ends) == 1 and sum(ends) == len(cuts) and all(is_cut(column, x) for x in cuts):
            text = f"{lead} whose {name} is {spelled(column, cuts)}, the boundary of its range."
            return Cause("cut-point", text, FIX)
    return None
