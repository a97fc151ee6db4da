"""Ward's tree from a table of distances, by Lance and Williams's (1967) update.

Each cluster remembers its nearest later one (Murtagh 1985), so a merge rereads few rows.
"""

import numpy as np

from ...core.arrays import Floats
from .agglomeration import Tree


def agglomerate_distances(distances: Floats, *, squared: bool) -> Tree:
    """Return the tree, merging the first tied pair in row order. Ward's own criterion squares."""
    n = len(distances)
    table = distances**2 if squared else distances.copy()
    np.fill_diagonal(table, np.inf)
    sizes, nearest, gaps = np.ones(n), np.zeros(n, dtype=np.int64), np.full(n, np.inf)
    pairs, height = np.zeros((2, n - 1), dtype=np.int64), np.zeros(n - 1)
    contested, stale = np.zeros(n - 1, dtype=bool), np.arange(n - 1)
    for step in range(n - 1):
        for row in stale:
            nearest[row] = row + 1 + table[row, row + 1 :].argmin()
            gaps[row] = table[row, nearest[row]]
        i = int(gaps.argmin())
        j, gap = int(nearest[i]), gaps[i]
        pairs[:, step], height[step] = (i, j), gap
        contested[step] = np.count_nonzero(table[[i, j]] <= gap * (1 + 1e-12)) > 2
        merged = (sizes[i] + sizes) * table[i] + (sizes[j] + sizes) * table[j] - sizes * gap
        table[i] = table[:, i] = merged / (sizes[i] + sizes[j] + sizes)
        table[j] = table[:, j] = gaps[j] = np.inf
        sizes[i] += sizes[j]
        # Rounding can leave the new cluster a hair nearer than either of its parts.
        closer = (np.arange(n) < i) & (table[i] < gaps)
        stale = np.flatnonzero(((nearest == i) | (nearest == j) | closer) & np.isfinite(gaps))
    return Tree(pairs[0], pairs[1], np.sqrt(height) if squared else height, contested)
