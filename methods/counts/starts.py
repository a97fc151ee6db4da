"""Where to start maximising a zero-inflated likelihood, which can have several maxima.

Besides the ordinary maximum there is a limit for every hyperplane that has only zeros on one side,
with certain inflation there and none elsewhere. Such a limit is higher where the evidence for
inflation is weak. No method is sure to find the highest, so the effort follows that evidence.
"""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np

from ..core.arrays import Flags, Floats
from ..core.likelihood.lanes import compact, routine
from ..core.likelihood.limits import Likelihood, log_zero_probability
from ..core.likelihood.newton import PILOT, ROUGH, flat_start, maximise
from ..core.likelihood.problem import (
    BINARY,
    COUNT,
    LOG,
    LOGIT,
    NEGBIN,
    POISSON,
    TRUNCATED,
    Model,
    Rows,
    Workspace,
    make_workspace,
)

POSITIVE, PLAIN, GATE = range(3)
"""The rows of the pilots: fits to the positive counts, to all counts, and to being zero."""

RECIPES = ((POSITIVE, 1.0, -0.5), (PLAIN, 0.0, -2.0), (POSITIVE, 3.0, -1.0), (PLAIN, 1.0, 0.0))
"""The usual starts: which count part, what multiple of the zero part's slopes, and what shift.

The first is a hurdle model, which is close unless the count part gives many zeros itself.
"""

# Each link as a straight line in the logit: its value at one half, and its slope.
_FROM_LOGIT = ((0.0, 1.0), (0.0, 0.6), (-0.4, 0.7), (0.0, 0.8), (-1.0, 0.2))
STEEP = 20.0
_FEW_COLUMNS = 6
_MANY_ROWS = 5000
_RARE, _MOST_RARE_LEVELS = 25, 8


@routine
def pilot(rows: Rows, model: Model, work: Workspace, pilots: Floats, which: int) -> float:
    """Fit a simpler model roughly into one row of the pilots, and return its log-likelihood."""
    compact()
    nothing = model.second[:0]
    if which == GATE:
        simpler = Model(BINARY, LOGIT, POISSON, model.second, nothing)
    else:
        family = TRUNCATED if which == POSITIVE else COUNT
        simpler = Model(family, LOGIT, model.dist, model.first, nothing)
    flat_start(rows, simpler, pilots[which])
    return maximise(rows, simpler, work, pilots[which], PILOT)[0]


@routine
def follow(rows: Rows, model: Model, pilots: Floats, recipe: int, start: Floats) -> None:
    """Put a start together from the pilots."""
    compact()
    count, tilt, shift = RECIPES[recipe]
    half, slope = _FROM_LOGIT[model.link]
    split, level = len(model.first), 0.0
    for j in range(split):
        start[j] = pilots[count, j]
    for j in range(len(model.second)):
        level += pilots[GATE, j] * rows.constant[model.second[j]]
    # The pilot fit is of not being zero, and its offset pulls the other way.
    logit = shift - min(tilt, 1.0) * (level + rows.usual_zero_offset)
    offset = rows.highest_zero_offset if model.link == LOG else rows.usual_zero_offset
    centre = half + slope * (logit + tilt * level) - offset
    for j in range(len(model.second)):
        constant = rows.constant[model.second[j]]
        start[split + j] = centre * constant - slope * tilt * pilots[GATE, j]
    if model.dist == NEGBIN:
        start[split + len(model.second)] = min(max(pilots[count, split], -2.0), 3.0)


@routine
def steepness(model: Model, estimate: Floats) -> float:
    """Return the size of the zero part's predictor. It is huge once that has become a step."""
    compact()
    square = 0.0
    for j in range(len(model.first), len(model.first) + len(model.second)):
        square += estimate[j] * estimate[j]
    return math.sqrt(square) if len(model.second) > 1 else 0.0


def convincing_gain(columns: int) -> float:
    """Return about the most that a hyperplane in so many columns gains by fitting noise."""
    return 12.0 + 2 * columns


def explore_inflated(likelihood: Likelihood, also_from: Floats | None = None) -> Floats:
    """Return the highest point that is reached from several starts."""
    rows, model = likelihood.rows, likelihood.model
    size = likelihood.slices[1].stop + (model.dist == NEGBIN)
    work, pilots = make_workspace(size), np.zeros((3, size))
    plain = [pilot(rows, model, work, pilots, which) for which in range(3)][PLAIN]
    ends: list[tuple[float, Floats]] = []

    def maximise_from(start: Floats) -> tuple[float, Floats]:
        ends.append((maximise(rows, model, work, start, ROUGH)[0], start))
        return max(ends, key=lambda end: end[0])

    if also_from is not None:
        maximise_from(likelihood.coordinates(also_from))
    gates = len(model.second)
    convincing = convincing_gain(gates)
    for recipe in range(len(RECIPES) if gates > 1 else 2):
        start = np.empty(size)
        follow(rows, model, pilots, recipe, start)
        value, best = maximise_from(start)
        if len(likelihood.y) > _MANY_ROWS and value - plain > 20 * convincing:
            break
    for level in _rare_levels(likelihood):
        value, best = maximise_from(_explained_otherwise(likelihood, pilots, best, level))
    weak = 1 < gates <= _FEW_COLUMNS and value - plain < convincing
    if weak or steepness(model, best) > STEEP:
        for start in _steep_starts(likelihood, pilots, value - plain):
            value, best = maximise_from(start)
    return best


def _rare_levels(likelihood: Likelihood) -> list[Flags]:
    """Return the rows of each of the zero part's rarest indicator columns."""
    matrix = likelihood.predictors[1].matrix
    sizes = np.count_nonzero(matrix, axis=0)
    rarest = np.argsort(sizes, kind="stable")[:_MOST_RARE_LEVELS]
    return [matrix[:, j] != 0 for j in rarest if 0 < sizes[j] <= min(_RARE, len(matrix) / 3)]


def _explained_otherwise(
    likelihood: Likelihood, pilots: Floats, estimate: Floats, level: Flags
) -> Floats:
    """Return a start that puts a level's zeros down to a low mean if not yet, else to inflation."""
    (count, zero), (first, second) = (p.span for p in likelihood.predictors), likelihood.slices
    half, slope = _FROM_LOGIT[likelihood.link]
    gate = zero.columns[level].mean(axis=0) @ estimate[second]
    gate += likelihood.predictors[1].offset[level].mean()
    low = half - 4 * slope
    source, target = (PLAIN, low) if gate > low else (POSITIVE, half)
    start = estimate.copy()
    start[first] += count.coordinates(level * (count.columns @ (pilots[source] - start)[first]))
    start[second] += zero.coordinates(level * (target - gate))
    return start


def _steep_starts(likelihood: Likelihood, pilots: Floats, lead: float) -> Iterator[Floats]:
    """Yield starts at the hyperplanes that cut off the least likely zeros, then scattered ones."""
    model, (count, zero) = likelihood.model, likelihood.predictors
    split, columns = len(model.first), zero.span.columns
    constant = likelihood.rows.constant[model.second]
    plain = pilots[PLAIN, : split + (model.dist == NEGBIN)]
    log_theta = np.clip(plain[split:], -2.0, 3.0)
    theta = np.inf if model.dist == POISSON else float(np.exp(log_theta.sum()))
    many = len(columns) > _MANY_ROWS

    directions = _directions(len(constant), 8 if many else 128)
    axes = zero.span.coordinates(zero.matrix.T)
    directions = np.vstack([directions, axes, -axes])
    directions -= np.outer(directions @ constant, constant)
    lengths = np.linalg.norm(directions, axis=1)
    directions = directions[lengths > 1e-9] / lengths[lengths > 1e-9, None]
    is_zero = likelihood.y == 0
    eta = count.span.columns[is_zero] @ plain[:split] + count.offset[is_zero]
    surprisal = -likelihood.weights[is_zero] * log_zero_probability(eta, theta)
    edges = (columns[~is_zero] @ directions.T).max(axis=0)
    beyond = columns[is_zero] @ directions.T - edges
    gains, distinct = np.unique((surprisal @ (beyond > 1e-9)).round(9), return_index=True)
    for gain, k in zip(gains[::-1][:4], distinct[::-1], strict=False):
        # Refitting the count part without those zeros gains more.
        if gain > 0 and 2 * gain + 2 > lead and model.link != LOG:
            gap = beyond[beyond[:, k] > 1e-9, k].min()
            gate = (directions[k] - (edges[k] + gap / 2) * constant) * min(4 / gap, 200.0)
            yield np.concatenate([plain[:split], gate, log_theta])

    for k, direction in enumerate(directions[: 4 if many else 12]):
        start = np.empty(split + len(constant) + len(log_theta))
        follow(likelihood.rows, model, pilots, (0, 3)[k % 2], start)
        reach = (1.5, 3.0, 6.0)[k % 3] * _FROM_LOGIT[model.link][1]
        start[likelihood.slices[1]] += reach * (direction - constant)
        yield start


@cache
def _directions(dimensions: int, count: int) -> Floats:
    """Return scattered directions in opposite pairs, always the same ones."""
    half = np.random.default_rng(0).normal(size=(count // 2, dimensions))
    return np.stack([half, -half], axis=1).reshape(count, dimensions)
