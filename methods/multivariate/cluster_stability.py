"""The stability of k-means clusters under resampling (Hennig 2007)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..core.arrays import Floats, Ints
from ..core.errors import InputError
from ..core.method import method
from ..core.numerics.rng import RStream
from ..core.parallel import map_tasks
from .clusters.distances import padded
from .clusters.points import complete_points, require_at_least
from .clusters.search import best_from, draw_starts, runs_per_task
from .kmeans import Clusters, check_work, cluster_fields, run_diagnoses

ITER_MAX = 100
DISSOLVED, RECOVERED = 0.5, 0.75

_Resample = tuple[Ints, list[Ints]]
"""The rows drawn, and for each run the positions among them from which it starts."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Stability(Clusters):
    """A k-means partition, and how well each cluster is found again in resamples.

    Attributes:
        jaccard: The mean of each cluster's Jaccard similarity to its best match in a resample.
            Above 0.85 is highly stable.
        replicates: Those similarities, with a row for each cluster and a column for each resample.
        dissolved, recovered: How many were 0.5 or less, and how many above 0.75.
    """

    jaccard: pd.Series
    replicates: pd.DataFrame
    dissolved: pd.Series
    recovered: pd.Series

    def tables(self) -> dict[str, pd.DataFrame]:
        names = ("size", "jaccard", "dissolved", "recovered")
        stability = pd.DataFrame({name: getattr(self, name) for name in names})
        return {"Stability": stability, "Centres": self.centers.T}


@method
def cluster_stability(
    data: pd.DataFrame,
    *,
    k: int,
    columns: Sequence[str] | None = None,
    bootstraps: int = 100,
    runs: int = 1,
    nstart: int | None = None,
    multipleboot: bool = False,
    seed: int = 1,
    jobs: int | None = None,
) -> Stability:
    """Bootstrap k-means, as ``fpc::clusterboot`` does with ``kmeansCBI``.

    Args:
        k: The number of clusters, 2 or more.
        bootstraps: The number of resamples.
        runs: Random starts for each resample. With one, a poor optimum counts as instability.
        nstart: Random starts for the data themselves. By default, ``runs``.
        multipleboot: Keep a row as often as it is drawn, and not once.

    Example:
        >>> import rparity
        >>> drinks = rparity.load_data("builtin:beverage-children")
        >>> found = rparity.methods.cluster_stability(drinks, columns=["milk", "ssb"], k=3, runs=5)
        >>> found.jaccard.round(1).tolist()
        [0.9, 0.8, 0.9]
    """
    nstart = runs if nstart is None else nstart
    require_at_least(2, k=k)
    require_at_least(1, bootstraps=bootstraps, runs=runs, nstart=nstart)
    frame = complete_points(data, columns)
    check_work(frame, k, nstart + runs * bootstraps, "Use fewer bootstraps, runs or clusters.")
    points, stream = padded(frame.to_numpy()), RStream(seed)
    starts = [draw_starts(points, k, 1, stream)[0] for _ in range(nstart)]
    best = best_from(points, starts, "Hartigan-Wong", ITER_MAX)

    per_task = max(runs_per_task(points, k) // runs, 1)
    counts = [min(per_task, bootstraps - done) for done in range(0, bootstraps, per_task)]
    tasks = (
        (points, best.labels, list(_resamples(points, k, runs, multipleboot, stream, count)))
        for count in counts
    )
    similarities = np.hstack(list(map_tasks(_similarities, tasks, jobs=jobs if counts[1:] else 1)))
    replicates = pd.DataFrame(
        similarities, pd.RangeIndex(1, k + 1), pd.RangeIndex(1, bootstraps + 1)
    )
    return Stability(
        **cluster_fields(frame, best),
        jaccard=replicates.mean(axis=1),
        replicates=replicates,
        dissolved=(replicates <= DISSOLVED).sum(axis=1),
        recovered=(replicates > RECOVERED).sum(axis=1),
        diagnoses=run_diagnoses(frame, best),
    )


def _resamples(
    points: Floats, k: int, runs: int, keep_repeats: bool, stream: RStream, count: int
) -> Iterator[_Resample]:
    """Make every draw in R's order, so that the runs themselves can go in any."""
    for _ in range(count):
        rows = stream.sample(len(points), replace=True)
        rows = rows if keep_repeats else pd.unique(rows)
        try:
            starts = [draw_starts(points, k, 1, stream, rows)[0] for _ in range(runs)]
        except InputError:
            starts = []
        if not starts or len(rows) <= k:
            raise InputError(
                f"a resample has too few distinct rows for {k} clusters. Ask for fewer clusters."
            )
        yield rows, starts


def _similarities(points: Floats, labels: Ints, resamples: Sequence[_Resample]) -> Floats:
    """Return each cluster's best Jaccard similarity, among the rows drawn, in each resample."""
    columns = []
    for rows, starts in resamples:
        k = len(starts[0])
        found = best_from(points.take(rows, axis=0), starts, "Hartigan-Wong", ITER_MAX)
        both = np.bincount(labels[rows] * k + found.labels, minlength=k * k).reshape(k, k)
        either = both.sum(axis=1, keepdims=True) + both.sum(axis=0) - both
        columns.append((both / either).max(axis=1))
    return np.column_stack(columns)
