"""Lloyd's k-means algorithm, which moves the centres after each sweep.

R adds up every cluster afresh in each sweep. Here the sums follow only the rows that move, so the
centres drift from R's by rounding. They are added up as in R again whenever a row's nearest centre
could depend on that, and at the end. ``columns`` is the transpose of the data.
"""

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.compiled import compiled
from .distances import CLOSE, exact_distance
from .screen import DOUBTFUL, EPS, SMALLEST, UNPLACED, Singles, scratch, screen, tiled

_DOUBLE_EPS = float(np.finfo(float).eps)
_ROWS_AT_ONCE = 8192


def lloyd(points: Floats, centres: Floats, labels: Ints, limit: int) -> tuple[int, Floats]:
    """Improve the centres in place and fill ``labels``.

    Return the sweeps, or ``limit + 1``, and each row's squared distance from its centre.
    """
    columns = points.T
    tiles, lengths = tiled(columns)
    # A move adds two errors to a sum: the copy's rounding, and that of adding to a sum of up to
    # all rows. R's own sum has the second for each of its rows.
    error = 2 * _DOUBLE_EPS * (lengths.sum() + len(points) * np.linalg.norm(points[0]))
    sweeps = _sweeps(columns, tiles, lengths, scratch(len(centres)), error, centres, labels, limit)
    return sweeps, _own_squares(columns, labels, centres)


@compiled(error_model="numpy")
def _sweeps(
    columns: Floats,
    tiles: Singles,
    lengths: Floats,
    work: Singles,
    error: float,
    centres: Floats,
    labels: Ints,
    limit: int,
) -> int:
    k, width = centres.shape
    nearest, shifted, change = np.empty_like(labels), np.empty((k, width)), np.empty((k, width))
    sums, sizes, moves = np.empty((tiles.shape[1], k)), np.empty(k), np.zeros((k, 2))
    drift, sweeps = 0.0, limit + 1
    labels.fill(UNPLACED)
    for sweep in range(1, limit + 1):
        for cluster in range(k):
            for j in range(width):
                shifted[cluster, j], change[cluster, j] = centres[cluster, j] - columns[j, 0], 0.0
        rows = screen(tiles, shifted, drift, labels, nearest, change, work)
        while not _settle_doubts(columns, centres, drift, rows, labels, nearest, change):
            _add_up(columns, labels, sums, sizes, centres)
            moves.fill(0.0)
            drift = 0.0
        if sweep == 1:
            for row in range(len(labels)):
                labels[row] = nearest[row]
            _add_up(columns, labels, sums, sizes, centres)
        elif _move(columns, lengths, rows, nearest, change, labels, sums, sizes, moves):
            _divide(sums, sizes, centres)
            for cluster in range(k):
                if sizes[cluster]:
                    share, length = moves[cluster] / sizes[cluster]
                    drift = max(drift, EPS / 2 * length + (error + SMALLEST) * (share + 1))
        else:
            sweeps = sweep
            break
    if drift:
        _add_up(columns, labels, sums, sizes, centres)
    return sweeps


@compiled()
def _settle_doubts(
    columns: Floats,
    centres: Floats,
    drift: float,
    rows: Ints,
    labels: Ints,
    nearest: Ints,
    change: Floats,
) -> bool:
    """Finish ``screen``'s work as R would. Give up at a row that ``drift`` could misplace."""
    for row in rows:
        if nearest[row] != DOUBTFUL:
            continue
        best, least, second = 0, np.inf, np.inf
        for cluster in range(len(centres)):
            distance = exact_distance(columns.T, row, centres, cluster)
            if distance < least:
                best, least, second = cluster, distance, least
            elif distance < second:
                second = distance
        if drift and np.sqrt(second) <= np.sqrt(least) * CLOSE + 2 * drift:
            return False
        nearest[row] = best
        if labels[row] != best and labels[row] != UNPLACED:
            for j in range(len(columns)):
                change[labels[row], j] -= columns[j, row] - columns[j, 0]
                change[best, j] += columns[j, row] - columns[j, 0]
    return True


@compiled()
def _move(
    columns: Floats,
    lengths: Floats,
    rows: Ints,
    nearest: Ints,
    change: Floats,
    labels: Ints,
    sums: Floats,
    sizes: Floats,
    moves: Floats,
) -> bool:
    """Put each row in its nearest cluster, and say if any moved.

    ``moves`` has each cluster's count of moves, and the sum of those rows' lengths.
    """
    before, moved = sizes.copy(), False
    for row in rows:
        home, other = labels[row], nearest[row]
        if home != other:
            labels[row], moved = other, True
            sizes[home] -= 1
            sizes[other] += 1
            for cluster in home, other:
                moves[cluster, 0] += 1
                moves[cluster, 1] += lengths[row]
    for cluster in range(len(sizes)):
        gained = sizes[cluster] - before[cluster]
        for j in range(len(columns)):
            sums[j, cluster] += change[cluster, j] + gained * columns[j, 0]
    return moved


@compiled()
def _add_up(columns: Floats, labels: Ints, sums: Floats, sizes: Floats, centres: Floats) -> None:
    """Sum each cluster's rows in R's order, and set the centres."""
    sums.fill(0.0)
    sizes.fill(0.0)
    for cluster in labels:
        sizes[cluster] += 1
    last = len(columns) - 1
    # Four columns at a time, so that an addition need not wait for the one before.
    for j in range(0, len(sums), 4):
        a, b = columns[j], columns[min(j + 1, last)]
        c, d = columns[min(j + 2, last)], columns[min(j + 3, last)]
        p, q, r, s = sums[j], sums[j + 1], sums[j + 2], sums[j + 3]
        for row in range(len(labels)):
            cluster = np.uint64(labels[row])
            p[cluster] += a[row]
            q[cluster] += b[row]
            r[cluster] += c[row]
            s[cluster] += d[row]
    _divide(sums, sizes, centres)


@compiled()
def _divide(sums: Floats, sizes: Floats, centres: Floats) -> None:
    for cluster in range(len(centres)):
        for j in range(centres.shape[1]):
            centres[cluster, j] = sums[j, cluster] / sizes[cluster] if sizes[cluster] else np.nan


@compiled()
def _own_squares(columns: Floats, labels: Ints, centres: Floats) -> Floats:
    squares = np.zeros(len(labels))
    for first in range(0, len(labels), _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        own, total = labels[rows], squares[rows]
        for j in range(len(columns)):
            values, centre = columns[j, rows], centres[:, j]
            for i in range(len(own)):
                total[i] += (values[i] - centre[np.uint64(own[i])]) ** 2
    return squares
