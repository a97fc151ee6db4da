"""Harrell's concordance, with its infinitesimal jackknife standard error."""

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.compiled import by_cells, compiled
from ..core.na import NA
from .risk_sets import RiskSets


def concordance(sets: RiskSets, linear: Floats, cluster: Ints | None) -> tuple[float, float]:
    """Return the proportion of pairs in which the row with the higher risk has the event first.

    A pair is an event and a row of its stratum that outlives it. Equal risks count a half.
    """
    # Only comparisons with events matter, so risks are ranked among theirs: ties get odd ranks.
    marks = np.unique(linear[sets.events])
    below = np.searchsorted(marks, linear)
    rank = 2 * below + (marks[np.minimum(below, len(marks) - 1)] == linear)
    rows = np.flatnonzero(sets.first < sets.survived)
    times = np.r_[sets.first[rows], sets.survived[rows], sets.event_time]
    kind = np.repeat([_ENTER, _LEAVE, _EVENT], [len(rows), len(rows), len(sets.events)])
    order = np.argsort(2 * times + (kind == _EVENT), kind="stable")
    steps = np.r_[rows, rows, sets.events][order]
    agreeing, pairs = _pairs(steps, kind[order], rank, sets.weights, 2 * len(marks) + 1)
    total = sets.weights @ pairs
    if not len(rows):
        return NA, NA
    proportion = sets.weights @ agreeing / total
    # Each pair has been counted for both its rows.
    influence = 2 * sets.weights * (agreeing - proportion * pairs) / total
    summed = influence if cluster is None else np.bincount(cluster, influence)
    return float(proportion), float(np.linalg.norm(summed))


_ENTER, _LEAVE, _EVENT = 1, -1, 0


@compiled(cost=by_cells)
def _pairs(
    steps: Ints, kind: Ints, rank: Ints, weights: Floats, size: int
) -> tuple[Floats, Floats]:
    """For each row, sum the weights of its concordant partners, and of all its partners."""
    agreeing, pairs = np.zeros(len(rank)), np.zeros(len(rank))
    # Fenwick trees of weight by rank; element 0 holds the total.
    surviving, failed = np.zeros(size + 1), np.zeros(size + 1)
    for row, what in zip(steps, kind):  # noqa: B905
        if what == _EVENT:
            agreeing[row] += _below(surviving, rank[row])
            pairs[row] += surviving[0]
            _add(failed, rank[row], weights[row])
        else:
            # A row's partners are the events so far when it leaves, less those when it entered.
            if failed[0]:
                agreeing[row] -= what * (failed[0] - _below(failed, rank[row]))
                pairs[row] -= what * failed[0]
            _add(surviving, rank[row], what * weights[row])
    return agreeing, pairs


@compiled()
def _add(tree: Floats, rank: int, weight: float) -> None:
    tree[0] += weight
    node = rank + 1
    while node < len(tree):
        tree[node] += weight
        node += node & -node


@compiled()
def _below(tree: Floats, rank: int) -> float:
    """Return the weight below a rank, and half of that at it."""
    total = 0.0
    for node in (rank, rank + 1):
        while node:
            total += tree[node]
            node &= node - 1
    return total / 2
