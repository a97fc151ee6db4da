"""Newton's method for likelihoods that are evaluated from Python."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from ..arrays import Flags, Floats

Derivatives = tuple[float, Floats, Floats]
"""A log-likelihood, its gradient, and an information matrix (minus the Hessian, or its mean)."""

_LEAST_CURVATURE = 1e-13


@dataclass(frozen=True)
class Optimum:
    """Where the ascent ended, with the derivatives there."""

    estimate: Floats
    value: float
    gradient: Floats
    information: Floats
    at_bound: Flags
    converged: bool


def maximise(
    derivatives: Callable[[Floats], Derivatives],
    start: Floats,
    *,
    tolerance: float = 1e-9,
    noise: float = 0.0,
    max_iterations: int = 200,
    max_step: float = np.inf,
    bounds: tuple[Floats | float, Floats | float] | None = None,
) -> Optimum:
    """Take Newton steps until the next is shorter than ``tolerance`` standard errors.

    One shorter than ``noise`` standard errors also ends the search, if it is over half the one
    before. No parameter moves by more than ``max_step`` at once, and one that presses against its
    ``bounds`` is held there (Bertsekas 1982). ``derivatives`` returns a value of ``-inf`` outside
    the parameter space.
    """
    estimate = np.asarray(start, dtype=np.float64)
    value, gradient, information = derivatives(estimate)
    at_bound, previous, converged = np.zeros(len(estimate), dtype=bool), np.inf, False
    for _ in range(max_iterations if np.isfinite(value) else 0):
        if bounds:
            at_bound = np.where(gradient > 0, estimate >= bounds[1], estimate <= bounds[0])
        if at_bound.any():
            free, step = ~at_bound, np.zeros(len(estimate))
            step[free] = ascent_step(gradient[free], information[np.ix_(free, free)])
        else:
            step = ascent_step(gradient, information)
        decrement = float(gradient @ step)
        if converged := decrement <= tolerance**2 or previous / 4 < decrement <= noise**2:
            break
        step /= max(1.0, np.abs(step).max() / max_step)
        # Near the maximum a true gain is below the rounding error of the value.
        lowest, previous = value - 1e-13 * (1 + abs(value)), decrement
        for _ in range(40):
            point = (estimate + step).clip(*bounds) if bounds else estimate + step
            trial = derivatives(point)
            if trial[0] >= lowest and np.isfinite(trial[2]).all():
                break
            step /= 2
        else:
            break
        estimate, (value, gradient, information) = point, trial
    return Optimum(estimate, value, gradient, information, at_bound, converged)


def ascent_step(gradient: Floats, information: Floats) -> Floats:
    """Return the Newton step, turned uphill along any direction of negative curvature."""
    scale = np.sqrt(np.abs(np.diag(information)))
    scale[scale == 0] = 1
    scaled = information / np.outer(scale, scale)
    # Most steps need no turning, and then a Cholesky factor is ten times cheaper.
    factor, failed = lapack.dpotrf(scaled)
    if len(scale) and not failed and lapack.dpocon(factor, 1.0)[0] > _LEAST_CURVATURE:
        return np.asarray(lapack.dpotrs(factor, gradient / scale)[0] / scale)
    curvature, directions = np.linalg.eigh(scaled)
    curvature = np.maximum(np.abs(curvature), _LEAST_CURVATURE)
    return np.asarray(directions @ (directions.T @ (gradient / scale) / curvature) / scale)
