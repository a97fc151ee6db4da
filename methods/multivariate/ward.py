"""Ward's hierarchical clustering."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

from ..core.arrays import Ints
from ..core.errors import InputError
from ..core.limits import WARD_TABLE_ROWS, check_limit
from ..core.matrices import SquareMatrix, distance_matrix
from ..core.method import method, takes_summaries
from ..core.options import OWN_FUNCTIONS, lacks
from ..core.result import Result
from .clusters.agglomeration import Tree, agglomerate
from .clusters.distance_table import agglomerate_distances
from .clusters.points import complete_points, constant_columns

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class WardFit(Result):
    """The tree's heights, and with ``k`` its clusters, which are otherwise None.

    Attributes:
        n: The number of objects.
        height: That of each merge, in order.
        cluster: Each object's, numbered from 1 in order of appearance, as ``cutree`` does.
        size, centers: Each cluster's size and means. Distances give no means.
    """

    _internal = "tree"

    n: int
    height: pd.Series
    cluster: pd.Series | None
    size: pd.Series | None
    centers: pd.DataFrame | None
    tree: Tree

    def tables(self) -> dict[str, pd.DataFrame]:
        last = self.height.to_numpy()[::-1][:8]
        tables = {
            "Last merges": pd.DataFrame({"Clusters left": range(1, len(last) + 1), "Height": last})
        }
        if self.size is None:
            return tables
        return {
            "Sizes and means": pd.concat([self.size.rename("Size"), self.centers], axis=1),
            **tables,
        }

    def figures(self) -> dict[str, Figure]:
        """Return the dendrogram, by title."""
        from .clusters.dendrogram import dendrogram

        return {"Dendrogram": dendrogram(self.tree, self.cluster)}


@method
@takes_summaries
@lacks(method=f'scipy\'s "ward" is "ward.D2". Other linkages stay out. {OWN_FUNCTIONS}')
def ward(
    data: pd.DataFrame,
    *,
    columns: Sequence[str] | None = None,
    k: int | None = None,
    method: Literal["ward.D2", "ward.D"] = "ward.D2",
) -> WardFit:
    """Cluster rows as ``hclust(dist(x), "ward.D2")`` does, and with ``k``, as ``cutree`` does.

    As in R, the first of tied pairs in row order is merged. A missing value is refused.

    Args:
        data: A row for each object, or a square matrix of the distances between them.
        columns: The variables, which are not scaled, or of a matrix the objects. By default, all.
        k: The number of clusters at which to cut the tree. By default it is not cut.
        method: ``"ward.D"`` does not square the distances, so is Ward's criterion only for squares.

    Example:
        >>> import rparity
        >>> drinks = rparity.load_data("builtin:beverage-children")
        >>> rparity.methods.ward(drinks, columns=["milk", "ssb"], k=3).size.to_dict()
        {1: 190, 2: 121, 3: 85}
    """
    given = given_distances(data, columns)
    frame = complete_points(given.frame, None) if given else complete_points(data, columns)
    n, cells = len(frame), frame.to_numpy()
    if n < 2:
        raise InputError("the data have one row, but clustering needs at least two.")
    if k is not None and not 1 <= k <= n:
        raise InputError(f"k is {k}, but must be from 1 to the number of rows, {n}.")

    def grow(order: Ints | slice) -> Tree:
        if not given and method == "ward.D2":
            return agglomerate(cells[order])
        from scipy.spatial.distance import pdist, squareform

        what = "ward needs the table of distances between {} rows"
        check_limit(n, WARD_TABLE_ROWS, what, 'Cluster a sample, or give rows to "ward.D2".')
        table = cells[order][:, order] if given else squareform(pdist(cells[order]))
        return agglomerate_distances(table, squared=method == "ward.D2")

    tree = grow(slice(None))
    fit = WardFit(
        n=n,
        height=pd.Series(tree.height, pd.RangeIndex(1, n)),
        cluster=None,
        size=None,
        centers=None,
        tree=tree,
        notes=given.notes if given else (),
        diagnoses=() if given else constant_columns(frame),
    )
    if k is None:
        return fit
    labels, names = tree.cut(k), pd.RangeIndex(1, k + 1)
    size, centers = np.bincount(labels)[1:], None
    if not given:
        sums = np.column_stack([np.bincount(labels, column)[1:] for column in cells.T])
        centers = pd.DataFrame(sums / size[:, None], names, frame.columns)
    return replace(
        fit,
        cluster=pd.Series(labels, frame.index),
        size=pd.Series(size, names),
        centers=centers,
        diagnoses=(*fit.diagnoses, *_order_dependence(grow, tree, labels, k)),
    )


def given_distances(data: pd.DataFrame, columns: Sequence[str] | None) -> SquareMatrix | None:
    """Return the distances that the data are, if they are. Refuse what may be scipy's vector."""
    is_triangular = math.isqrt(8 * len(data) + 1) ** 2 == 8 * len(data) + 1
    if list(data.columns) == ["V1"] and columns is None and is_triangular and len(data) > 1:
        raise InputError(
            f"these {len(data):,} numbers could be one variable, or distances as pdist gives them. "
            'For distances, pass squareform() of them; for a variable, set columns to ["V1"].'
        )
    return distance_matrix(data, columns)


def _order_dependence(
    grow: Callable[[Ints], Tree], tree: Tree, labels: Ints, k: int
) -> tuple[str, ...]:
    """Where ties were met below the cut, see whether another order of the rows moves it."""
    n = len(labels)
    if k > 1 and k < n and tree.height[n - k] == 0:
        return (f"There are fewer than {k} distinct rows, so equal rows are split by their order.",)
    if k == 1 or not tree.contested[: n - k].any():
        return ()
    shuffles = np.random.default_rng(0)
    # Each try costs as much as the clustering, and in large tied data the first seldom misses.
    for attempt in range(4 if np.count_nonzero(tree.height) < 500 else 1):
        order = shuffles.permutation(n) if attempt else np.arange(n)[::-1]
        pairs = labels[order] * (k + 1) + grow(order).cut(k)
        if len(np.unique(pairs)) > k:
            return (
                f"Row order decides these {k} clusters: some distances are tied, and the same rows "
                "in another order give another partition. R's does too.",
            )
    return ()
