"""Squared distances for k-means that are fast, yet lead to R's decisions.

R adds a distance's terms from left to right, which no processor can do quickly. A sum in any order
differs from that only by rounding, so it settles every comparison but a close call.
"""

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.compiled import compiled, routine

CLOSE = 1 + 1e-10
"""Two sums within this ratio are a close call. Rounding moves one by 1e-16 for each column."""
_LANES = 8
_TERM_SECONDS = 5e-7
"""What one term of a distance takes as Python."""


def padded(values: Floats) -> Floats:
    """Return the rows contiguous, and filled with zeros to a whole number of SIMD registers."""
    rows, columns = values.shape
    points = np.zeros((rows, -(-columns // _LANES) * _LANES))
    points[:, :columns] = values
    return points


def _pass_cost(points: Floats, labels: Ints, centres: Floats) -> float:
    return _TERM_SECONDS * points.size


def run_cost(points: Floats, centres: Floats, labels: Ints, limit: int) -> float:
    """Estimate the seconds of one run of k-means as Python."""
    return _TERM_SECONDS * points.size * (len(centres) + 1) * min(limit, 6)


@routine(fastmath={"reassoc", "contract"}, forceinline=True)
def rough_distance(points: Floats, row: int, centres: Floats, cluster: int) -> float:
    """Return a squared distance, summed in whatever order is fastest."""
    total = 0.0
    for j in range(points.shape[1]):
        gap = points[row, j] - centres[cluster, j]
        total += gap * gap
    return total


@routine()
def exact_distance(points: Floats, row: int, centres: Floats, cluster: int) -> float:
    """Return a squared distance with R's rounding."""
    total = 0.0
    for j in range(points.shape[1]):
        gap = points[row, j] - centres[cluster, j]
        total += gap * gap
    return total


@routine(forceinline=True)
def nearest_two(points: Floats, row: int, centres: Floats) -> tuple[int, int]:
    """Return the nearest centre and the next. The earlier wins a tie, and NaN never wins."""
    first = second = 0
    for exact in (False, True):
        least = runner_up = third = np.inf
        for cluster in range(len(centres)):
            if exact:
                distance = exact_distance(points, row, centres, cluster)
            else:
                distance = rough_distance(points, row, centres, cluster)
            distance = distance if distance == distance else np.inf
            second = first if distance < least else cluster if distance < runner_up else second
            first = cluster if distance < least else first
            third = min(third, max(runner_up, distance))
            runner_up = min(runner_up, max(least, distance))
            least = min(least, distance)
        if runner_up > least * CLOSE and third > runner_up * CLOSE:
            break
    return first, second


@compiled(cost=_pass_cost)
def cluster_means(points: Floats, labels: Ints, centres: Floats) -> Floats:
    """Set each centre to its rows' mean, or to NaN if it has none. Return the sizes."""
    sizes = np.zeros(len(centres))
    centres.fill(0.0)
    for row in range(len(points)):
        cluster = labels[row]
        sizes[cluster] += 1
        for j in range(points.shape[1]):
            centres[cluster, j] += points[row, j]
    for cluster in range(len(centres)):
        for j in range(points.shape[1]):
            centres[cluster, j] = centres[cluster, j] / sizes[cluster] if sizes[cluster] else np.nan
    return sizes


@compiled(cost=_pass_cost)
def own_distances(points: Floats, labels: Ints, centres: Floats) -> Floats:
    """Return each row's squared distance from its own centre."""
    distances = np.empty(len(points))
    for row in range(len(points)):
        distances[row] = rough_distance(points, row, centres, labels[row])
    return distances
