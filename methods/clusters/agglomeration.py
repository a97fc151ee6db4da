"""Ward's merges, with ties broken as R breaks them.

R always merges the first pair, in row order, among those at the least squared distance. Which
distances are equal depends on their rounding, so the arithmetic here keeps the order of Lance and
Williams's update.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit

from ..core import limits
from ..core.arrays import Flags, Floats, Ints

_ADVICE = "Cluster a sample, or use kmeans."


@dataclass(frozen=True, eq=False)
class Tree:
    """The merges in order. A cluster goes by the position of its first row."""

    kept: Ints
    absorbed: Ints
    height: Floats
    contested: Flags
    """Another pair, sharing a cluster with the merged one, was as close."""

    def cut(self, k: int) -> Ints:
        """Label the rows from 1, in order of appearance, where k clusters are left."""
        owner = np.arange(len(self.kept) + 1)
        merges = len(owner) - k
        owner[self.absorbed[:merges]] = self.kept[:merges]
        while not np.array_equal(above := owner[owner], owner):
            owner = above
        return np.asarray(np.cumsum(owner == np.arange(len(owner)))[owner], dtype=np.int64)


def agglomerate(points: Floats) -> Tree:
    """Return Ward's tree. Equal rows merge first, so only the distinct ones need distances."""
    limits.check_limit(len(points), limits.WARD_ROWS, "ward was given {} rows", _ADVICE)
    # Adding zero turns -0.0 into 0.0, so that equal rows have equal bytes.
    rows = np.ascontiguousarray(points + 0.0).view(f"V{8 * points.shape[1]}").ravel()
    _, first, group = np.unique(rows, return_index=True, return_inverse=True)
    leader, first = first[group], np.sort(first)
    what = "ward needs the distances between {} distinct rows"
    limits.check_limit(len(first), limits.WARD_POINTS, what, _ADVICE)
    copies = np.argsort(leader, kind="stable")
    copies = copies[leader[copies] != copies]

    sizes = np.bincount(leader)[first].astype(float)
    distances = np.empty(len(first) * (len(first) - 1) // 2)
    _fill_distances(np.ascontiguousarray(points[first].T), sizes, distances)
    kept, absorbed, squares, contested = _merge(distances, sizes)
    return Tree(
        np.concatenate([leader[copies], first[kept]]),
        np.concatenate([copies, first[absorbed]]),
        np.concatenate([np.zeros(len(copies)), np.sqrt(squares)]),
        np.concatenate([np.zeros(len(copies), dtype=bool), contested]),
    )


@njit(inline="always")
def _row_start(i: int, count: int) -> int:
    """Return where the distance from i to j > i is, less j."""
    return i * count - i * (i + 3) // 2 - 1


@njit(cache=True, nogil=True, error_model="numpy")
def _fill_distances(columns: Floats, sizes: Floats, distances: Floats) -> None:
    """Give each pair of distinct rows its squared distance once their copies have merged."""
    count = len(sizes)
    single = np.empty(count)
    for i in range(count - 1):
        start = _row_start(i, count)
        row, size = distances[start + i + 1 : start + count], sizes[i]
        row[:] = 0.0
        for column in columns:
            later, own = column[i + 1 :], column[i]
            for j in range(len(row)):
                row[j] += (own - later[j]) * (own - later[j])
        # R squares the distance that `dist` has rounded.
        for j in range(len(row)):
            root = np.sqrt(row[j])
            row[j] = single[j] = root * root
        for merged in range(1, int(size)):
            for j in range(len(row)):
                row[j] = ((merged + 1) * row[j] + 2 * single[j]) / (merged + 2)
        single[: len(row)] = row
        for j in range(len(row)):
            for merged in range(1, int(sizes[i + 1 + j])):
                row[j] = ((merged + size) * row[j] + (1 + size) * single[j]) / (merged + 1 + size)


@njit(cache=True, nogil=True, error_model="numpy")
def _merge(distances: Floats, sizes: Floats) -> tuple[Ints, Ints, Floats, Flags]:
    count = len(sizes)
    kept, absorbed = np.empty(count - 1, np.int64), np.empty(count - 1, np.int64)
    squares, contested = np.empty(count - 1), np.zeros(count - 1, np.bool_)
    alive, places = np.arange(count), np.empty(count, np.int64)
    from_i, from_j = np.empty(count), np.empty(count)
    # For each cluster: its nearest among the later ones. A stale gap is a lower bound, since a
    # merge brings nothing closer; it is renewed only when it would be the least.
    nearest, gap, stale = np.zeros(count, np.int64), np.zeros(count), np.zeros(count, np.bool_)
    for i in range(count):
        start = _row_start(i, count)
        nearest[i], gap[i] = _nearest(distances, start, alive[i + 1 :])
    for step in range(count - 1):
        living = alive[: count - step]
        while True:
            at = _first_least(gap, living)
            i = living[at]
            if not stale[i]:
                break
            nearest[i], gap[i] = _nearest(distances, _row_start(i, count), living[at + 1 :])
            stale[i] = False
        j, least = nearest[i], gap[i]
        kept[step], absorbed[step], squares[step] = i, j, least
        start_i, start_j, tied = _row_start(i, count), _row_start(j, count), least * (1 + 1e-12)
        # Most of these reads miss the cache. In a loop of their own, many are under way at once.
        for position, k in enumerate(living):
            start_k = _row_start(k, count)
            places[position] = start_k + i if k < i else start_i + max(k, i + 1)
            from_i[position] = distances[places[position]]
            from_j[position] = distances[start_j + k if k > j else start_k + j if k < j else 0]
        for position, k in enumerate(living):
            if k in (i, j):
                continue
            place, to_i, to_j = places[position], from_i[position], from_j[position]
            contested[step] |= min(to_i, to_j) <= tied
            joint = (sizes[i] + sizes[k]) * to_i + (sizes[j] + sizes[k]) * to_j - sizes[k] * least
            distances[place] = joint = joint / (sizes[i] + sizes[j] + sizes[k])
            if k < i and joint < gap[k]:
                nearest[k], gap[k], stale[k] = i, joint, False
            elif nearest[k] == i or nearest[k] == j:
                stale[k] = True
        sizes[i] += sizes[j]
        for position in range(np.searchsorted(living, j), len(living) - 1):
            alive[position] = alive[position + 1]
        nearest[i], gap[i] = _nearest(distances, start_i, alive[at + 1 : len(living) - 1])
        stale[i] = False
    return kept, absorbed, squares, contested


@njit(inline="always")
def _nearest(distances: Floats, start: int, later: Ints) -> tuple[int, float]:
    best, least = 0, np.inf
    for j in later:
        if distances[start + j] < least:
            best, least = j, distances[start + j]
    return best, least


@njit(inline="always")
def _first_least(gap: Floats, living: Ints) -> int:
    best, least = 0, np.inf
    for at in range(len(living)):
        if gap[living[at]] < least:
            best, least = at, gap[living[at]]
    return best
