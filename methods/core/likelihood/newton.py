"""Newton's method within a trust region (Moré and Sorensen, 1983), compiled."""

import math

from ..arrays import Floats
from ..compiled import compiled
from .lanes import OPTIONS, WIDTH, compact, inlined, load, routine, store
from .problem import BLOCK, CENSORED, INFLATED, LOG, NEGBIN, TRUNCATED, Model, Rows, Workspace
from .sums import evaluate, parameter_count

EXACT = 1e-11
"""Estimates to full precision, with ``work.information`` taken at them."""
ROUGH = 5e-7
"""The log-likelihood alone, to about this error."""
PILOT = 2.0
"""A start for another fit. It stops long before a coefficient can diverge."""
STAY = math.inf
"""No step at all: the log-likelihood and the information at the start."""

_MOST_STEPS = 400
_RIDGE = 1e-14
"""Added to the relative diagonal, so that a direction without information gets no step."""


def _cost(rows: Rows, model: Model, work: Workspace, estimate: Floats, tolerance: float) -> float:
    """Estimate the seconds of a fit as Python. Links other than the logit go row by row."""
    n, cells = rows.columns.shape[1], len(estimate) ** 2
    per_block = (6e-4 if model.dist else 3e-4) + 4e-6 * cells
    per_step = (1 + n / BLOCK) * per_block + (5e-6 * n if model.link else 0.0)
    return per_step * (1 if tolerance == STAY else 6)


@compiled(cost=_cost, **OPTIONS)
def maximise(
    rows: Rows, model: Model, work: Workspace, estimate: Floats, tolerance: float
) -> tuple[float, bool]:
    """Move ``estimate`` uphill until less than ``tolerance`` remains to be gained.

    Returns the log-likelihood, and whether it settled. Where the supremum is at infinity the
    likelihood settles too, at large finite estimates.
    """
    compact()
    size, exact = parameter_count(model), tolerance <= EXACT
    for j in range(size):
        work.trial[j] = estimate[j]
    value, radius, promised, length, stretch = -math.inf, 2.0, math.inf, 0.0, 1.0
    fresh, confined, finishing, tail = not work.primed[0], False, False, 0
    work.primed[0] = False
    for iteration in range(_MOST_STEPS):
        reached = evaluate(rows, model, work, fresh)
        noise = 1e-13 * (100 + abs(reached))
        gain, before = reached - value, promised
        if math.isfinite(reached) and gain >= -noise - (1e-8 if promised < 1e-8 else 0.0):
            value = reached
            _keep(work, estimate, size, fresh)
            if finishing or tolerance == STAY:
                return value, True
            if iteration and stretch == 1:
                ratio = gain / promised if promised > 100 * noise else 1.0
                if ratio < 0.25:
                    radius = length / 2
                elif ratio > 0.6:
                    radius = max(radius, 2.5 * length)
                # Towards a limit, L - c exp(-t), each step gains 1.26 times what it promised.
                tail = tail + 1 if 1.2 < ratio < 1.33 and promised < 0.05 and not confined else 0
            elif gain < promised:
                tail = 0
        elif finishing or not iteration:
            return value, finishing
        elif stretch > 1:
            tail = 0
        else:
            radius, tail = length / 4, 0
            if radius < 1e-14:
                return value, False

        length, shift = solve_within(work, size, radius, not (fresh or confined))
        slope = 0.0
        for j in range(size):
            slope += work.step[j] * work.kept_gradient[j]
        promised, confined = (slope + shift * length * length) / 2, shift > 0
        if not math.isfinite(promised):
            return value, False
        # Where the surface curves upwards, a small slope is no sign of a maximum.
        enough = min(tolerance, 1e-10) if confined else tolerance
        closing_in = not (exact or confined) and promised < 0.03 * before
        if closing_in and iteration:
            # What the next step promises is added to the value, and is right to within a tenth.
            enough *= 10
        finishing = 2 * promised < max(enough, min(noise / 10, 1e-7)) and (
            radius > 1e-3 or not confined
        )
        stretch = 3.0 if tail >= 2 and not confined and not finishing else 1.0
        for j in range(size):
            work.trial[j] = estimate[j] + stretch * work.step[j]
        if finishing and not exact:
            for j in range(0 if confined else size):
                estimate[j] = work.trial[j]
            return value + promised, True
        # Once the steps shrink fast, the information barely changes, and costs most of a step.
        fresh = not closing_in or promised > 0.2
    return value, False


@compiled(cost=lambda rows, model, estimate: 1e-5, **OPTIONS)
def flat_start(rows: Rows, model: Model, estimate: Floats) -> None:
    """Set ``estimate`` to predictors that are the same in every row, and theta to 1."""
    compact()
    gate = -1 - rows.highest_zero_offset if model.link == LOG else -rows.usual_zero_offset
    level = gate if model.family <= CENSORED else rows.log_rate
    if model.family in (TRUNCATED, INFLATED):
        level += 0.5
    split = len(model.first)
    for j in range(split):
        estimate[j] = level * rows.constant[model.first[j]]
    for j in range(len(model.second)):
        estimate[split + j] = gate * rows.constant[model.second[j]]
    if model.dist == NEGBIN:
        estimate[split + len(model.second)] = 0.0


@inlined
def _keep(work: Workspace, estimate: Floats, size: int, fresh: bool) -> None:
    for j in range(size):
        estimate[j] = work.trial[j]
        work.kept_gradient[j] = work.gradient[j]
        for k in range(j - j % WIDTH, size if fresh else 0, WIDTH):
            store(work.kept_information, j, k, load(work.information, j, k))


@routine
def solve_within(
    work: Workspace, size: int, radius: float, factorised: bool
) -> tuple[float, float]:
    """Set ``work.step`` to the best step of about ``radius`` or less.

    Returns its length, and how much had to be added to the information's diagonal.
    ``factorised`` says that ``work.factor`` already belongs to the kept information.
    """
    compact()
    shift, length = 0.0, math.nan
    for _ in range(100):
        lacking = 0.0 if factorised and shift == 0 else _factorise(work, size, shift)
        if lacking > 0:
            shift = 2 * (shift + lacking)
            continue
        for j in range(size):
            work.step[j] = work.kept_gradient[j]
        _solve_lower(work.factor, work.step, size)
        length = math.sqrt(_solve_upper(work.factor, work.step, size))
        if not length > 1.3 * radius:
            break
        for j in range(size):
            work.spare[j] = work.step[j]
        shift += (
            length * length / _solve_lower(work.factor, work.spare, size) * (length / radius - 1)
        )
    return length, shift


@routine
def _factorise(work: Workspace, size: int, shift: float) -> float:
    """Write U, with U'U the shifted information, keeping the reciprocals of its diagonal.

    Returns 0, or else a curvature of the wrong sign that stopped it.
    """
    compact()
    matrix, factor = work.kept_information, work.factor
    for j in range(size):
        first = j - j % WIDTH
        for k in range(first, size, WIDTH):
            row = load(matrix, j, k)
            for i in range(j):
                row -= factor[i, j] * load(factor, i, k)
            store(factor, j, k, row)
        pivot = factor[j, j] + shift + _RIDGE * abs(matrix[j, j]) + 1e-20
        if pivot <= 0:
            for i in range(j):
                work.spare[i] = factor[i, j]
            return 1e-20 - pivot / (1 + _solve_upper(factor, work.spare, j))
        scale = 1 / math.sqrt(pivot)
        for k in range(first, size, WIDTH):
            store(factor, j, k, scale * load(factor, j, k))
        factor[j, j] = scale
    return 0.0


@routine
def _solve_lower(factor: Floats, vector: Floats, size: int) -> float:
    """Divide a vector by U' in place, and return its squared length."""
    compact()
    square = 0.0
    for j in range(size):
        rest = vector[j]
        for i in range(j):
            rest -= factor[i, j] * vector[i]
        vector[j] = rest * factor[j, j]
        square += vector[j] * vector[j]
    return square


@routine
def _solve_upper(factor: Floats, vector: Floats, size: int) -> float:
    """Divide a vector by U in place, and return its squared length."""
    compact()
    square = 0.0
    for j in range(size - 1, -1, -1):
        rest = vector[j]
        for k in range(size - 1, j, -1):
            rest -= factor[j, k] * vector[k]
        vector[j] = rest * factor[j, j]
        square += vector[j] * vector[j]
    return square
