"""The marginal likelihood and its gradient: for one occasion or two, to maximise or to sample."""

import math
from typing import Any

import numpy as np

from ..core.arrays import Floats
from ..core.compiled import compiled
from ..core.likelihood.lanes import WIDTH, kernel, routine
from .model import Grid, Model
from .person import (
    SCRATCH_ROWS,
    STEPS,
    add_expected_counts,
    couple,
    log_weights,
    posterior_mass,
    weights,
)
from .quadrature import MOST_NODES, add_item_gradient, information_bound, narrowest_sd, tabulate

allocating: Any = compiled(error_model="numpy")

# Below this joint mass the two occasions' answers conflict, and their tails matter.
_CONFLICT = 1e-4
_ALL_THE_WAY = 600.0
# Past this a parameter's exponential could overflow, and grid positions with it.
_FARTHEST = 300.0


@kernel
def constrain(model: Model, free: Floats, natural: Floats) -> None:
    """Take each row of unconstrained parameters to slopes, cut points, the SD and correlation."""
    items, size = len(model.direction), free.shape[1]
    for row in range(len(free)):
        given, result = free[row], natural[row]
        for at in range(size):
            result[at] = given[at]
        for item in range(items):
            if model.bayesian:
                result[item] = model.direction[item] * math.exp(given[item])
            for at in range(items + model.first[item] + 1, items + model.first[item + 1]):
                result[at] = result[at - 1] + math.exp(given[at])
        if len(model.rows) == 2:
            result[size - 2] = math.exp(given[size - 2])
            result[size - 1] = math.tanh(given[size - 1])


@allocating
def log_density(model: Model, grid: Grid, free: Floats, gradient: Floats, scores: Floats) -> float:
    """Return the log-likelihood, plus the log prior if there is one, on the unconstrained scale.

    ``gradient`` is filled in, and so is ``scores`` (by occasion: each trait's posterior mean and
    variance). The result is -inf where no grid of a practical size would be accurate.
    """
    times, people, _ = model.rows.shape
    size, items, cut_count = len(free), len(model.direction), model.first[-1]
    for each in free:
        if not abs(each) < _FARTHEST:
            return -math.inf
    natural = np.empty((1, size))
    constrain(model, free.reshape(1, size), natural)
    parameters = natural[0]
    cuts = parameters[items:]
    coefs = items + cut_count

    # A negative correlation is a positive one with the second trait's scale turned round.
    correlation = abs(parameters[-1]) if times == 2 else 0.0
    scales = (1.0, math.copysign(parameters[-2], parameters[-1]))
    means, pulls = np.empty((times, people)), np.empty((times, people))
    lowest, width = _prior_means(model.x, parameters[coefs:], scales, means)
    bound = information_bound(parameters, model.items[0])
    later = information_bound(parameters, model.items[-1]) * scales[1] ** 2 if times == 2 else bound
    step = grid.spacing * narrowest_sd(bound, later, correlation)
    needed = (width + 2 * grid.reach) / step
    if not (0 < needed < MOST_NODES and abs(lowest[1]) < _FARTHEST):
        return -math.inf
    nodes = WIDTH * (int(needed / WIDTH) + 1)
    step *= needed / nodes
    starts = (lowest[0] - grid.reach + step / 2, lowest[1] - grid.reach + step / 2)

    scratch = np.empty((SCRATCH_ROWS, 2 * nodes + WIDTH))
    traits, curves = np.empty((times, 1, nodes)), np.empty((times, cut_count, nodes))
    # The last row is that of a missing answer.
    shape = (times, cut_count + items + 1, nodes)
    tables, counts = np.zeros(shape), np.zeros(shape)
    for node in range(scratch.shape[1]):
        scratch[STEPS, node] = node * step
    for time in range(times):
        for node in range(nodes):
            traits[time, 0, node] = scales[time] * (starts[time] + node * step)
        tabulate(
            parameters,
            cuts,
            model.first,
            model.items[time],
            traits[time],
            tables[time],
            curves[time],
        )
    depth = 0.6 * grid.reach**2
    value, by_sd, by_correlation = _integrate(
        model.rows, tables, means, starts, correlation, depth, scratch, counts, pulls, scores
    )

    for at in range(size):
        gradient[at] = 0.0
    for time in range(times):
        add_item_gradient(
            cuts, model.first, model.items[time], traits[time], counts[time], curves[time], gradient
        )
        for person in range(people):
            scores[time, 0, person] *= scales[time]
            scores[time, 1, person] *= scales[time] ** 2
            pull, x = pulls[time, person] / scales[time], model.x[time * people + person]
            for at in range(len(x)):
                gradient[coefs + at] += pull * x[at]
    if times == 2:
        gradient[-2] = by_sd
        gradient[-1] = by_correlation * math.copysign(1.0, parameters[-1])
    value += _unconstrain(model, free, parameters, gradient)
    return value if abs(value) < math.inf else -math.inf


@routine
def _prior_means(
    x: Floats, coefs: Floats, scales: tuple[float, float], means: Floats
) -> tuple[tuple[float, float], float]:
    """Fill in the standardised means. Return each occasion's lowest, and the widest range."""
    times, people = means.shape
    first, low, width = 0.0, 0.0, 0.0
    for time in range(times):
        first, low, high = low, math.inf, -math.inf
        for person in range(people):
            mean = 0.0
            for at in range(x.shape[1]):
                mean += x[time * people + person, at] * coefs[at]
            means[time, person] = mean = mean / scales[time]
            low, high = min(low, mean), max(high, mean)
        width = max(width, high - low)
    return (first if times == 2 else low, low), width


@routine
def _integrate(
    rows: Any,
    tables: Floats,
    means: Floats,
    starts: tuple[float, float],
    correlation: float,
    depth: float,
    scratch: Floats,
    counts: Floats,
    pulls: Floats,
    scores: Floats,
) -> tuple[float, float, float]:
    """Return the log-likelihood and its derivatives in the unconstrained SD and correlation.

    ``pulls`` gets the derivatives in the means.
    """
    times, people = means.shape
    nodes, unshared, precision = tables.shape[2], 1 - correlation**2, 1 / (1 + correlation)
    value = people * (times * math.log(scratch[STEPS, 1] / math.sqrt(2 * math.pi)))
    value -= 0.5 * people * math.log(unshared)
    by_sd, by_correlation = 0.0, 0.0
    for person in range(people):
        maxima, product = (0.0, 0.0), 0.0
        for time in range(times):
            start = starts[time] - means[time, person]
            maximum = log_weights(tables[time], rows[time, person], start, precision, scratch, time)
            maxima = (maxima[0], maximum) if time else (maximum, 0.0)
        for deep in (depth, _ALL_THE_WAY):
            spans = ((0, 0), (0, 0))
            for time in range(times):
                span = weights(scratch, time, nodes, maxima[time], deep)
                spans = (spans[0], span) if time else (span, span)
            for time in range(2 * (times - 1)):
                coupling = correlation / unshared
                product = couple(scratch, time, spans[time], spans[1 - time], coupling, deep)
            mass = posterior_mass(scratch, times - 1, spans[1])
            if mass > _CONFLICT:
                break
        value += maxima[0] + maxima[1] + math.log(mass)
        squares, square = 0.0, 0.0
        for time in range(times):
            mean, square = add_expected_counts(
                counts[time], rows[time, person], scratch, time, spans[time], mass
            )
            squares += square
            pulls[time, person] = mean
            scores[time, 0, person] = mean + means[time, person]
            scores[time, 1, person] = square - mean * mean
        if times == 2:
            before, after, product = pulls[0, person], pulls[1, person], product / mass
            pulls[0, person] = (before - correlation * after) / unshared
            pulls[1, person] = (after - correlation * before) / unshared
            by_sd += (square - correlation * product) / unshared - 1
            by_correlation += correlation
            by_correlation += (product * (1 + correlation**2) - correlation * squares) / unshared
    return value, by_sd, by_correlation


@routine
def _unconstrain(model: Model, free: Floats, natural: Floats, gradient: Floats) -> float:
    """Add the priors and carry the gradient to the unconstrained scale. Return the log prior."""
    items, value = len(model.direction), 0.0
    coefs = items + model.first[-1]
    for at in range(len(free)):
        stated = natural[at] if items <= at < coefs else free[at]
        if at < items and model.bayesian:
            gradient[at] *= natural[at]
        value -= 0.5 * model.precision[at] * stated**2
        gradient[at] -= model.precision[at] * stated
    for item in range(items):
        for at in range(items + model.first[item + 1] - 1, items + model.first[item], -1):
            gradient[at - 1] += gradient[at]
            gradient[at] = gradient[at] * math.exp(free[at]) + model.jacobian[at]
            value += model.jacobian[at] * free[at]
    if len(model.rows) == 2:
        value += model.jacobian[-1] * math.log(1 - natural[-1] ** 2)
        gradient[-1] -= model.jacobian[-1] * 2 * natural[-1]
    return value


def evaluate(model: Model, grid: Grid, free: Floats) -> tuple[float, Floats, Floats]:
    """Return the log density, its gradient, and each trait's posterior mean and variance."""
    times, people, _ = model.rows.shape
    gradient, scores = np.zeros(len(free)), np.zeros((times, 2, people))
    return log_density(model, grid, np.array(free), gradient, scores), gradient, scores


def natural_scale(model: Model, free: Floats) -> Floats:
    """Constrain parameter vectors, which lie along the last axis."""
    rows = np.array(free, order="C").reshape(-1, free.shape[-1])
    natural = np.empty_like(rows)
    constrain(model, rows, natural)
    return natural.reshape(free.shape)
