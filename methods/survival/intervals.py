"""Sums over risk sets, where each row is at risk for a run of consecutive event times.

The sums go through a binary tree over the event times. A running total would have to subtract the
rows that leave, which loses every digit when their risks dwarf those of the rows that stay.
"""

from collections.abc import Iterator

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.compiled import by_cells, compiled, routine


@routine()
def _nodes(first: int, last: int, size: int) -> Iterator[int]:
    """Yield the tree's nodes that together cover the times from ``first`` up to ``last``."""
    first, last = first + size, last + size
    while first < last:
        if first & 1:
            yield first
        if last & 1:
            yield last - 1
        first, last = (first + 1) >> 1, last >> 1


@compiled(cost=by_cells)
def sum_by(groups: Ints, size: int, weights: Floats, values: Floats) -> Floats:
    """Return the weighted sum of each group's rows."""
    sums = np.zeros((size, values.shape[1]))
    for i in range(len(groups)):
        for j in range(values.shape[1]):
            sums[groups[i], j] += weights[i] * values[i, j]
    return sums


@compiled(cost=by_cells)
def sum_at_times(first: Ints, last: Ints, values: Floats, size: int) -> Floats:
    """For each of ``size`` times, sum the values of the runs that cover it."""
    tree = np.zeros((2 * size, values.shape[1]))
    for i in range(len(first)):
        for node in _nodes(first[i], last[i], size):
            for j in range(values.shape[1]):
                tree[node, j] += values[i, j]
    for node in range(2, 2 * size):
        for j in range(values.shape[1]):
            tree[node, j] += tree[node >> 1, j]
    return tree[size:]


@compiled(cost=by_cells)
def sum_over_runs(first: Ints, last: Ints, values: Floats) -> Floats:
    """For each run, sum the values at its times."""
    size, width = values.shape
    tree, sums = np.zeros((2 * size, width)), np.zeros((len(first), width))
    for node in range(2 * size - 1, 0, -1):
        for j in range(width):
            leaf = node >= size
            tree[node, j] = (
                values[node - size, j] if leaf else tree[2 * node, j] + tree[2 * node + 1, j]
            )
    for i in range(len(first)):
        for node in _nodes(first[i], last[i], size):
            for j in range(width):
                sums[i, j] += tree[node, j]
    return sums


@compiled(cost=by_cells)
def least_over_runs(first: Ints, last: Ints, values: Floats) -> Floats:
    """For each run, return the least value at its times, or infinity if it has none."""
    size = len(values)
    tree, least = np.empty(2 * size), np.full(len(first), np.inf)
    for node in range(2 * size - 1, 0, -1):
        tree[node] = (
            values[node - size] if node >= size else min(tree[2 * node], tree[2 * node + 1])
        )
    for i in range(len(first)):
        for node in _nodes(first[i], last[i], size):
            least[i] = min(least[i], tree[node])
    return least
