"""K-means clustering with R's algorithms, starts and stopping rules."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, TypeAlias, cast

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from ..core.errors import InputError
from ..core.limits import KMEANS_WORK, check_limit
from ..core.method import method
from ..core.na import NA
from ..core.numerics.rng import RStream
from ..core.parallel import map_tasks
from ..core.result import Result
from ..core.rtypes.columns import numeric_columns
from ..core.rtypes.frame import as_frame
from .clusters.distances import padded
from .clusters.hartigan_wong import ITERATION_LIMIT, TRANSFER_LIMIT
from .clusters.points import complete_points, constant_columns, require_at_least
from .clusters.search import (
    Algorithm,
    Partition,
    best_from,
    best_of,
    distinct_rows,
    draw_starts,
    run_from,
    runs_per_task,
)

Centres: TypeAlias = Sequence[Sequence[float]] | Sequence[float] | pd.DataFrame


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Clusters(Result):
    """A k-means partition.

    Attributes:
        n: The number of rows.
        cluster: Each row's cluster, numbered from 1.
        centers, size, withinss: Each cluster's means, number of rows and sum of squares.
        tot_withinss, betweenss, totss: The sums of squares within and between clusters, and in all.
        iter: The number of iterations.
        ifault: As in R: 0 converged, 2 ``iter_max`` reached, 4 the quick transfers' cap reached.
    """

    n: int
    cluster: pd.Series
    centers: pd.DataFrame
    size: pd.Series
    withinss: pd.Series
    tot_withinss: float
    betweenss: float
    totss: float
    iter: int
    ifault: int

    def predict(self, data: Any) -> pd.Series:
        """Return the cluster whose centre is nearest to each new row."""
        frame = complete_points(as_frame(data), list(self.centers.columns))
        centres, values = self.centers.dropna(), frame.to_numpy()
        distances = [((values - centre) ** 2).sum(axis=1) for centre in centres.to_numpy()]
        return pd.Series(centres.index[np.argmin(distances, axis=0)], frame.index)

    def tables(self) -> dict[str, pd.DataFrame]:
        squares = {"within": self.tot_withinss, "between": self.betweenss, "total": self.totss}
        return {
            "Clusters": pd.DataFrame({"size": self.size, "within SS": self.withinss}),
            "Centres": self.centers.T,
            "Sums of squares": pd.DataFrame(squares, index=[""]),
        }


@method
def kmeans(
    data: pd.DataFrame,
    *,
    centers: int | Centres,
    columns: Sequence[str] | None = None,
    nstart: int = 1,
    iter_max: int = 10,
    algorithm: Algorithm = "Hartigan-Wong",
    seed: int = 1,
    jobs: int | None = None,
) -> Clusters:
    """Cluster the rows, as ``set.seed(seed); kmeans(...)`` does.

    As in R, columns are not scaled, and a missing value is refused.

    Args:
        centers: The number of clusters, or a starting centre for each, as a list of rows or a data
            frame.
        nstart: How many random starts to try. One often ends in a poor optimum, so use 10 or more.
        iter_max: The most iterations. Ten are seldom enough for Lloyd's algorithm.
        algorithm: ``"Forgy"`` is another name for ``"Lloyd"``, which scikit-learn runs.

    Example:
        >>> import rparity
        >>> drinks = rparity.load_data("builtin:beverage-children")
        >>> found = rparity.methods.kmeans(drinks, columns=["milk", "ssb"], centers=3, nstart=10)
        >>> sorted(found.size)
        [57, 90, 249]
    """
    require_at_least(1, nstart=nstart, iter_max=iter_max)
    frame = complete_points(data, columns)
    start = None if isinstance(centers, Integral) else _given_centres(centers, frame.columns)
    k = cast(int, centers) if start is None else len(start)
    require_at_least(1, centers=k)
    check_work(frame, k, nstart if start is None else 1, "Use fewer clusters or a smaller nstart.")
    # R finds a single cluster by MacQueen's algorithm, whichever is asked for.
    algorithm = "MacQueen" if k == 1 else algorithm
    points, limit = padded(frame.to_numpy()), min(int(iter_max), 2**31)
    if start is None:
        starts, per_task = draw_starts(points, k, nstart, RStream(seed)), runs_per_task(points, k)
        tasks = [
            (points, starts[i : i + per_task], algorithm, limit) for i in range(0, nstart, per_task)
        ]
        best = best_of(points, map_tasks(best_from, tasks, jobs=jobs if tasks[1:] else 1))
    else:
        best = run_from(points, padded(start), algorithm, limit)
    return Clusters(**cluster_fields(frame, best), diagnoses=run_diagnoses(frame, best))


def check_work(frame: pd.DataFrame, k: int, runs: int, advice: str) -> None:
    """Refuse a search that would take hours. A row costs at least 8 terms, and a run 1e5."""
    rows, columns = frame.shape
    terms = max(rows * max(columns, 8) * min(int(k), rows), 100_000) * int(runs)
    check_limit(terms, KMEANS_WORK, "rows x columns x clusters x runs would be {}", advice)


def cluster_fields(frame: pd.DataFrame, best: Partition) -> dict[str, Any]:
    """Label a partition, and split the sum of squares."""
    numbers = pd.RangeIndex(1, len(best.centres) + 1)
    size = np.bincount(best.labels, minlength=len(numbers))
    filled = size > 0
    centres = np.where(filled[:, None], best.centres[:, : frame.shape[1]], NA)
    mean = size[filled] @ centres[filled] / len(frame)
    between = float(size[filled] @ ((centres[filled] - mean) ** 2).sum(axis=1))
    within = float(best.withinss.sum())
    return {
        "n": len(frame),
        "cluster": pd.Series(best.labels + 1, frame.index),
        "centers": pd.DataFrame(centres, numbers, frame.columns),
        "size": pd.Series(size, numbers),
        "withinss": pd.Series(best.withinss, numbers),
        "tot_withinss": within,
        "betweenss": between,
        "totss": within + between,
        "iter": best.iterations,
        "ifault": best.status,
    }


def run_diagnoses(frame: pd.DataFrame, best: Partition) -> tuple[str, ...]:
    """Say if the run stopped short, left a cluster empty, or had a useless column."""
    stops = {
        ITERATION_LIMIT: f"k-means did not converge in {best.iterations - 1} iterations, so some "
        "rows may not be in their best cluster. Raise iter_max.",
        TRANSFER_LIMIT: "k-means stopped at R's cap on quick transfers (ifault = 4), so some rows "
        "may not be in their best cluster. Run kmeans again from these centers, or raise nstart.",
    }
    empty = np.flatnonzero(np.bincount(best.labels, minlength=len(best.centres)) == 0)
    return (
        *([stops[best.status]] if best.status in stops else []),
        *(f"Cluster {j + 1} is empty, so it has no centre. Try other starts." for j in empty),
        *constant_columns(frame),
    )


def _given_centres(centers: Any, names: pd.Index) -> Floats:
    if isinstance(centers, pd.DataFrame):
        by_name = list(names) if names.isin(centers.columns).all() else None
        centers = numeric_columns(centers, by_name).to_numpy()
    rows = [np.atleast_1d(row) for row in centers]
    if not rows or any(len(row) != len(names) for row in rows):
        raise InputError(
            f"each starting centre needs a value for each of the {len(names)} columns. Give a list "
            "of such centres, or the number of clusters."
        )
    start = np.array(rows, dtype=float)
    if not np.isfinite(start).all():
        raise InputError("a starting centre has a missing or infinite value.")
    if len(distinct_rows(start)) < len(start):
        raise InputError("two starting centres are equal. Give distinct ones.")
    return start
