"""Maximise the likelihood or the posterior, and measure its curvature."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Flags, Floats
from ..core.numerics.optimise import Derivatives, maximise
from .likelihood import evaluate
from .model import EXACT, SAMPLING, Grid, Model, starting_point

STEEPEST = 30.0
"""A slope that is still rising here is taken to be infinite."""
# Every parameter is on a scale near one, so this is a standard error of about 300.
_FLAT = 1e-5


@dataclass(frozen=True)
class Maximum:
    """The maximum of the likelihood, on the unconstrained scale."""

    estimate: Floats
    covariance: Floats
    """The inverse of the information, over the directions that have any."""
    flat: Floats
    """Columns: the directions in which the likelihood does not curve."""
    unbounded: Flags
    """The parameters held at the steepest slope."""
    converged: bool


def approach(model: Model) -> Floats:
    """Return a point near the maximum, from gradients alone."""
    from scipy.optimize import minimize

    people = model.rows.shape[1]

    def loss(free: Floats) -> tuple[float, Floats]:
        value, gradient, _ = evaluate(model, SAMPLING, free)
        # The line search cannot step back from an infinite value.
        return min(-value / people, 1e6), -gradient / people

    start = starting_point(model)
    found = minimize(
        loss,
        start,
        jac=True,
        method="L-BFGS-B",
        bounds=np.column_stack(_bounds(model, len(start))),
        options={"maxiter": 500, "ftol": 1e-11, "gtol": 2e-5},
    )
    return np.asarray(found.x)


def information(model: Model, free: Floats, grid: Grid, *, central: bool) -> Floats:
    """Return minus the Hessian by differences of the exact gradient: 9 digits if central, or 4."""
    moves = np.eye(len(free)) * 5e-5
    ahead = np.array([evaluate(model, grid, free + move)[1] for move in moves])
    behind = np.array(
        [evaluate(model, grid, free - move)[1] for move in (moves if central else [0])]
    )
    change = (behind - ahead) / (5e-5 * (1 + central))
    return np.asarray((change + change.T) / 2)


def laplace_factor(model: Model, mode: Floats) -> Floats:
    """Return a square root of the covariance of the posterior's normal approximation."""
    curvature, axes = np.linalg.eigh(information(model, mode, SAMPLING, central=False))
    return np.asarray(axes / np.sqrt(np.maximum(np.abs(curvature), 0.01)))


def maximise_likelihood(model: Model) -> Maximum:
    """Finish by Newton's method. A Hessian costs many gradients, so each serves several steps."""
    estimate = approach(model)
    bounds = _bounds(model, len(estimate))
    hessian = information(model, estimate, SAMPLING, central=False)

    def derivatives(free: Floats) -> Derivatives:
        return *evaluate(model, EXACT, free)[:2], definite

    for _ in range(50):
        curvature, axes = np.linalg.eigh(hessian)
        definite = axes * np.maximum(np.abs(curvature), 1e-8) @ axes.T
        optimum = maximise(
            derivatives, estimate, noise=3e-6, max_iterations=6, max_step=3.0, bounds=bounds
        )
        estimate = optimum.estimate
        hessian = information(model, estimate, EXACT, central=True)
        if optimum.converged:
            break
    moving = np.abs(estimate) < bounds[1]
    curvature, axes = np.linalg.eigh(hessian[np.ix_(moving, moving)])
    axes = np.eye(len(moving))[:, moving] @ axes
    curved = curvature > _FLAT
    return Maximum(
        estimate,
        axes[:, curved] / curvature[curved] @ axes[:, curved].T,
        axes[:, ~curved],
        ~moving,
        bool(optimum.converged and curvature.min() > -_FLAT),
    )


def _bounds(model: Model, size: int) -> tuple[Floats, Floats]:
    limits = np.full(size, np.inf)
    limits[model.slopes] = STEEPEST
    return -limits, limits
