"""Draw k-means starts as R does, run them, and keep the best."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
import pandas as pd

from ...core.arrays import Floats, Ints
from ...core.compiled import expect
from ...core.errors import InputError
from ...core.numerics.rng import RStream
from ...core.options import Spellings
from .distances import CLOSE, own_distances, run_cost
from .hartigan_wong import CONVERGED, EMPTY_CLUSTER, ITERATION_LIMIT, hartigan_wong
from .lloyd import lloyd
from .macqueen import macqueen

Algorithm = Annotated[Literal["Hartigan-Wong", "Lloyd", "Forgy", "MacQueen"], Spellings()]

_TASK_CELLS = 2e7
"""Rows times columns times clusters that make about 50 ms of work."""


@dataclass(frozen=True, eq=False)
class Partition:
    """Where one run ended. Clusters are counted from 0."""

    labels: Ints
    centres: Floats
    withinss: Floats
    iterations: int
    status: int
    algorithm: Algorithm


def draw_starts(
    points: Floats, k: int, count: int, stream: RStream, among: Ints | None = None
) -> list[Ints]:
    """Return the positions from which R's ``kmeans(x[among, ], k, nstart = count)`` starts."""
    among = np.arange(len(points)) if among is None else among
    if count == 1 and k <= len(among):
        rows = stream.sample(len(among), k)
        if len(distinct_rows(points[among[rows]])) == k:
            return [rows]
    distinct = distinct_rows(points[among])
    if len(distinct) < k:
        raise InputError(
            f"{k} clusters need as many distinct rows, but there are {len(distinct)}. "
            "Ask for fewer clusters."
        )
    return [distinct[stream.sample(len(distinct), k)] for _ in range(count)]


def distinct_rows(points: Floats) -> Ints:
    """Return the position of each distinct row's first appearance."""
    # Adding zero turns -0.0 into 0.0. Only rows whose bits sum alike can be equal.
    words = np.add(points, 0.0, order="C").view(np.uint32)
    hashes = words @ (np.arange(1, words.shape[1] + 1, dtype=np.uint32) ** 3 * 2 + 0x9E3779B1)
    if len(pd.unique(hashes)) == len(points):
        return np.arange(len(points))
    suspects = np.flatnonzero(pd.Series(hashes).duplicated(keep=False))
    repeated = suspects[pd.DataFrame(points[suspects]).duplicated().to_numpy()]
    return np.delete(np.arange(len(points)), repeated)


def run_from(points: Floats, start: Floats, algorithm: Algorithm, limit: int) -> Partition:
    """Run one algorithm from the given centres, on points that are ``padded``."""
    centres, labels = start.copy(), np.empty(len(points), np.int64)
    status = CONVERGED
    if algorithm == "Hartigan-Wong":
        if len(centres) >= len(points):
            raise InputError(
                f"Hartigan-Wong needs more rows than its {len(centres)} clusters, but has "
                f"{len(points)}. Ask for fewer clusters."
            )
        iterations, status = hartigan_wong(points, centres, labels, limit)
    elif algorithm == "MacQueen":
        iterations = macqueen(points, centres, labels, limit)
    else:
        iterations = lloyd(points, centres, labels, limit)
    if status == EMPTY_CLUSTER:
        empty = np.bincount(labels, minlength=len(centres)).argmin()
        raise InputError(
            f"no row is nearest to starting centre {empty + 1}. Move it closer to the data."
        )
    squares = own_distances(points, labels, centres)
    withinss = np.bincount(labels, squares, len(centres)).astype(float)
    status = ITERATION_LIMIT if iterations > limit else status
    return Partition(labels, centres, withinss, iterations, status, algorithm)


def best_from(
    points: Floats, starts: Sequence[Ints], algorithm: Algorithm, limit: int
) -> Partition:
    """Run from each set of rows, and return the best."""
    kernel = {"Hartigan-Wong": hartigan_wong, "MacQueen": macqueen}.get(algorithm, lloyd)
    expect(kernel, len(starts) * run_cost(points, points[starts[0]], starts[0], limit))
    return best_of(points, (run_from(points, points[rows], algorithm, limit) for rows in starts))


def best_of(points: Floats, partitions: Iterable[Partition]) -> Partition:
    """Return the first partition of the least sum of squares."""
    remaining = iter(partitions)
    best = next(remaining)
    for rival in remaining:
        ours, theirs = best.withinss.sum(), rival.withinss.sum()
        if ours <= theirs * CLOSE and theirs <= ours * CLOSE:
            if _are_twins(best, rival):
                continue
            ours, theirs = _total_as_in_r(points, best), _total_as_in_r(points, rival)
        if theirs < ours:
            best = rival
    return best


def runs_per_task(points: Floats, k: int) -> int:
    """Return how many runs make a task that is worth sending to another core."""
    return math.ceil(_TASK_CELLS / (points.size * k))


def _are_twins(one: Partition, other: Partition) -> bool:
    """Say whether two runs differ only in their labels."""
    same_centres = sorted(one.centres.tolist()) == sorted(other.centres.tolist())
    renamed = np.empty(len(one.centres), np.int64)
    renamed[one.labels] = other.labels
    return same_centres and np.array_equal(renamed[one.labels], other.labels)


def _total_as_in_r(points: Floats, partition: Partition) -> float:
    """Add the squares in R's order, since its rounding chooses between equally good runs."""
    squares = (points - partition.centres[partition.labels]) ** 2
    order: Literal["C", "F"] = "F" if partition.algorithm == "Hartigan-Wong" else "C"
    labels = np.broadcast_to(partition.labels[:, None], squares.shape)
    return math.fsum(np.bincount(labels.ravel(order), squares.ravel(order)))
