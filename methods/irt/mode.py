"""Climb the likelihood or the posterior, and measure its curvature."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Flags, Floats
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
    """Return a point near the top, from gradients alone."""
    from scipy.optimize import minimize

    people = model.rows.shape[1]

    def loss(free: Floats) -> tuple[float, Floats]:
        value, gradient, _ = evaluate(model, SAMPLING, free)
        # The line search cannot step back from an infinite value.
        return min(-value / people, 1e6), -gradient / people

    start = starting_point(model)
    limits = np.full(len(start), np.inf)
    limits[model.slopes] = STEEPEST
    found = minimize(
        loss,
        start,
        jac=True,
        method="L-BFGS-B",
        bounds=np.column_stack([-limits, limits]),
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
    """Finish the climb by Newton's method, which keeps its Hessian while that serves."""
    estimate = approach(model)
    value, gradient, _ = evaluate(model, EXACT, estimate)
    hessian = information(model, estimate, SAMPLING, central=False)
    is_slope = np.arange(len(estimate)) < model.slopes.stop
    previous, converged = np.inf, False
    for _ in range(100):
        moving = ~(is_slope & (np.abs(estimate) >= STEEPEST))
        curvature, axes = _principal_axes(hessian, moving)
        uphill = axes.T @ gradient
        step = uphill / np.maximum(np.abs(curvature), 1e-8)
        gain = float(uphill @ step)
        flat = np.abs(curvature) < _FLAT
        if converged := gain < 1e-18 or (
            gain < 1e-11 and (bool(flat.any()) or gain > previous / 2)
        ):
            break
        move = axes @ step * min(1.0, 3 / np.abs(step).max())
        for _ in range(30):
            trial = np.where(
                is_slope, np.clip(estimate + move, -STEEPEST, STEEPEST), estimate + move
            )
            reached, slope, _ = evaluate(model, EXACT, trial)
            if reached >= value - 1e-11 * abs(value):
                break
            move /= 2
        else:
            break
        estimate, value, gradient = trial, reached, slope
        if gain > previous / 30:
            hessian = information(model, estimate, EXACT, central=True)
        previous = gain
    curvature, axes = _principal_axes(information(model, estimate, EXACT, central=True), moving)
    curved = curvature > _FLAT
    return Maximum(
        estimate,
        axes[:, curved] / curvature[curved] @ axes[:, curved].T,
        axes[:, ~curved],
        ~moving,
        bool(converged and curvature.min() > -_FLAT),
    )


def _principal_axes(hessian: Floats, moving: Flags) -> tuple[Floats, Floats]:
    curvature, axes = np.linalg.eigh(hessian[np.ix_(moving, moving)])
    return curvature, np.eye(len(moving))[:, moving] @ axes
