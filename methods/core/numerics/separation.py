"""Find the rows whose linear predictor a likelihood pushes to infinity.

The maximum does not exist if some direction of the coefficients moves a few rows' predictors the
way that raises their likelihood, and leaves the others in place (Albert and Anderson, 1984). Those
directions form a cone, and each question about it is a non-negative least squares problem.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Flags, Floats
from ..na import NA
from .span import whiten

_NOTHING = 1e-9


@dataclass(frozen=True, eq=False)
class Separation:
    """A limit at which some rows' predictors are infinite."""

    rows: Flags
    """Every row that can be pushed to infinity."""
    direction: Floats
    """A change of the coefficients that pushes them all."""
    blur: float
    """A move along it that is no larger than this is rounding error."""
    undetermined: Flags
    """The coefficients that the other rows do not fix."""
    determined_basis: Floats
    """B, such that B (B'IB)⁻¹ B' is the covariance of the fixed coefficients."""
    cone: Floats
    """The pushed rows, in coordinates of the directions that move no other row."""
    cone_basis: Floats
    """Those directions, as changes of the coefficients."""

    @cached_property
    def signs(self) -> Floats:
        """1 or -1 for each coefficient that must diverge that way, and 0 for the others."""
        signs = np.sign(self.direction)
        for j in np.flatnonzero(signs) if self.cone.shape[1] > 1 else ():
            # Farkas: its sign is forced if it is a non-negative mixture of the pushed rows.
            wanted = signs[j] * self.cone_basis[j] / np.linalg.norm(self.cone_basis[j])
            if np.linalg.norm(_into_cone(self.cone, -wanted)) > 100 * _NOTHING:
                signs[j] = 0
        return signs

    def limits(self, estimate: Floats) -> Floats:
        """Return the estimates with ±inf where they diverge, and NA where any value will do."""
        settled = np.where(self.undetermined, NA, estimate)
        return np.where(self.signs == 0, settled, np.copysign(np.inf, self.signs))

    def sides(self, matrix: Floats) -> Floats:
        """Return 1 or -1 for each row of a matrix whose predictor is infinite here, else 0."""
        push = matrix @ self.direction
        rounding = self.blur + 1e-14 * (np.abs(matrix) @ np.abs(self.direction))
        return np.sign(push) * (np.abs(push) > rounding)


def find_separation(
    matrix: Floats, sides: ArrayLike, hint: Floats | None = None
) -> Separation | None:
    """Return the separation of a model matrix, or None if there is none.

    ``sides`` is 1 or -1 for a row whose predictor may go to that infinity, and 0 for one that must
    stay finite. Giving 0 to rows that a converged fit has not pushed far makes the usual case
    cheap. ``hint``, that fit's coefficients, often shows the direction at once.
    """
    side = np.asarray(sides, dtype=float)
    pushed = side != 0
    if not pushed.any():
        return None
    span = whiten(matrix)
    determined, free = span.split(~pushed)
    if not free.size:
        return None
    lengths = np.linalg.norm(span.columns, axis=1)
    cone = side[:, None] * (span.columns @ free)
    pushed &= np.linalg.norm(cone, axis=1) > 1e-7 * lengths
    guess = None if hint is None else span.coordinates(matrix @ hint) @ free
    inside, moved = _interior(_unit(cone[pushed]), guess)
    if not moved.any():
        return None
    direction = span.transform @ (free @ inside)
    if not moved.all():
        pushed[pushed] = moved
        determined, free = span.split(~pushed)

    cone, basis = _unit(side[pushed, None] * (span.columns[pushed] @ free)), span.transform @ free
    changed = span.changed_by(free)
    constant = (matrix == matrix[0]).all(axis=0) & (matrix[0] != 0)
    if pushed.all() and (side == side[0]).all() and constant.any():
        # The intercept alone reaches this limit, which is how a reader would describe it.
        direction = side[0] * matrix[0] * (np.arange(len(constant)) == constant.argmax())
        cone, basis = np.ones((1, 1)), direction[:, None]
    negligible = np.abs(direction) < _NOTHING * np.linalg.norm(basis, axis=1) * min(
        1.0, float(np.linalg.norm(inside))
    )
    direction = np.where(changed & ~negligible, direction, 0.0)
    undetermined = changed | span.unidentified
    push = np.abs(matrix @ direction)
    blur = min(100 * push[~pushed].max(initial=0.0) + 1e-11 * push.max(), push[pushed].min() / 2)
    fixed = span.transform @ determined
    return Separation(pushed, direction, float(blur), undetermined, fixed, cone, basis)


def _unit(rows: Floats) -> Floats:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def _interior(cone: Floats, guess: Floats | None) -> tuple[Floats, Flags]:
    """Return a unit direction that lowers no row and raises all that can be, and those rows."""
    moved = np.zeros(len(cone), dtype=bool)
    for shortcut in (cone.sum(axis=0), guess):
        if shortcut is not None and (cone @ shortcut > 1e-7 * np.linalg.norm(shortcut)).all():
            return shortcut / (np.linalg.norm(shortcut) or 1.0), ~moved
    direction = np.zeros(cone.shape[1])
    while not moved.all():
        rest = cone[~moved]
        step = _into_cone(rest, rest.mean(axis=0))
        gained = ~moved & (cone @ step > _NOTHING * np.linalg.norm(step))
        if np.linalg.norm(step) < _NOTHING / 100 or not gained.any():
            break
        # Enough of the earlier direction keeps the earlier rows rising.
        needed = (-(cone[moved] @ step) / (cone[moved] @ direction)).max(initial=0.0)
        direction = step + (2 * needed + np.linalg.norm(step)) * direction
        direction /= np.linalg.norm(direction)
        moved |= gained
    return direction, moved


def _into_cone(cone: Floats, vector: Floats) -> Floats:
    """Return the nearest direction to a vector that lowers no row."""
    from scipy.optimize import nnls

    mixture = nnls(cone.T, -vector, maxiter=100 * cone.shape[1] + 1000)[0]
    return np.asarray(vector + mixture @ cone)
