"""Rotate loadings towards simple structure, with R's stopping rules and psych's order and signs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.options import OWN_FUNCTIONS

Rotation = Literal["none", "varimax", "quartimax", "Varimax", "promax", "oblimin"]
OBLIQUE = ("promax", "oblimin")
_RAW_VARIMAX = (
    'For varimax without Kaiser\'s normalisation, run to convergence, set rotate to "Varimax".'
)
LACKING = {"rotate": OWN_FUNCTIONS, "normalize": _RAW_VARIMAX, "eps": _RAW_VARIMAX}

_Criterion = Callable[[Floats], tuple[float, Floats]]
"""From loadings: a measure of their complexity, and its gradient."""

# A step is taken if the criterion falls by this proportion of what its slope promised (Armijo).
_SUFFICIENT = 1e-4
_MOST_TRIALS = 20_000
# Two clean factors make varimax swing to and fro, and R's result is then the swing's 1000th step.
_VARIMAX_STEPS = 1000
# Relative to the summed squared loadings: a gradient that counts as zero, and a fall that is lost.
_LEVEL, _ROUNDING = 1e-14, 1e-11


@dataclass(frozen=True, eq=False)
class Rotated:
    """Loadings and factor correlations, with the factor that explains most first."""

    loadings: Floats
    phi: Floats
    order: Ints
    """Each factor's place before sorting, after which psych names it."""
    converged: bool


def rotate_loadings(loadings: Floats, rotation: Rotation, *, kaiser_promax: bool) -> Rotated:
    """Rotate, sort by explained variance, and make each column's sum positive.

    ``psych::fa`` fits promax's target to rows of unit length, and ``psych::principal`` does not.
    """
    k = loadings.shape[1]
    transform, converged = np.eye(k), True
    if k > 1 and rotation == "varimax":
        transform, converged = _varimax(loadings)
    elif k > 1 and rotation == "promax":
        transform, converged = _promax(_unit_rows(loadings) if kaiser_promax else loadings)
    elif k > 1 and rotation != "none":
        criterion = {"oblimin": _quartimin, "quartimax": _quartimax, "Varimax": _raw_varimax}
        transform, converged = _project(loadings, criterion[rotation], rotation in OBLIQUE)
    rotated = loadings @ transform
    phi: Floats = np.asarray(np.linalg.inv(transform.T @ transform))
    np.fill_diagonal(phi, 1.0)
    order = np.argsort(-explained_variance(rotated, phi), kind="stable")
    signs = np.where(rotated.sum(axis=0) < 0, -1.0, 1.0)
    phi = (phi * np.outer(signs, signs))[np.ix_(order, order)]
    return Rotated((rotated * signs)[:, order], phi, order, converged)


def explained_variance(loadings: Floats, phi: Floats) -> Floats:
    """Return each factor's part of the summed communalities."""
    return np.asarray((loadings @ phi * loadings).sum(axis=0))


def _unit_rows(loadings: Floats) -> Floats:
    lengths = np.linalg.norm(loadings, axis=1, keepdims=True)
    return np.asarray(loadings / np.where(lengths > 1e-12, lengths, 1.0))


def _varimax(loadings: Floats) -> tuple[Floats, bool]:
    """Kaiser's varimax by repeated polar decomposition, to ``varimax``'s documented ``eps``."""
    rows = _unit_rows(loadings)
    transform, reached = np.eye(rows.shape[1]), 0.0
    for _ in range(_VARIMAX_STEPS):
        left, stretch, right = np.linalg.svd(rows.T @ -_raw_varimax(rows @ transform)[1])
        transform = left @ right
        if stretch.sum() <= reached * (1 + 1e-5):
            return transform, True
        reached = stretch.sum()
    return transform, False


def _promax(loadings: Floats) -> tuple[Floats, bool]:
    """Hendrickson and White's promax: regress varimax loadings on their signed fourth powers."""
    orthogonal, converged = _varimax(loadings)
    start = loadings @ orthogonal
    fitted = np.linalg.lstsq(start, start * np.abs(start) ** 3)[0]
    return np.asarray(
        orthogonal @ fitted * np.linalg.norm(np.linalg.inv(fitted), axis=1)
    ), converged


def _raw_varimax(loadings: Floats) -> tuple[float, Floats]:
    squares = loadings * loadings
    squares -= squares.sum(axis=0) / len(squares)
    return -np.vdot(squares, squares) / 4, -loadings * squares


def _quartimax(loadings: Floats) -> tuple[float, Floats]:
    squares = loadings * loadings
    return -np.vdot(squares, squares) / 4, -loadings * squares


def _quartimin(loadings: Floats) -> tuple[float, Floats]:
    squares = loadings * loadings
    elsewhere = squares.sum(axis=1, keepdims=True) - squares
    return np.vdot(squares, elsewhere) / 4, loadings * elsewhere


class _Position(NamedTuple):
    """Factor axes on the set of rotations, and the criterion's gradient along that set."""

    axes: Floats
    transform: Floats
    value: float
    gradient: Floats


def _orthogonal_position(loadings: Floats, criterion: _Criterion, near: Floats) -> _Position:
    """Project onto the orthogonal matrices (Jennrich 2001)."""
    left, _, right = np.linalg.svd(near)
    axes = left @ right
    value, slope = criterion(rotated := loadings @ axes)
    turn = rotated.T @ slope
    return _Position(axes, axes, value, axes @ (turn - turn.T) / 2)


def _oblique_position(loadings: Floats, criterion: _Criterion, near: Floats) -> _Position:
    """Project onto the matrices with columns of unit length (Jennrich 2002)."""
    axes = near / np.sqrt((near * near).sum(axis=0))
    transform = np.linalg.inv(axes).T
    value, slope = criterion(rotated := loadings @ transform)
    gradient = -transform @ (slope.T @ rotated)
    return _Position(axes, transform, value, gradient - axes * (axes * gradient).sum(axis=0))


def _project(loadings: Floats, criterion: _Criterion, oblique: bool) -> tuple[Floats, bool]:
    """Minimise by gradient projection from the identity (Bernaards and Jennrich 2005).

    Each step goes down the projected gradient and back onto the rotations. Its length is Barzilai
    and Borwein's (1988), from the last step's curvature, halved until the criterion falls enough.
    """
    position = partial(_oblique_position if oblique else _orthogonal_position, loadings, criterion)
    here = position(np.eye(loadings.shape[1]))
    size = float(np.vdot(loadings, loadings))
    step = 1 / size
    for _ in range(_MOST_TRIALS):
        steepness = np.vdot(here.gradient, here.gradient)
        if steepness < (_LEVEL * size) ** 2:
            break
        trial = position(here.axes - step * here.gradient)
        fall = here.value - trial.value
        if abs(fall) < _ROUNDING * size:
            # The mean of the slopes at both ends still has the digits that the values have lost.
            fall = step * (steepness + np.vdot(here.gradient, trial.gradient)) / 2
        if fall > _SUFFICIENT * step * steepness:
            change = trial.gradient - here.gradient
            curvature = np.vdot(trial.axes - here.axes, change)
            step = float(curvature / np.vdot(change, change)) if curvature > 0 else 2 * step
            here = trial
        else:
            step /= 2
    return here.transform, bool(np.abs(here.gradient).max() < 1e-9)
