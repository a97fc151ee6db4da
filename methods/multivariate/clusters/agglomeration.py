"""Ward's tree, with ties broken as R breaks them."""

from dataclasses import dataclass

import numpy as np

from ...core import limits
from ...core.arrays import Flags, Floats, Ints
from .merges import find_merges

_ADVICE = "Cluster a sample, or use kmeans."


@dataclass(frozen=True, eq=False)
class Tree:
    """The merges in order. A cluster goes by the position of its first row."""

    kept: Ints
    absorbed: Ints
    height: Floats
    contested: Flags
    """Another pair, sharing a cluster with the merged one, was as close."""

    def cut(self, k: int) -> Ints:
        """Label the rows from 1, in order of appearance, where k clusters are left."""
        owner = np.arange(len(self.kept) + 1)
        merges = len(owner) - k
        owner[self.absorbed[:merges]] = self.kept[:merges]
        while not np.array_equal(above := owner[owner], owner):
            owner = above
        return np.asarray(np.cumsum(owner == np.arange(len(owner)))[owner], dtype=np.int64)


def agglomerate(points: Floats) -> Tree:
    """Return Ward's tree. Equal rows merge first, so only the distinct ones need distances."""
    limits.check_limit(len(points), limits.WARD_ROWS, "ward was given {} rows", _ADVICE)
    # Adding zero turns -0.0 into 0.0, so that equal rows have equal bytes.
    rows = np.ascontiguousarray(points + 0.0).view(f"V{8 * points.shape[1]}").ravel()
    _, first, group = np.unique(rows, return_index=True, return_inverse=True)
    leader, first = first[group], np.sort(first)
    what = f"for ward's {len(first):,} distinct rows, rows x rows x columns would be {{}}"
    limits.check_limit(len(first) ** 2 * points.shape[1], limits.WARD_WORK, what, _ADVICE)
    copies = np.argsort(leader, kind="stable")
    copies = copies[leader[copies] != copies]

    sizes = np.bincount(leader)[first].astype(float)
    pairs, squares, contested = find_merges(np.ascontiguousarray(points[first]), sizes)
    return Tree(
        np.concatenate([leader[copies], first[pairs[:, 0]]]),
        np.concatenate([copies, first[pairs[:, 1]]]),
        np.concatenate([np.zeros(len(copies)), np.sqrt(squares)]),
        np.concatenate([np.zeros(len(copies), dtype=bool), contested]),
    )
