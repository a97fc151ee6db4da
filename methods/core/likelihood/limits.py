"""Maximise a likelihood, and if its supremum is at infinity, move to that limit exactly."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Flags, Floats
from ..numerics.separation import Separation, find_separation
from ..numerics.span import Span
from .links import LINKS, probability
from .newton import EXACT, maximise
from .problem import (
    BINARY,
    CENSORED,
    INFLATED,
    LOG,
    NEGBIN,
    NO_COLUMNS,
    POISSON,
    TRUNCATED,
    Model,
    Rows,
    make_rows,
    make_workspace,
)

_INFINITE_OFFSET = 1e30


@dataclass(frozen=True, eq=False)
class Predictor:
    """One linear predictor's data, and the rows in which it has gone to infinity."""

    matrix: Floats
    span: Span
    offset: Floats
    sides: Floats
    """1 or -1 where it is infinite."""
    separation: Separation | None = None


@dataclass(frozen=True, eq=False)
class Likelihood:
    """A likelihood in orthonormal coordinates, perhaps at a limit."""

    family: int
    link: int
    dist: int
    y: Floats
    weights: Floats
    predictors: tuple[Predictor, ...]

    @cached_property
    def model(self) -> Model:
        """The model as the compiled fitter takes it."""
        first, *second = (np.arange(part.start, part.stop) for part in self.slices)
        return Model(self.family, self.link, self.dist, first, second[0] if second else NO_COLUMNS)

    @cached_property
    def rows(self) -> Rows:
        """The data as the compiled fitter takes them."""
        parts, weights = self.predictors, self.weights
        offsets = [part.offset for part in parts]
        if any(part.separation for part in parts):
            weights = weights * ~np.any([self.certain(k) for k in range(len(parts))], axis=0)
            offsets = [part.offset + _INFINITE_OFFSET * part.sides for part in parts]
            offsets = [np.where(weights > 0, offset, 0.0) for offset in offsets]
        columns = [part.span.columns for part in parts]
        table = np.hstack(columns) if len(columns) > 1 else columns[0]
        return make_rows(self.family, table, self.y, weights, *offsets)

    @cached_property
    def slices(self) -> list[slice]:
        """Where each predictor's coordinates are in an estimate."""
        first, *second = (part.span.columns.shape[1] for part in self.predictors)
        return [slice(0, first), *(slice(first, first + size) for size in second)]

    def coordinates(self, parameters: Floats) -> Floats:
        """Convert the original columns' coefficients, followed by any log theta."""
        pieces = []
        for part in self.predictors:
            own, parameters = np.split(parameters, [part.matrix.shape[1]])
            pieces.append(part.span.coordinates(part.matrix @ own))
        return np.concatenate([*pieces, parameters])

    def certain(self, part: int) -> Flags:
        """Mark the rows whose outcome has probability 1 because of this predictor."""
        sides = self.predictors[part].sides
        if self.family != INFLATED:
            return np.asarray(sides != 0)
        return sides > 0 if part else sides < 0

    def depends_on(self, part: int) -> Flags:
        """Mark the rows that the other predictor has not made certain."""
        return (
            ~self.certain(0 if part else 1)
            if self.family == INFLATED
            else np.ones(len(self.y), bool)
        )

    def maximise(self, start: Floats, tolerance: float = EXACT) -> Optimum:
        """Return the local maximum that is uphill from a start."""
        estimate, work = start.copy(), make_workspace(len(start))
        value, converged = maximise(self.rows, self.model, work, estimate, tolerance)
        return Optimum(self, estimate, value, converged, work.kept_gradient, work.kept_information)


@dataclass(frozen=True, eq=False)
class Optimum:
    """Where a maximisation ended."""

    likelihood: Likelihood
    estimate: Floats
    value: float
    converged: bool
    gradient: Floats
    upper_information: Floats

    @property
    def theta(self) -> float:
        """Theta as it stands: infinite for a Poisson count, and 1 for a geometric one."""
        dist = self.likelihood.dist
        if dist == NEGBIN:
            return math.exp(np.clip(self.estimate[-1], -700.0, 700.0))
        return math.inf if dist == POISSON else 1.0

    def eta(self, part: int) -> Floats:
        """Return a linear predictor, still finite in the rows that have gone to a limit."""
        predictor = self.likelihood.predictors[part]
        coordinates = self.estimate[self.likelihood.slices[part]]
        return predictor.span.columns @ coordinates + predictor.offset


def reach_limit(optimum: Optimum) -> Optimum:
    """Return the optimum, or a limit beyond it whose likelihood is no lower."""
    # The penalty that bounds a log link gives way a little.
    slack = (1e-6 if optimum.likelihood.link == LOG else 1e-9) + 1e-13 * abs(optimum.value)
    for likelihood, start in _limits_in_sight(optimum):
        limit = likelihood.maximise(start)
        if limit.value >= optimum.value - slack:
            return reach_limit(limit)
    return optimum


def _limits_in_sight(optimum: Optimum) -> Iterator[tuple[Likelihood, Floats]]:
    now = optimum.likelihood
    if now.dist == NEGBIN and optimum.theta > 1e4:
        yield replace(now, dist=POISSON), optimum.estimate[:-1]
    # A mixture can have a maximum close to a limit without reaching it, so a stricter test follows.
    for near in (1e-3, 1e-7) if now.family == INFLATED else (1e-3,):
        for k, part in enumerate(now.predictors):
            live = now.depends_on(k)
            sides = np.where(part.sides != 0, part.sides, _nearly_infinite(optimum, k, near))
            if not (live & (sides != part.sides)).any():
                continue
            hint = part.span.transform @ optimum.estimate[now.slices[k]]
            separation = find_separation(part.matrix[live], sides[live], hint)
            if separation is None:
                continue
            pushed = part.sides != 0
            pushed[live] |= separation.rows
            if (pushed & (part.sides == 0)).any():
                parts = list(now.predictors)
                parts[k] = replace(part, sides=sides * pushed, separation=separation)
                yield replace(now, predictors=tuple(parts)), optimum.estimate


def _nearly_infinite(optimum: Optimum, part: int, near: float) -> Floats:
    """Return 1 or -1 for rows that are within ``near`` of their likelihood at that infinity."""
    now, eta, theta = optimum.likelihood, optimum.eta(part), optimum.theta
    y, family = now.y, now.family
    if family == BINARY or part:
        p = probability(LINKS[now.link], eta)
        low = p < near if part else (p < near) & (y == 0)
        high = (p > 1 - near) & (y == (0 if part else 1)) & (now.link != LOG)
        return high - 1.0 * low
    if family == TRUNCATED:
        return -1.0 * ((y == 1) & (eta < math.log(near / (1 + 1 / theta))))
    low = (y == 0) & (eta < math.log(near))
    if family not in (CENSORED, INFLATED):
        return -1.0 * low
    no_zero = log_zero_probability(eta, theta) < math.log(near)
    return (no_zero & ((y > 0) if family == CENSORED else (y == 0))) - 1.0 * low


def log_zero_probability(eta: Floats, theta: float) -> Floats:
    """Return log P(Y = 0) for a count with log mean eta. An infinite theta is the Poisson."""
    if math.isinf(theta):
        return -np.exp(np.minimum(eta, 700.0))
    return -theta * np.logaddexp(0.0, eta - math.log(theta))
