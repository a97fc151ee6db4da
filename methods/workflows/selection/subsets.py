"""Rank subsets of the candidates by the area under their leave-one-out ROC curve."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, combinations, compress, islice

import numpy as np
import pandas as pd

from ...core import limits
from ...core.arrays import Flags, Floats
from ...core.errors import InputError
from ...core.na import NA
from ...core.parallel import map_tasks
from ...htests.ties import PREDICTOR_NOISE
from ...regression.glm_estimate import Glm
from ...roc.folds import DOUBTFUL, SEPARATED, SETTLED
from ...roc.held_out import TASK_WORK, check_work, refit, settle

_USUAL_WORK = 8_000_000_000
_USUAL_SUBSETS = 2**18
"""By default subsets are as large as these allow, which is about a minute's work."""


@dataclass(frozen=True, eq=False)
class Ranking:
    """The area of every subset up to a size, by size and then in the formula's order."""

    labels: Sequence[str]
    max_size: int
    areas: Floats
    """NA for a subset that separates the classes."""

    def by_subset(self) -> pd.Series:
        """Label the areas by their subsets' terms."""
        return pd.Series(self.areas, [" + ".join(each) for each in self._subsets()])

    def best(self, top: int) -> pd.DataFrame:
        """Return the best subsets. Of equal areas, the smaller subset comes first."""
        places = np.argsort(-self.areas, kind="stable")[:top]
        places = places[~np.isnan(self.areas[places])]
        wanted = np.isin(np.arange(len(self.areas)), places)
        terms = dict(zip(np.sort(places), compress(self._subsets(), wanted), strict=True))
        rows = [(" + ".join(terms[at]), len(terms[at]), self.areas[at]) for at in places]
        return pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1), ["terms", "size", "auc"])

    def _subsets(self) -> Iterator[tuple[str, ...]]:
        sizes = range(1, self.max_size + 1)
        return chain.from_iterable(combinations(self.labels, size) for size in sizes)


def plan_size(model: Glm, max_size: int | None) -> int:
    """Return the size of the largest subsets to rank, or refuse one that would take too long."""
    count, (n, columns) = len(model.frame.design.terms), model.matrix.shape
    if max_size is not None and max_size < 0:
        raise InputError(f"option 'max_size' is {max_size}, but cannot be negative.")
    subsets = width = 0
    for size in range(1, min(count, count if max_size is None else max_size) + 1):
        subsets += math.comb(count, size)
        width += math.comb(count, size) * (count + size * (columns - 1)) // count
        if max_size is None and (subsets > _USUAL_SUBSETS or n * n * width > _USUAL_WORK):
            return size - 1
        advice = f"Set max_size to {size - 1} or less."
        what = f"subsets of up to {size} terms would number {{}}"
        limits.check_limit(subsets, limits.RANKED_SUBSETS, what, advice)
        check_work(model, advice, width)
    return count if max_size is None else min(count, max_size)


def rank_subsets(model: Glm, max_size: int, jobs: int | None) -> Ranking:
    """Validate every subset of up to ``max_size`` terms."""
    labels, (n, columns) = model.frame.design.terms, model.matrix.shape
    batch = min(max(TASK_WORK // (n * n * min(columns, 2 * max_size + 1)), 1), 256)
    tasks = ((model, members) for members in _batches(len(labels), max_size, batch))
    return Ranking(labels, max_size, np.concatenate([[], *map_tasks(_areas, tasks, jobs=jobs)]))


def _batches(count: int, max_size: int, batch: int) -> Iterator[Flags]:
    for size in range(1, max_size + 1):
        subsets = combinations(range(count), size)
        while chunk := list(islice(subsets, batch)):
            members = np.zeros((len(chunk), count), dtype=bool)
            np.put_along_axis(members, np.array(chunk), True, axis=1)
            yield members


def _areas(model: Glm, members: Flags) -> Floats:
    rows = np.arange(len(model.y))
    chosen = np.insert(members, 0, True, axis=1)[:, model.frame.design.assign]
    eta, outcome = refit(model, chosen, rows)
    for at in np.flatnonzero(np.isnan(eta).any(axis=1) & (outcome != SEPARATED)):
        terms = np.flatnonzero(members[at]).tolist()
        if outcome[at] == DOUBTFUL and model.fit(terms).fit.separated:
            continue
        eta[at], outcome[at] = settle(model, terms, rows, eta[at]), SETTLED
    areas = np.full(len(members), NA)
    areas[outcome == SETTLED] = _row_areas(eta[outcome == SETTLED], model.y > 0)
    return areas


def _row_areas(eta: Floats, cases: Flags) -> Floats:
    """Return the ROC area of each row of predictors, with ties as ``merge_ties`` finds them."""
    order = np.argsort(eta, axis=1)
    ordered, n = np.take_along_axis(eta, order, axis=1), len(cases)
    apart = ordered[:, 1:] > ordered[:, :-1] + PREDICTOR_NOISE
    first = np.maximum.accumulate(np.insert(apart, 0, True, axis=1) * np.arange(n), axis=1)
    ends = np.where(np.insert(apart, n - 1, True, axis=1), np.arange(n), n)
    last = np.minimum.accumulate(ends[:, ::-1], axis=1)[:, ::-1]
    m = int(cases.sum())
    return np.asarray(
        (((first + last) * cases[order]).sum(axis=1) - m * (m - 1)) / (2 * m * (n - m))
    )
