"""The log-likelihoods of many subsets of the columns, in compiled code.

Each subset has an anchor, a model that contains it. The anchor's quadratic approximation puts the
subset within a step or two of its maximum, and its information serves for those steps. A value
depends on the subset, its anchor and that one's start, not on the order of work or the workers.
"""

import math

import numpy as np

from ...core.arrays import Flags, Floats, Ints
from ...core.likelihood.lanes import compact, inlined, kernel, routine
from ...core.likelihood.newton import STAY, flat_start, maximise, solve_within
from ...core.likelihood.problem import INFLATED, LOGIT, Model, Rows, Workspace, make_workspace
from ...core.likelihood.sums import parameter_count
from ..starts import GATE, PLAIN, POSITIVE, STEEP, follow, pilot, steepness

INTERCEPT_ONLY = -1
"""The mask of a zero part that leaves out even the terms that are always kept."""

_RIVAL, _ANCHOR, _MEMBER = 3, 4, 5
"""The rows of the estimates that follow the three pilots."""
_HYPERPLANE = 5 * STEEP


def fit_subsets(
    rows: Rows,
    bits: Ints,
    ridge: Floats,
    family: int,
    dist: int,
    masks: Ints,
    starts: Floats,
    tolerance: float,
) -> tuple[Floats, Flags, Floats]:
    """Return each subset's log-likelihood, whether it can be a bound, and its estimates.

    ``bits`` has each column's bit in a mask, or 0 if the column is always in. A row of ``masks``
    has a subset's two parts, then its anchor's; subsets with one anchor should be together. A row
    of ``starts`` has the anchor's estimates, where ``ridge`` is added to each column's information,
    or NaN to fit it from scratch. A single row serves for all, and gets the last one's estimates.
    """
    size = starts.shape[1]
    scores = np.empty(len(masks)), np.empty(len(masks), dtype=bool), np.empty(starts.shape)
    memory = np.zeros((6, size)), np.empty((size, size)), np.empty((5, size), dtype=np.int64)
    work = make_workspace(size)
    _fit_subsets(rows, bits, ridge, family, dist, masks, starts, tolerance, work, *memory, *scores)
    return scores


@kernel
def _fit_subsets(
    rows: Rows,
    bits: Ints,
    ridge: Floats,
    family: int,
    dist: int,
    masks: Ints,
    starts: Floats,
    tolerance: float,
    work: Workspace,
    estimates: Floats,
    information: Floats,
    chosen: Ints,
    loglik: Floats,
    sound: Flags,
    ends: Floats,
) -> None:
    compact()
    outer, inner = estimates[_ANCHOR], estimates[_MEMBER]
    value, trusted, regular = 0.0, False, False
    for k in range(len(masks)):
        row = min(k, len(starts) - 1)
        anchor = _model(bits, family, dist, masks[k, 2], masks[k, 3], chosen[:2])
        model = _model(bits, family, dist, masks[k, 0], masks[k, 1], chosen[2:])
        if k == 0 or masks[k, 2] != masks[k - 1, 2] or masks[k, 3] != masks[k - 1, 3]:
            size, regular = parameter_count(anchor), False
            if not math.isnan(starts[row, 0]):
                _copy(starts[row], outer)
                value, trusted = maximise(rows, anchor, work, outer, STAY)
                _add_ridge(anchor, ridge, work.kept_information)
                concave = trusted and solve_within(work, size, math.inf, False)[1] == 0
                regular = concave and _keep_if_curved(work, size, information)
            if not regular:
                value, trusted, alone = _from_scratch(
                    rows, anchor, work, estimates, outer, tolerance
                )
                regular = alone and _keep_if_curved(work, size, information)
        if parameter_count(model) == parameter_count(anchor):
            loglik[k], sound[k] = value, trusted
            _copy(outer, ends[row])
            continue
        if regular:
            _inherit(anchor, model, estimates, information, chosen[4], work)
            loglik[k], sound[k] = maximise(rows, model, work, inner, tolerance)
        if not (regular and sound[k] and steepness(model, inner) < STEEP):
            loglik[k], sound[k], _ = _from_scratch(rows, model, work, estimates, inner, tolerance)
        _copy(inner, ends[row])


@routine
def _model(bits: Ints, family: int, dist: int, mask: int, zero_mask: int, chosen: Ints) -> Model:
    compact()
    first = second = 0
    for column in range(len(bits)):
        if bits[column] & mask == bits[column]:
            chosen[0, first] = column
            first += 1
        in_zero_part = bits[column] & zero_mask == bits[column] and zero_mask != INTERCEPT_ONLY
        if family == INFLATED and (in_zero_part or column == 0):
            chosen[1, second] = column
            second += 1
    return Model(family, LOGIT, dist, chosen[0][:first], chosen[1][:second])


@routine
def _from_scratch(
    rows: Rows, model: Model, work: Workspace, estimates: Floats, estimate: Floats, tolerance: float
) -> tuple[float, bool, bool]:
    """Return the log-likelihood, whether it can be a bound, and if no other maximum is near."""
    compact()
    rival = estimates[_RIVAL]
    if model.family != INFLATED:
        flat_start(rows, model, estimate)
        value, settled = maximise(rows, model, work, estimate, tolerance)
        return value, settled, settled
    pilot(rows, model, work, estimates, POSITIVE)
    pilot(rows, model, work, estimates, GATE)
    # Zeros, a rare level's above all, may be as well explained by a low mean as by inflation.
    pilot(rows, model, work, estimates, PLAIN)
    follow(rows, model, estimates, 1, rival)
    other, other_settled = maximise(rows, model, work, rival, tolerance)
    follow(rows, model, estimates, 0, estimate)
    value, settled = maximise(rows, model, work, estimate, tolerance)
    settled = settled and steepness(model, estimate) < STEEP
    # Nearly any large zero part has a hyperplane that fits the noise. Ranking the few that a
    # start happens upon would be arbitrary, so one counts only if there is no ordinary maximum.
    ordinary, tie = steepness(model, rival) < _HYPERPLANE, max(1e-5, 2 * tolerance)
    if other > value + tie and (ordinary or not settled):
        _copy(rival, estimate)
        return other, other_settled and steepness(model, rival) < STEEP, False
    return value, settled, settled and not (ordinary and value - 3 < other < value - tie)


@inlined
def _add_ridge(model: Model, ridge: Floats, information: Floats) -> None:
    split = len(model.first)
    for j in range(split + len(model.second)):
        information[j, j] += ridge[model.first[j] if j < split else model.second[j - split]]


@routine
def _keep_if_curved(work: Workspace, size: int, information: Floats) -> bool:
    """Copy the information out, unless it is nearly flat some way, as it is when a fit diverges."""
    compact()
    for j in range(size):
        if work.factor[j, j] > 10:
            return False
        for k in range(j, size):
            information[j, k] = information[k, j] = work.kept_information[j, k]
    return True


@routine
def _inherit(
    anchor: Model, model: Model, estimates: Floats, information: Floats, kept: Ints, work: Workspace
) -> None:
    """Start at the maximum of the anchor's quadratic approximation, with missing columns at 0."""
    compact()
    size, whole = parameter_count(model), parameter_count(anchor)
    split, anchor_split = len(model.first), len(anchor.first)
    _positions(model.first, anchor.first, 0, kept)
    _positions(model.second, anchor.second, anchor_split, kept[split:])
    if size > split + len(model.second):
        kept[size - 1] = whole - 1
    for j in range(size):
        row, pull = information[kept[j]], 0.0
        for k in range(whole):
            pull += row[k] * estimates[_ANCHOR, k]
        work.kept_gradient[j] = pull
        for k in range(j, size):
            work.kept_information[j, k] = row[kept[k]]
    solve_within(work, size, math.inf, False)
    for j in range(size):
        estimates[_MEMBER, j] = work.step[j]
    work.primed[0] = True


@inlined
def _positions(some: Ints, among: Ints, first: int, out: Ints) -> None:
    k = 0
    for j in range(len(some)):
        while among[k] != some[j]:
            k += 1
        out[j] = first + k


@inlined
def _copy(source: Floats, target: Floats) -> None:
    for j in range(len(source)):
        target[j] = source[j]
