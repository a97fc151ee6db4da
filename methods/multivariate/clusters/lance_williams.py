"""Ward's squared distance between two clusters, rounded as R rounds it.

R updates a table of distances at each merge, by Lance and Williams's formula. Which distances are
equal depends on that order of arithmetic, so it is retraced here for one pair of clusters.
"""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.compiled import compiled, routine
from .distances import exact_distance

Memory = dict[int, float]

_EXPAND, _COMBINE, _KEEP_HEIGHT = range(3)
# Only the first few tasks look in the memory: deeper pairs are seldom there.
_SHALLOW = 8


class Nodes(NamedTuple):
    """The clusters so far: the distinct rows, each with its copies, then one for each merge."""

    points: Floats
    sizes: Floats
    parts: Ints
    """For a merge, the node that has the earlier row, and the other."""
    squares: Floats
    """For a merge, R's distance between its parts; NaN until that is needed."""


def leaves(points: Floats, sizes: Floats) -> Nodes:
    """Return the nodes of the distinct rows, with room for those of all merges."""
    total = 2 * len(points) - 1
    parts, squares = np.zeros((total, 2), np.int64), np.full(total, np.nan)
    return Nodes(points, np.resize(sizes, total), parts, squares)


@compiled(error_model="numpy")
def retraced(nodes: Nodes, one: int, other: int, memory: Memory) -> float:
    """Return R's distance between two nodes.

    Without the memory of earlier answers, rows all equally far apart would take cubic time.
    """
    points, sizes, parts, squares = nodes
    if max(one, other) < len(points):
        return _between_rows(points, sizes, min(one, other), max(one, other))
    tasks, values = [(_EXPAND, one, other)], [0.0]
    while tasks:
        task, a, b = tasks.pop()
        older, newer = min(a, b), max(a, b)
        first, second = parts[newer, 0], parts[newer, 1]
        if task == _KEEP_HEIGHT:
            squares[newer] = values.pop()
        elif task == _COMBINE:
            to_j, to_i = values.pop(), values.pop()
            i, j, k = sizes[first], sizes[second], sizes[older]
            values.append(((i + k) * to_i + (j + k) * to_j - k * squares[newer]) / (i + j + k))
        elif newer < len(points):
            values.append(_between_rows(points, sizes, older, newer))
        elif len(tasks) < _SHALLOW and older * len(sizes) + newer in memory:
            values.append(memory[older * len(sizes) + newer])
        else:
            tasks.append((_COMBINE, older, newer))
            tasks.append((_EXPAND, second, older))
            tasks.append((_EXPAND, first, older))
            if np.isnan(squares[newer]):
                tasks.append((_KEEP_HEIGHT, older, newer))
                tasks.append((_EXPAND, first, second))
    memory[min(one, other) * len(sizes) + max(one, other)] = values[-1]
    return values[-1]


@routine(forceinline=True, error_model="numpy")
def _between_rows(points: Floats, sizes: Floats, i: int, j: int) -> float:
    """The copies of row i merge one by one, and then those of the later row j."""
    # R squares the distance that `dist` has rounded.
    root = np.sqrt(exact_distance(points, i, points, j))
    square = single = root * root
    for merged in range(1, int(sizes[i])):
        square = ((merged + 1) * square + 2 * single) / (merged + 2)
    single, size = square, sizes[i]
    for merged in range(1, int(sizes[j])):
        square = ((merged + size) * square + (1 + size) * single) / (merged + 1 + size)
    return float(square)
