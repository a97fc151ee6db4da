"""Find Ward's merges without a table of distances.

R always merges the first pair, in row order, among those at the least squared distance. Distances
between centroids settle every choice but a close call, where R's own arithmetic is retraced.
"""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Flags, Floats, Ints
from ...core.compiled import compiled
from .centroids import (
    Centroids,
    centroids_of,
    close_to,
    drop_first,
    fill_distances,
    join,
    least_place,
)
from .lance_williams import Memory, Nodes, leaves, retraced


class _Queue(NamedTuple):
    """By place: each cluster that is left, and its nearest among the later ones."""

    nodes: Ints
    nearest: Ints
    gaps: Floats
    """Once the nearest has merged this is a lower bound, since a merge brings nothing closer."""
    exact: Flags
    """The gap was in a close call, so it has R's rounding."""


def find_merges(points: Floats, sizes: Floats) -> tuple[Ints, Floats, Flags]:
    """Return each merge's two first rows, its squared distance, and whether it was contested."""
    count = len(points)
    queue = _Queue(np.arange(count), np.full(count, -1), np.zeros(count), np.zeros(count, bool))
    pairs, squares = np.empty((count - 1, 2), np.int64), np.empty(count - 1)
    contested = np.zeros(count - 1, bool)
    _merge_all(queue, centroids_of(points, sizes), leaves(points, sizes), pairs, squares, contested)
    return pairs, squares, contested


@compiled(cost=lambda queue, centroids, *rest: 2e-6 * len(queue.nodes) * centroids.points.size)
def _merge_all(
    queue: _Queue,
    centroids: Centroids,
    nodes: Nodes,
    pairs: Ints,
    squares: Floats,
    contested: Flags,
) -> None:
    count, memory = len(queue.nodes), {-1: 0.0}
    from_i, from_j = np.empty(count), np.empty(count)
    # The last flag is that of a nearest that has not been looked for yet.
    gone = np.zeros(2 * count, np.bool_)
    gone[-1] = True
    for step in range(count - 1):
        left, new = count - step, count + step
        at = _next_merge(queue, centroids, nodes, memory, gone, from_i[:left])
        i, j, place = queue.nodes[at], queue.nearest[at], at + 1
        while queue.nodes[place] != j:
            place += 1
        pairs[step, 0], pairs[step, 1] = centroids.first_rows[at], centroids.first_rows[place]
        squares[step] = least = queue.gaps[at]
        nodes.parts[new, 0], nodes.parts[new, 1] = i, j
        nodes.sizes[new], gone[i], gone[j] = nodes.sizes[i] + nodes.sizes[j], True, True
        if queue.exact[at]:
            nodes.squares[new], bound = least, close_to(least)
            fill_distances(centroids, at, 0, least, from_i[:left])
            fill_distances(centroids, place, 0, least, from_j[:left])
            for k in range(left):
                if min(from_i[k], from_j[k]) <= bound and k not in (at, place):
                    contested[step] = True
                    # Among three equal distances, rounding can bring the merged cluster closer.
                    if k < at and max(from_i[k], from_j[k]) <= bound:
                        joint = retraced(nodes, queue.nodes[k], new, memory)
                        if joint < queue.gaps[k]:
                            queue.nearest[k], queue.gaps[k] = new, joint
        queue.nodes[at] = new
        join(centroids, at, place, left)
        drop_first(queue.nodes[place:left])
        drop_first(queue.nearest[place:left])
        drop_first(queue.gaps[place:left])
        drop_first(queue.exact[place:left])


@compiled()
def _next_merge(
    queue: _Queue, centroids: Centroids, nodes: Nodes, memory: Memory, gone: Flags, room: Floats
) -> int:
    """Return the place of the first cluster whose gap is the least. ``room`` has one for each."""
    gaps, stale = queue.gaps[: len(room) - 1], True
    while stale:
        at, stale, tied = least_place(gaps), False, 0
        bound = close_to(gaps[at])
        for k in range(len(gaps)):
            if gaps[k] <= bound:
                tied += 1
                if gone[queue.nearest[k]]:
                    _renew(queue, centroids, nodes, memory, k, room[k + 1 :])
                    stale = True
    if tied == 1:
        return at
    for k in range(len(gaps)):
        if gaps[k] <= bound and not queue.exact[k]:
            gaps[k] = retraced(nodes, queue.nodes[k], queue.nearest[k], memory)
            queue.exact[k] = True
    return least_place(gaps)


@compiled()
def _renew(
    queue: _Queue, centroids: Centroids, nodes: Nodes, memory: Memory, at: int, distances: Floats
) -> None:
    """Find a cluster's nearest among the later ones."""
    fill_distances(centroids, at, at + 1, 0.0, distances)
    later, best = queue.nodes[at + 1 :], least_place(distances)
    bound, tied = close_to(distances[best]), 0
    for k in range(len(distances)):
        tied += distances[k] <= bound
    if tied > 1:
        for k in range(len(distances)):
            if distances[k] <= bound:
                distances[k] = retraced(nodes, queue.nodes[at], later[k], memory)
        best = least_place(distances)
    queue.nearest[at], queue.gaps[at], queue.exact[at] = later[best], distances[best], tied > 1
