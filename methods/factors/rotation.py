"""Rotate loadings towards simple structure, with R's stopping rules and psych's order and signs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..core.arrays import Floats, Ints

Rotation = Literal["none", "varimax", "quartimax", "Varimax", "promax", "oblimin"]
OBLIQUE = ("promax", "oblimin")

_Criterion = Callable[[Floats], tuple[float, Floats]]
"""From loadings: a measure of their complexity, and its gradient."""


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
        transform = _varimax(loadings)
    elif k > 1 and rotation == "promax":
        transform = _promax(_unit_rows(loadings) if kaiser_promax else loadings)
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
    """Return each factor's share of the summed communalities."""
    return np.asarray((loadings @ phi * loadings).sum(axis=0))


def _unit_rows(loadings: Floats) -> Floats:
    lengths = np.linalg.norm(loadings, axis=1, keepdims=True)
    return np.asarray(loadings / np.where(lengths > 1e-12, lengths, 1.0))


def _varimax(loadings: Floats) -> Floats:
    """Kaiser's varimax by repeated polar decomposition, stopped at R's relative gain of 1e-5."""
    rows = _unit_rows(loadings)
    transform, reached = np.eye(rows.shape[1]), 0.0
    for _ in range(1000):
        left, stretch, right = np.linalg.svd(rows.T @ -_raw_varimax(rows @ transform)[1])
        transform = left @ right
        if stretch.sum() < reached * (1 + 1e-5):
            break
        reached = stretch.sum()
    return transform


def _promax(loadings: Floats) -> Floats:
    """Hendrickson and White's promax: regress varimax loadings on their signed fourth powers."""
    orthogonal = _varimax(loadings)
    start = loadings @ orthogonal
    fitted = np.linalg.lstsq(start, start * np.abs(start) ** 3)[0]
    return np.asarray(orthogonal @ fitted * np.linalg.norm(np.linalg.inv(fitted), axis=1))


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


def _project(loadings: Floats, criterion: _Criterion, oblique: bool) -> tuple[Floats, bool]:
    """Minimise by Jennrich's gradient projection, from the identity.

    Barzilai-Borwein steps, which need only beat the last ten values, take the same path as
    GPArotation's default, and so end in the same local minimum.
    """

    def evaluate(axes: Floats) -> tuple[Floats, Floats, float, Floats]:
        if oblique:
            axes = axes / np.sqrt((axes * axes).sum(axis=0))
            transform = np.linalg.inv(axes).T
            value, slope = criterion(rotated := loadings @ transform)
            gradient = -transform @ (slope.T @ rotated)
            return axes, transform, value, gradient - axes * (axes * gradient).sum(axis=0)
        left, _, right = np.linalg.svd(axes)
        axes = left @ right
        value, slope = criterion(loadings @ axes)
        turn = (loadings @ axes).T @ slope
        return axes, axes, value, axes @ (turn - turn.T) / 2

    axes, transform, value, gradient = evaluate(np.eye(loadings.shape[1]))
    history, step = [value], 2.0
    tolerance = 1e-14 * np.vdot(loadings, loadings)
    for _ in range(5000):
        steepness = np.vdot(gradient, gradient)
        if steepness < tolerance**2:
            break
        # Near the minimum a true gain is below the rounding error of the value.
        ceiling = max(history[-10:]) + tolerance
        for _ in range(11):
            trial, transform, value, trial_gradient = evaluate(axes - step * gradient)
            if ceiling - value > step * steepness / 2:
                break
            step /= 2
        moved = trial - axes
        bend = abs(np.vdot(moved, trial_gradient - gradient))
        step = min(max(float(np.vdot(moved, moved) / bend), 1e-10), 20.0) if bend else step
        axes, gradient = trial, trial_gradient
        history.append(value)
    return transform, bool(np.abs(gradient).max() < 1e-9)
