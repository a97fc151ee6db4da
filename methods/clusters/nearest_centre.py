"""The k-means algorithms of Lloyd and of MacQueen, which move a row to its nearest centre."""

from numba import njit

from ..core.arrays import Floats, Ints
from .distances import cluster_means, nearest_two


@njit(cache=True, nogil=True, error_model="numpy")
def nearest_centre(points: Floats, centres: Floats, labels: Ints, limit: int, online: bool) -> int:
    """Improve the centres in place and fill ``labels``. Return the sweeps, or ``limit + 1``.

    Lloyd moves the centres after each sweep. MacQueen, who is ``online``, does so once, and from
    then on after each row.
    """
    labels.fill(-1)
    sizes = centres[:, 0].copy()
    for sweep in range(1 - online, limit + 1):
        moved = False
        for row in range(len(points)):
            home, nearest = labels[row], nearest_two(points, row, centres)[0]
            if nearest == home:
                continue
            labels[row], moved = nearest, True
            if online and sweep:
                sizes[home] -= 1
                sizes[nearest] += 1
                for j in range(points.shape[1]):
                    centres[home, j] += (centres[home, j] - points[row, j]) / sizes[home]
                    centres[nearest, j] += (points[row, j] - centres[nearest, j]) / sizes[nearest]
        if not moved:
            return sweep
        if not (online and sweep):
            sizes = cluster_means(points, labels, centres)
    return limit + 1
