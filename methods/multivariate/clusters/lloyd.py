"""Lloyd's k-means algorithm, which moves the centres after each sweep."""

from ...core.arrays import Floats, Ints
from ...core.compiled import compiled
from .distances import cluster_means, nearest_two, run_cost


@compiled(cost=run_cost)
def lloyd(points: Floats, centres: Floats, labels: Ints, limit: int) -> int:
    """Improve the centres in place and fill ``labels``. Return the sweeps, or ``limit + 1``."""
    labels.fill(-1)
    for sweep in range(1, limit + 1):
        moved = False
        for row in range(len(points)):
            nearest = nearest_two(points, row, centres)[0]
            moved |= nearest != labels[row]
            labels[row] = nearest
        if not moved:
            return sweep
        cluster_means(points, labels, centres)
    return limit + 1
