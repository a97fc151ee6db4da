"""Find the columns that identify rows, and pair the rows by them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, reduce

import numpy as np
import pandas as pd
import pyarrow as pa

from ....methods.core.arrays import Ints
from .columns import Column, Rows, folded

ID_NAME = re.compile(r"(?i)id$|^id[\W_]|^(subject|patient|participant|person)$")
_FEWEST_TO_TELL = 50
_MOST_LOOSE_COLUMNS = 3
_LAST_BITS = 1e-9
"""Numbers this near fall in one group. That only pairs rows: their cells are still judged."""


@dataclass(frozen=True, eq=False)
class Groups:
    """A number below ``size`` for each row of Python's table, and then of R's."""

    codes: Ints
    size: int
    split: int

    @cached_property
    def sides(self) -> tuple[Ints, Ints]:
        """Each side's numbers."""
        return self.codes[: self.split], self.codes[self.split :]

    @cached_property
    def counts(self) -> list[Ints]:
        """Each side's rows in each group."""
        return [np.bincount(side, minlength=self.size) for side in self.sides]

    @cached_property
    def matched(self) -> int:
        """The number of rows that can have a partner in their group."""
        return int(np.minimum(*self.counts).sum())

    @cached_property
    def distinct(self) -> list[int]:
        """The number of groups on each side."""
        return [int(np.count_nonzero(each)) for each in self.counts]

    def within(self, other: "Groups") -> "Groups":
        """Split each group by another grouping."""
        if self.size == 1:
            return other
        return _compact(self.codes * other.size + other.codes, self.size * other.size, self.split)


@dataclass(frozen=True, eq=False)
class Matching:
    """Which row is which."""

    key: Sequence[str]
    """Empty if no columns identify the rows."""
    paired: tuple[Rows, Rows]
    count: int
    alone: tuple[Ints, Ints]
    """The rows whose key the other side lacks."""
    surplus: tuple[Ints, Ints]
    """The rows whose key the other side has, but fewer times."""
    repeated: tuple[Ints, Ints]
    """The first row of each key that several rows have."""


Columns = Callable[[str], tuple[Column, Column]]
_NONE = np.zeros(0, dtype=np.int64)


def match_by_position(rows: tuple[int, int]) -> Matching:
    """Pair the first row with the first."""
    count = min(rows)
    alone = np.arange(count, rows[0]), np.arange(count, rows[1])
    return Matching((), (slice(count), slice(count)), count, alone, (_NONE, _NONE), (_NONE, _NONE))


def match_rows(
    columns: Columns,
    names: Sequence[str],
    rows: tuple[int, int],
    key: Sequence[str],
    preferred: Sequence[str],
    sample: Callable[[str], Column],
) -> Matching:
    """Pair rows by ``key`` or, without one, by columns that identify them: ``preferred`` first."""
    grouped = cache(lambda name: group_by(*columns(name)))
    whole = Groups(np.zeros(sum(rows), dtype=np.int64), 1, rows[0])
    if key:
        groups = reduce(Groups.within, map(grouped, key), whole)
    else:
        ranks = {name: -1 if name in preferred else _rank(name, sample(name)) for name in names}
        key, groups = _find_key(grouped, ranks, whole, min(rows))
    if groups.distinct == list(rows):
        ours, theirs = _partners(groups)
    else:
        ours, theirs = _partners_among_repeats(
            groups, reduce(Groups.within, map(grouped, names), whole)
        )
    unpaired = _others(ours, rows[0]), _others(theirs, rows[1])
    alone, surplus, repeated = [], [], []
    for side, (codes, left) in enumerate(zip(groups.sides, unpaired, strict=True)):
        known = (groups.counts[1 - side][codes[left]] > 0) & bool(key)
        alone.append(left[~known])
        surplus.append(left[known])
        has_repeats = key and groups.distinct[side] < rows[side]
        again = np.flatnonzero(groups.counts[side][codes] > 1) if has_repeats else _NONE
        repeated.append(again[np.unique(codes[again], return_index=True)[1]])
    paired = _as_slice(ours, rows[0]), _as_slice(theirs, rows[1])
    found = ((each[0], each[1]) for each in (alone, surplus, repeated))
    return Matching(key, paired, len(ours), *found)


def group_by(ours: Column, theirs: Column) -> Groups:
    """Group rows by a column. Texts that differ only in case or padding may share a group."""
    if ours.kind != "text":
        return _by_numbers(np.concatenate([ours.cells, theirs.cells]), len(ours))
    coded = pa.concat_arrays([ours.cells, theirs.cells]).dictionary_encode("encode")
    groups = Groups(coded.indices.to_numpy().astype(np.int64), len(coded.dictionary), len(ours))
    if groups.size == max(groups.distinct):
        return groups
    again = folded(coded.dictionary).dictionary_encode("encode")
    codes = again.indices.to_numpy().astype(np.int64)[groups.codes]
    loose = Groups(codes, len(again.dictionary), len(ours))
    return loose if loose.distinct == groups.distinct else groups


def _by_numbers(numbers: np.ndarray, split: int) -> Groups:
    if len(numbers) and np.isfinite(numbers).all() and (numbers == np.rint(numbers)).all():
        if (size := np.ptp(numbers) + 1) <= 2 * len(numbers):
            return Groups((numbers - numbers.min()).astype(np.int64), int(size), split)
        codes, distinct = pd.factorize(numbers)
        return Groups(codes, len(distinct), split)
    distinct, codes = np.unique(numbers, return_inverse=True)
    whole = distinct == np.rint(distinct)
    with np.errstate(invalid="ignore", over="ignore"):
        near = np.diff(distinct) < _LAST_BITS * np.abs(distinct[1:])
    steps = np.concatenate([[0], np.cumsum(~near | (whole[1:] & whole[:-1]))])
    return Groups(steps[codes], int(steps[-1]) + 1, split)


def _compact(codes: Ints, size: int, split: int) -> Groups:
    if size <= 2 * len(codes):
        return Groups(codes, size, split)
    codes, distinct = pd.factorize(codes)
    return Groups(codes, len(distinct), split)


def _rank(name: str, column: Column) -> int:
    """Identifiers come first, then labels, then counts. A measurement is the last resort."""
    head = column.cells
    if column.kind != "text" and (head[np.isfinite(head)] % 1).any():
        return 4
    if ID_NAME.search(name):
        return 0
    distinct = len(head.unique() if column.kind == "text" else np.unique(head))
    if distinct == len(head) >= _FEWEST_TO_TELL:
        return 1
    return 2 if column.kind in ("text", "time") else 3


def _find_key(
    grouped: Callable[[str], Groups], ranks: dict[str, int], whole: Groups, fewer: int
) -> tuple[list[str], Groups]:
    """Add columns until they identify one side's rows, passing over those that would lose rows.

    A column that differs between the sides would turn changed cells into rows without partners.
    """
    fallback = whole
    for strict in (True, False):
        key, groups = list[str](), whole
        for name in sorted(ranks, key=ranks.__getitem__):
            if not strict and (ranks[name] == 4 or len(key) == _MOST_LOOSE_COLUMNS):
                break
            finer = groups.within(grouped(name))
            least = groups.matched if strict and ranks[name] > 0 else fewer / 2
            if finer.matched < least or (key and finer.distinct == groups.distinct):
                continue
            if not key and fewer > 1 and max(finer.distinct) == 1:
                continue
            key, groups = [*key, name], finer
            if any(n == len(x) > 0 for n, x in zip(groups.distinct, groups.sides, strict=True)):
                return key, groups
        fallback = groups if strict else fallback
    return [], fallback


def _partners(groups: Groups) -> tuple[Ints, Ints]:
    """Pair the rows of groups that hold at most one from each side, in R's order."""
    position = np.full(groups.size, -1)
    position[groups.sides[0]] = np.arange(groups.split)
    ours = position[groups.sides[1]]
    theirs = np.flatnonzero(ours >= 0)
    return ours[theirs], theirs


def _partners_among_repeats(groups: Groups, by_all_columns: Groups) -> tuple[Ints, Ints]:
    """Within a group, pair the rows that are the same, and then the rest in their order."""
    same = _partners(_numbered(by_all_columns))
    left = [_others(rows, len(side)) for rows, side in zip(same, groups.sides, strict=True)]
    codes = np.concatenate([side[rows] for side, rows in zip(groups.sides, left, strict=True)])
    rest = _partners(_numbered(Groups(codes, groups.size, len(left[0]))))
    ours, theirs = (np.concatenate([same[i], left[i][rest[i]]]) for i in (0, 1))
    order = np.argsort(theirs)
    return ours[order], theirs[order]


def _numbered(groups: Groups) -> Groups:
    """Split each group into its first rows, its second rows, and so on."""
    turns = np.concatenate([pd.Series(x).groupby(x).cumcount().to_numpy() for x in groups.sides])
    return groups.within(Groups(turns, int(turns.max(initial=0)) + 1, groups.split))


def _others(rows: Ints, count: int) -> Ints:
    left = np.ones(count, dtype=bool)
    left[rows] = False
    return np.flatnonzero(left)


def _as_slice(rows: Ints, count: int) -> Rows:
    """Rows that are all there, and in order, need no copy."""
    return slice(None) if len(rows) == count and (np.diff(rows) == 1).all() else rows
