"""Profile-likelihood intervals of a binomial model, solved rather than interpolated."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import ndtri

from ..core.arrays import Floats
from ..core.likelihood.links import LINKS
from ..core.likelihood.newton import EXACT, maximise
from ..core.likelihood.problem import (
    BINARY,
    NO_COLUMNS,
    POISSON,
    ZERO_OFFSET,
    Model,
    make_rows,
    make_workspace,
)
from ..core.na import NA
from ..core.numerics.span import whiten
from .glm_estimate import Glm, GlmEstimate

_MOST_STARTS = 4


def profile_intervals(estimate: GlmEstimate, se: Floats, level: float) -> Floats:
    """Return the values of each coefficient at which the likelihood-ratio test starts to reject."""
    # Separated rows stay at their limit wherever a determined coefficient is held.
    finite = np.isfinite(estimate.eta) & (estimate.model.weights > 0)
    model, eta = estimate.model.take(finite), estimate.eta[finite]
    matrix, z = model.matrix[:, estimate.columns], float(ndtri((1 + level) / 2))
    ends = np.full((len(se), 2), NA)
    for j in np.flatnonzero(np.isfinite(se)):
        profile = _profile(model, eta, matrix[:, j], np.delete(matrix, j, axis=1))
        for end, error in enumerate((-se[j], se[j])):
            if not math.isnan(errors := _solve(partial(profile, error), z)):
                ends[j, end] = estimate.fit.coef[j] + errors * error
    return ends


def _profile(
    model: Glm, eta: Floats, column: Floats, others: Floats
) -> Callable[[float, float], float]:
    """Return the root of the rise in deviance, as a column's coefficient moves by some errors."""
    span, unit = whiten(others), float(model.weights.mean())
    # Moving along what the other columns cannot imitate keeps each refit short.
    own = column - span.columns @ span.coordinates(column)
    rows = make_rows(BINARY, span.columns, model.y, model.weights / unit, eta)
    size = span.columns.shape[1]
    likelihood = Model(BINARY, LINKS.index(model.link), POISSON, np.arange(size), NO_COLUMNS)
    work, slope = make_workspace(size), np.zeros(size)
    reached: list[Floats] = []
    maximum = maximise(rows, likelihood, work, np.zeros(size), EXACT)[0]

    def root_deviance(error: float, errors: float) -> float:
        rows.fields[ZERO_OFFSET, : len(eta)] = eta + errors * error * own
        starts = [slope * (errors * error)]
        if model.link == "cauchit":  # Its likelihood can have several peaks.
            starts += [np.zeros(size), *(each.copy() for each in reached[-_MOST_STARTS:])]
        fits = [maximise(rows, likelihood, work, each, EXACT) for each in starts]
        best = max(range(len(fits)), key=lambda at: (fits[at][1], fits[at][0]))
        value, converged = fits[best]
        slope[:] = starts[best] / (errors * error)
        reached.append(starts[best])
        return math.sqrt(max(2 * unit * (maximum - value), 0.0)) if converged else math.nan

    return root_deviance


def _solve(rising: Callable[[float], float], target: float) -> float:
    """Find where a function that is near the identity reaches a target, by guarded secants."""
    below, above, before, at = 0.0, math.inf, (0.0, 0.0), target
    for _ in range(200):
        value = rising(at)
        if math.isnan(value):
            break
        below, above = (at, above) if value < target else (below, at)
        slope = (value - before[1]) / (at - before[0])
        step = (target - value) / slope if slope > 0 else math.inf
        is_narrow = above - below < 1e-8 * at
        if abs(value - target) < 1e-5 and (abs(step) < 1e-8 * at or is_narrow):
            return at if is_narrow else at + step
        # A jump shows that the refit above it ended on a lower peak.
        above = math.inf if is_narrow else above
        before = at, value
        at = (
            at + step
            if below < at + step < min(above, 4 * at)
            else min((below + above) / 2, 4 * at)
        )
    return math.nan
