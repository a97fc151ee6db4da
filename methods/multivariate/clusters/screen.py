"""Find most rows' nearest centres in single precision, and tell which rows that leaves in doubt.

A sweep over many rows waits for memory, so it reads a copy of half the size, laid out in tiles.
The copy is measured from the first row, so that a column far from zero keeps its digits.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Floats, Ints
from ...core.compiled import compiled

Singles = NDArray[np.float32]

DOUBTFUL, UNPLACED = -1, -2
EPS = float(np.finfo(np.float32).eps)
SMALLEST, _LARGEST = 1e-18, 1e37
"""A distance whose square may underflow, and a square that is about to overflow."""
_TILE, _BATCH = 64, 16
"""A tile has so few rows that the processor can read ahead. A batch of tiles stays cached."""

# In a small kernel, counting references to its slices would cost more than its work.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract"}, "_nrt": False}
allocation_free: Any = compiled(**_OPTIONS)


def tiled(columns: Floats) -> tuple[Singles, Floats]:
    """Return the copy by tile, column and row, and the length of each row in it."""
    width, n = columns.shape
    tiles = _aligned_zeros((-(-n // _TILE), -(-width // 4) * 4, _TILE))
    squares = np.zeros(n)
    _fill(columns, tiles, squares)
    return tiles, np.sqrt(squares, out=squares)


def scratch(k: int) -> Singles:
    """Return the room that ``screen`` needs for ``k`` centres."""
    return _aligned_zeros((k + 2, _BATCH * _TILE))


def _aligned_zeros(shape: tuple[int, ...]) -> Singles:
    """Start on a cache line, so that no load straddles two."""
    size = math.prod(shape)
    room = np.zeros(size + 16, np.float32)
    return room[-room.ctypes.data % 64 // 4 :][:size].reshape(shape)


@allocation_free
def _fill(columns: Floats, tiles: Singles, squares: Floats) -> None:
    for start in range(0, len(tiles), 4 * _BATCH):
        for j in range(len(columns)):
            for number in range(start, min(start + 4 * _BATCH, len(tiles))):
                rows, origin = slice(number * _TILE, (number + 1) * _TILE), columns[j, 0]
                values, copy, own = columns[j, rows], tiles[number, j], squares[rows]
                for i in range(len(values)):
                    gap = values[i] - origin
                    copy[i] = gap
                    own[i] += gap * gap


@compiled()
def screen(
    tiles: Singles,
    centres: Floats,
    drift: float,
    labels: Ints,
    nearest: Ints,
    change: Floats,
    work: Singles,
) -> Ints:
    """Fill in each row's ``nearest`` centre, or DOUBTFUL if rounding could make it another.

    ``centres`` are measured from the first row, and each may be out by ``drift``. A row that surely
    leaves the cluster in ``labels`` is moved in ``change``, which has the clusters' sums.
    Return the rows that leave, or are in doubt.
    """
    width = tiles.shape[1]
    rounded, radius = np.zeros((len(centres), width), np.float32), 0.0
    for cluster in range(len(centres)):
        square = 0.0
        for j in range(centres.shape[1]):
            rounded[cluster, j] = centres[cluster, j]
            square += centres[cluster, j] ** 2
        radius = np.sqrt(square) if square > radius**2 else radius
    # Twice the most by which rounding the values and the sums can narrow a gap between distances.
    shrink = np.float32(1 - (width + 10) * EPS)
    slack = np.float32(4 * EPS * radius + 2 * drift + SMALLEST)
    unsettled, count = np.empty(len(nearest), np.int64), 0
    for start in range(0, len(tiles), _BATCH):
        batch, rows = tiles[start : start + _BATCH], slice(start * _TILE, (start + _BATCH) * _TILE)
        _distances(batch, rounded, work)
        _choose(work, shrink, slack, nearest[rows])
        found = _follow(batch, labels[rows], nearest[rows], change, unsettled[count:])
        for place in range(count, count + found):
            unsettled[place] += rows.start
        count += found
    return unsettled[:count]


@allocation_free
def _distances(tiles: Singles, centres: Singles, squares: Singles) -> None:
    for cluster in range(len(centres)):
        total = squares[cluster]
        for i in range(len(tiles) * _TILE):
            total[i] = 0
    for number in range(len(tiles)):
        tile, rows = tiles[number], slice(number * _TILE, (number + 1) * _TILE)
        # Four columns at a time, since storing the running total costs more than a term.
        for j in range(0, len(tile), 4):
            w, x, y, z = tile[j], tile[j + 1], tile[j + 2], tile[j + 3]
            for cluster in range(len(centres)):
                total, centre = squares[cluster, rows], centres[cluster]
                p, q, r, s = centre[j], centre[j + 1], centre[j + 2], centre[j + 3]
                for i in range(_TILE):
                    a, b, c, d = w[i] - p, x[i] - q, y[i] - r, z[i] - s
                    total[i] = total[i] + a * a + b * b + c * c + d * d


@allocation_free
def _choose(squares: Singles, shrink: float, slack: float, nearest: Ints) -> None:
    """The last two rows of ``squares`` are scratch. The NaN of an empty cluster never counts."""
    least, second = squares[-2], squares[-1]
    for i in range(len(nearest)):
        least[i] = second[i] = _LARGEST
    for cluster in range(len(squares) - 2):
        total = squares[cluster]
        for i in range(len(nearest)):
            own, lowest, next_lowest, best = total[i], least[i], second[i], nearest[i]
            higher = lowest if own < lowest else own
            second[i] = higher if higher < next_lowest else next_lowest
            least[i] = own if own < lowest else lowest
            nearest[i] = cluster if own < lowest else best
    for i in range(len(nearest)):
        best = nearest[i]
        nearest[i] = best if np.sqrt(second[i]) * shrink > np.sqrt(least[i]) + slack else DOUBTFUL


@allocation_free
def _follow(tiles: Singles, labels: Ints, nearest: Ints, change: Floats, unsettled: Ints) -> int:
    """List and count the unsettled rows. Move the sure ones while their values are in the cache."""
    count = 0
    for i in range(len(labels)):
        unsettled[count] = i
        count += nearest[i] != labels[i]
    for i in unsettled[:count]:
        if nearest[i] != DOUBTFUL and labels[i] != UNPLACED:
            home, other = change[labels[i]], change[nearest[i]]
            values = tiles[i // _TILE, :, i % _TILE]
            for j in range(len(home)):
                value = values[j]
                home[j] -= value
                other[j] += value
    return count
