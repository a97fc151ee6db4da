"""Internal indices of how well a partition separates the rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from ..core.arrays import Floats, Ints
from ..core.errors import InputError
from ..core.limits import INDEXED_CLUSTERS, check_limit
from ..core.method import method
from ..core.result import Result
from ..core.rtypes.columns import as_factor, column, row_name
from .clusters.distances import cluster_means, own_distances, padded
from .clusters.points import complete_points

# Arrays come first, so that checking the option does not visit each of their cells.
Labels: TypeAlias = str | pd.Series | np.ndarray | Sequence[float] | Sequence[str]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ClusterIndices(Result):
    """How well a partition separates the rows.

    Attributes:
        n, k: The numbers of rows and of clusters.
        calinski_harabasz: Higher is better.
        davies_bouldin: Lower is better.
    """

    n: int
    k: int
    calinski_harabasz: float
    davies_bouldin: float


@method
def cluster_indices(
    data: pd.DataFrame,
    *,
    cluster: Labels,
    columns: Sequence[str] | None = None,
) -> ClusterIndices:
    """Score a partition, as ``clusterCrit::intCriteria`` does.

    Args:
        cluster: The name of a column of labels, or a label for each row.
        columns: The numeric columns, which are not scaled. By default, all but that of the labels.

    Example:
        >>> import rparity
        >>> drinks = rparity.load_data("builtin:beverage-children")
        >>> intakes = drinks[["milk", "ssb"]]
        >>> labels = rparity.methods.kmeans(intakes, centers=3, nstart=10).cluster
        >>> found = rparity.methods.cluster_indices(intakes, cluster=labels)
        >>> found.k, round(found.calinski_harabasz, 1)
        (3, 277.3)
    """
    labels, k = _labels(data, cluster)
    if columns is None and isinstance(cluster, str):
        columns = [name for name in data.columns if name != cluster]
    points = padded(complete_points(data, columns).to_numpy())
    centres = np.empty((k, points.shape[1]))
    sizes = cluster_means(points, labels, centres)
    squares = own_distances(points, labels, centres)
    between = sizes @ ((centres - sizes @ centres / len(labels)) ** 2).sum(axis=1)
    within = squares.sum()
    if within <= 1e-28 * (sizes @ (centres**2).sum(axis=1)):
        raise InputError(
            "the rows of each cluster are all equal, so the indices have no spread to measure."
        )
    overlap = davies_bouldin(centres, np.bincount(labels, np.sqrt(squares)) / sizes)
    same_centre = "Two clusters have the same centre, so the Davies-Bouldin index is infinite."
    return ClusterIndices(
        n=len(labels),
        k=k,
        calinski_harabasz=float(between / (k - 1) / (within / (len(labels) - k))),
        davies_bouldin=overlap,
        diagnoses=(same_centre,) if np.isinf(overlap) else (),
    )


def _labels(data: pd.DataFrame, cluster: Labels) -> tuple[Ints, int]:
    if isinstance(cluster, np.ndarray) and cluster.ndim != 1:
        raise InputError(
            f"cluster has the shape {cluster.shape}, but must be one label for each row."
        )
    if isinstance(cluster, pd.Series) and _is_reordered(cluster.index, data.index):
        raise InputError("cluster has the data's rows in another order. Reindex it by data.index.")
    given = column(data, cluster) if isinstance(cluster, str) else pd.Series(cluster)
    if len(given) != len(data):
        raise InputError(
            f"cluster has {len(given):,} labels, but the data have {len(data):,} rows."
        )
    codes = as_factor(given).cat.codes.to_numpy()
    if (codes < 0).any():
        raise InputError(row_name(int(codes.argmin())) + " has no cluster. Label it, or drop it.")
    labels, used = pd.factorize(codes)
    if not 2 <= len(used) < len(data):
        raise InputError(
            f"the indices need at least 2 clusters, and more rows than clusters, but {len(data):,} "
            f"rows are in {len(used):,}."
        )
    check_limit(
        len(used), INDEXED_CLUSTERS, "there are {} clusters", "Is 'cluster' the right column?"
    )
    return labels.astype(np.int64), len(used)


def _is_reordered(ours: pd.Index, theirs: pd.Index) -> bool:
    return len(ours) == len(theirs) and not ours.equals(theirs) and bool(ours.isin(theirs).all())


def davies_bouldin(centres: Floats, radii: Floats) -> float:
    """Average each cluster's worst ratio of summed radii to the distance between centres."""
    worst = np.empty(len(centres))
    for j, centre in enumerate(centres):
        apart = np.sqrt(((centres - centre) ** 2).sum(axis=1))
        ratios = np.divide(radii + radii[j], apart, np.full(len(apart), np.inf), where=apart > 0)
        worst[j] = np.delete(ratios, j).max()
    return float(worst.mean())
