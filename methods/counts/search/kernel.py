"""The log-likelihoods of many subsets of the columns, in compiled code.

Subsets that differ only in the least important terms share an anchor: the subset with all of them.
The anchor is fitted from scratch. Its quadratic approximation then puts each of the others within a
step or two of its maximum, and its information serves for those steps. A subset's value depends
on the subset alone, not on the strategy, the order of work or the number of workers.
"""

import math

import numpy as np

from ...core.arrays import Flags, Floats, Ints
from ...core.likelihood.lanes import compact, inlined, kernel, routine
from ...core.likelihood.newton import flat_start, maximise, solve_within
from ...core.likelihood.problem import INFLATED, LOGIT, Model, Rows, Workspace, make_workspace
from ...core.likelihood.sums import parameter_count
from ..starts import GATE, PLAIN, POSITIVE, STEEP, follow, pilot, steepness

INTERCEPT_ONLY = -1
"""The mask of a zero part that leaves out even the terms that are always kept."""
MINOR_BITS = 6
"""The lowest bits of a mask, which stand for the least important terms."""

_RIVAL, _ANCHOR, _MEMBER = 3, 4, 5
"""The rows of the estimates that follow the three pilots."""
_HYPERPLANE = 5 * STEEP


def fit_subsets(
    rows: Rows, bits: Ints, family: int, dist: int, masks: Ints, zero_masks: Ints, tolerance: float
) -> tuple[Floats, Flags, Floats]:
    """Return each subset's log-likelihood, whether it can be a bound, and the last one's estimates.

    ``bits`` has each column's bit in a mask, or 0 if the column is always in. Masks in order
    share the most anchors.
    """
    size = 2 * len(bits) + 1
    loglik, sound = np.empty(len(masks)), np.empty(len(masks), dtype=bool)
    memory = np.zeros((6, size)), np.empty((size, size)), np.empty((5, size), dtype=np.int64)
    work = make_workspace(size)
    subsets = masks, zero_masks
    _fit_subsets(rows, bits, family, dist, *subsets, tolerance, work, *memory, loglik, sound)
    return loglik, sound, memory[0][_MEMBER]


@kernel
def _fit_subsets(
    rows: Rows,
    bits: Ints,
    family: int,
    dist: int,
    masks: Ints,
    zero_masks: Ints,
    tolerance: float,
    work: Workspace,
    estimates: Floats,
    information: Floats,
    chosen: Ints,
    loglik: Floats,
    sound: Flags,
) -> None:
    compact()
    minor, current = (1 << MINOR_BITS) - 1, (-1, -1)
    anchor = _model(bits, family, dist, 0, 0, chosen[:2])
    value, trusted, regular = 0.0, False, False
    for k in range(len(masks)):
        wanted = masks[k] | minor, zero_masks[k] | minor
        if wanted != current:
            anchor, current = _model(bits, family, dist, wanted[0], wanted[1], chosen[:2]), wanted
            value, trusted, alone = _from_scratch(rows, anchor, work, estimates, _ANCHOR, tolerance)
            regular = alone and _keep_if_curved(work, parameter_count(anchor), information)
        model = _model(bits, family, dist, masks[k], zero_masks[k], chosen[2:])
        if parameter_count(model) == parameter_count(anchor):
            loglik[k], sound[k] = value, trusted
            _copy(estimates, _ANCHOR, _MEMBER)
            continue
        if regular:
            _inherit(anchor, model, estimates, information, chosen[4], work)
            loglik[k], sound[k] = maximise(rows, model, work, estimates[_MEMBER], tolerance)
            if sound[k] and steepness(model, estimates[_MEMBER]) < STEEP:
                continue
        loglik[k], sound[k], _ = _from_scratch(rows, model, work, estimates, _MEMBER, tolerance)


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
    rows: Rows, model: Model, work: Workspace, estimates: Floats, into: int, tolerance: float
) -> tuple[float, bool, bool]:
    """Return the log-likelihood, whether it can be a bound, and if no other maximum is near."""
    compact()
    estimate, rival = estimates[into], estimates[_RIVAL]
    if model.family != INFLATED:
        flat_start(rows, model, estimate)
        value, settled = maximise(rows, model, work, estimate, tolerance)
        return value, settled, settled
    pilot(rows, model, work, estimates, POSITIVE)
    pilot(rows, model, work, estimates, GATE)
    other, other_settled = -math.inf, False
    if len(model.second) > 1:
        # Zeros, a rare level's above all, may be as well explained by a low mean as by inflation.
        pilot(rows, model, work, estimates, PLAIN)
        follow(rows, model, estimates, 1, rival)
        other, other_settled = maximise(rows, model, work, rival, tolerance)
    follow(rows, model, estimates, 0, estimate)
    value, settled = maximise(rows, model, work, estimate, tolerance)
    settled = settled and steepness(model, estimate) < STEEP
    # Nearly any large zero part has a hyperplane that fits the noise. Ranking the few that a
    # start happens upon would be arbitrary, so one counts only if there is no ordinary maximum.
    ordinary = steepness(model, rival) < _HYPERPLANE
    if other > value + 1e-5 and (ordinary or not settled):
        _copy(estimates, _RIVAL, into)
        return other, other_settled and steepness(model, rival) < STEEP, False
    return value, settled, settled and not (ordinary and value - 3 < other < value - 1e-5)


@inlined
def _keep_if_curved(work: Workspace, size: int, information: Floats) -> bool:
    """Copy the information out, unless it is nearly flat some way, as it is when a fit diverges."""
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
def _copy(estimates: Floats, source: int, target: int) -> None:
    for j in range(estimates.shape[1]):
        estimates[target, j] = estimates[source, j]
