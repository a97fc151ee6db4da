"""Newton's method for likelihoods that are evaluated from Python."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from ..arrays import Floats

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
    iterations: int
    converged: bool


def maximise(
    derivatives: Callable[[Floats], Derivatives],
    start: Floats,
    *,
    tolerance: float = 1e-9,
    max_iterations: int = 200,
) -> Optimum:
    """Climb until the next step is shorter than ``tolerance`` standard errors.

    ``derivatives`` returns a value of ``-inf`` outside the parameter space.
    """
    estimate = np.asarray(start, dtype=np.float64)
    value, gradient, information = derivatives(estimate)
    for iteration in range(max_iterations if np.isfinite(value) else 0):
        step = ascent_step(gradient, information)
        if gradient @ step <= tolerance**2:
            return Optimum(estimate, value, gradient, information, iteration, True)
        # Near the top a true gain is below the rounding error of the value.
        lowest = value - 1e-13 * (1 + abs(value))
        for _ in range(40):
            trial = derivatives(estimate + step)
            if trial[0] >= lowest and np.isfinite(trial[2]).all():
                break
            step = step / 2
        else:
            return Optimum(estimate, value, gradient, information, iteration, False)
        estimate = estimate + step
        value, gradient, information = trial
    return Optimum(estimate, value, gradient, information, max_iterations, False)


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
