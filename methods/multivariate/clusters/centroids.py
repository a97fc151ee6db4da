"""The clusters that are left in Ward's method, and the distances between their centroids.

A scan over all clusters waits for memory, so it reads a copy in single precision. That gives lower
bounds, and only the few that could matter are then computed in full.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Floats, Ints
from ...core.compiled import compiled, routine
from .distances import CLOSE

_EPS = float(np.finfo(np.float32).eps)
# A square that may have lost digits to underflow, and a distance whose single square may have.
_TINY, _SMALLEST = 1e-290, 1e-18

# In a small kernel, counting references to its slices would cost more than its work.
allocation_free: Any = compiled(error_model="numpy", fastmath={"contract"}, _nrt=False)


class Centroids(NamedTuple):
    """A cluster's place is its rank, by first row, among those that are left."""

    points: Floats
    offsets: Floats
    """By first row, the centroid less that row. So it keeps its digits however far from zero."""
    first_rows: Ints
    inverse_sizes: Floats
    """By place, one over the size."""
    singles: NDArray[np.float32]
    """By column and place, the centroid's distance from ``origin``, in ``unit``."""
    origin: Floats
    unit: float
    work: NDArray[np.float32]


def centroids_of(points: Floats, sizes: Floats) -> Centroids:
    """Start with a cluster for each distinct row."""
    origin = np.median(points[:: 1 + len(points) // 16], axis=0)
    unit = float(np.abs(points - origin).max()) or 1.0
    singles = ((points - origin) / unit).T.astype(np.float32, order="C")
    places, work = np.arange(len(points)), np.empty(len(points), np.float32)
    return Centroids(points, np.zeros_like(points), places, 1 / sizes, singles, origin, unit, work)


@allocation_free
def close_to(square: float) -> float:
    """Return the greatest squared distance that rounding could make the lesser of the two."""
    return square * CLOSE + _TINY


@allocation_free
def least_place(values: Floats) -> int:
    """Return where the least value is. None may be negative."""
    # Such numbers have the order of their bits, whose minimum is vectorised.
    bits = values.view(np.int64)
    least = bits[0]
    for k in range(len(bits)):
        least = min(least, bits[k])
    place = 0
    while bits[place] != least:
        place += 1
    return place


@allocation_free
def fill_distances(
    centroids: Centroids, at: int, start: int, reach: float, distances: Floats
) -> None:
    """Fill in the squared distances from one cluster to those from ``start`` on.

    Those past both the least and ``reach`` may be too low, but are still past them.
    """
    _fill_lower_bounds(centroids, at, start, distances)
    nearest = _distance(centroids, at, start + least_place(distances))
    bound = close_to(max(nearest, reach))
    for k in range(len(distances)):
        if distances[k] <= bound:
            distances[k] = _distance(centroids, at, start + k)


@allocation_free
def join(centroids: Centroids, kept: int, absorbed: int, left: int) -> None:
    """Merge two of the ``left`` clusters, and close the place that the absorbed one had."""
    points, offsets, first_rows, inverse_sizes, singles, origin, unit, _ = centroids
    i, j = first_rows[kept], first_rows[absorbed]
    weight = inverse_sizes[kept] / (inverse_sizes[kept] + inverse_sizes[absorbed])
    inverse_sizes[kept] = weight * inverse_sizes[absorbed]
    for column in range(len(singles)):
        offsets[i, column] += weight * _gap(points, offsets, i, j, column)
        singles[column, kept] = (points[i, column] - origin[column] + offsets[i, column]) / unit
        drop_first(singles[column, absorbed:left])
    drop_first(inverse_sizes[absorbed:left])
    drop_first(first_rows[absorbed:left])


@routine(forceinline=True, error_model="numpy", _nrt=False)
def drop_first(values: np.ndarray) -> None:
    """Move the values up by one place."""
    for k in range(len(values) - 1):
        values[k] = values[k + 1]


@allocation_free
def _fill_lower_bounds(centroids: Centroids, at: int, start: int, bounds: Floats) -> None:
    singles, places = centroids.singles, slice(start, start + len(bounds))
    total, inverse_sizes, radius = centroids.work[places], centroids.inverse_sizes[places], 0.0
    for k in range(len(total)):
        total[k] = 0
    for column in range(len(singles)):
        values, own = singles[column, places], singles[column, at]
        radius += float(own) ** 2
        for k in range(len(total)):
            total[k] += (values[k] - own) * (values[k] - own)
    # More than rounding the values and the sum can add to a distance.
    shrink = np.float32(1 - (len(singles) + 10) * _EPS)
    slack = np.float32(4 * _EPS * np.sqrt(radius) + _SMALLEST)
    inverse_size, unit = centroids.inverse_sizes[at], centroids.unit
    for k in range(len(total)):
        apart = max(np.sqrt(total[k]) * shrink - slack, np.float32(0)) * unit
        bounds[k] = 2 * apart * apart / (inverse_size + inverse_sizes[k])


@allocation_free
def _distance(centroids: Centroids, one: int, other: int) -> float:
    i, j, total = centroids.first_rows[one], centroids.first_rows[other], 0.0
    for column in range(len(centroids.singles)):
        total += _gap(centroids.points, centroids.offsets, i, j, column) ** 2
    return float(2 * total / (centroids.inverse_sizes[one] + centroids.inverse_sizes[other]))


@routine(forceinline=True, error_model="numpy", _nrt=False)
def _gap(points: Floats, offsets: Floats, i: int, j: int, column: int) -> float:
    return float(points[j, column] - points[i, column] + (offsets[j, column] - offsets[i, column]))
