"""Ward's hierarchical clustering."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..core.arrays import Floats, Ints
from ..core.errors import InputError
from ..core.method import method
from ..core.result import Result
from .clusters.agglomeration import Tree, agglomerate
from .clusters.points import complete_points, constant_columns

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class WardFit(Result):
    """The tree's heights, and its cut into k clusters."""

    n: int
    height: pd.Series
    cluster: pd.Series | None
    """Numbered from 1 in order of appearance, as ``cutree`` does."""
    size: pd.Series | None
    centers: pd.DataFrame | None
    tree: Tree

    def tables(self) -> dict[str, pd.DataFrame]:
        last = self.height.to_numpy()[::-1][:8]
        tables = {
            "Last merges": pd.DataFrame({"Clusters left": range(1, len(last) + 1), "Height": last})
        }
        if self.size is None or self.centers is None:
            return tables
        return {
            "Sizes and means": pd.concat([self.size.rename("Size"), self.centers], axis=1),
            **tables,
        }

    def figures(self) -> dict[str, Figure]:
        from .clusters.dendrogram import dendrogram

        return {"Dendrogram": dendrogram(self.tree, self.cluster)}


@method
def ward(
    data: pd.DataFrame, *, columns: Sequence[str] | None = None, k: int | None = None
) -> WardFit:
    """Cluster rows as ``hclust(dist(x), "ward.D2")`` does, and with ``k``, as ``cutree`` does."""
    frame = complete_points(data, columns)
    n, points = len(frame), frame.to_numpy()
    if n < 2:
        raise InputError("the data have one row, but clustering needs at least two.")
    if k is not None and not 1 <= k <= n:
        raise InputError(f"k is {k}, but must be from 1 to the number of rows, {n}.")
    tree = agglomerate(points)
    height = pd.Series(tree.height, pd.RangeIndex(1, n))
    if k is None:
        return WardFit(
            n=n,
            height=height,
            cluster=None,
            size=None,
            centers=None,
            tree=tree,
            diagnoses=constant_columns(frame),
        )
    labels, names = tree.cut(k), pd.RangeIndex(1, k + 1)
    size = np.bincount(labels)[1:]
    sums = np.column_stack([np.bincount(labels, column)[1:] for column in points.T])
    return WardFit(
        n=n,
        height=height,
        cluster=pd.Series(labels, frame.index),
        size=pd.Series(size, names),
        centers=pd.DataFrame(sums / size[:, None], names, frame.columns),
        tree=tree,
        diagnoses=(*constant_columns(frame), *_order_dependence(points, tree, labels, k)),
    )


def _order_dependence(points: Floats, tree: Tree, labels: Ints, k: int) -> tuple[str, ...]:
    """Where ties were met below the cut, see whether another order of the rows moves it."""
    n = len(points)
    if k > 1 and k < n and tree.height[n - k] == 0:
        return (f"There are fewer than {k} distinct rows, so equal rows are split by their order.",)
    if k == 1 or not tree.contested[: n - k].any():
        return ()
    shuffles = np.random.default_rng(0)
    # Each try costs as much as the clustering, and in large tied data the first seldom misses.
    for attempt in range(4 if np.count_nonzero(tree.height) < 500 else 1):
        order = shuffles.permutation(n) if attempt else np.arange(n)[::-1]
        pairs = labels[order] * (k + 1) + agglomerate(points[order]).cut(k)
        if len(np.unique(pairs)) > k:
            return (
                f"Row order decides these {k} clusters: some distances are tied, and the same rows "
                "in another order give another partition. R's does too.",
            )
    return ()
