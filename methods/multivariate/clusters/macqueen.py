"""MacQueen's k-means algorithm, which moves two centres each time that a row changes cluster."""

from ...core.arrays import Floats, Ints
from ...core.compiled import compiled
from .distances import cluster_means, nearest_two, run_cost


@compiled(cost=run_cost, error_model="numpy")
def macqueen(points: Floats, centres: Floats, labels: Ints, limit: int) -> int:
    """Improve the centres in place and fill ``labels``. Return the sweeps, or ``limit + 1``."""
    for row in range(len(points)):
        labels[row] = nearest_two(points, row, centres)[0]
    sizes = cluster_means(points, labels, centres)
    for sweep in range(1, limit + 1):
        moved = False
        for row in range(len(points)):
            home, nearest = labels[row], nearest_two(points, row, centres)[0]
            if nearest == home:
                continue
            labels[row], moved = nearest, True
            sizes[home] -= 1
            sizes[nearest] += 1
            for j in range(points.shape[1]):
                centres[home, j] += (centres[home, j] - points[row, j]) / sizes[home]
                centres[nearest, j] += (points[row, j] - centres[nearest, j]) / sizes[nearest]
        if not moved:
            return sweep
    return limit + 1
