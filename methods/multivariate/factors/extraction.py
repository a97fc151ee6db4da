"""Find the uniquenesses of a common factor model.

Given the uniquenesses, the best loadings come from an eigendecomposition, and the misfit from the
eigenvalues left over. Newton's method minimises that misfit with the exact Hessian (Jennrich and
Robinson 1969; Joreskog 1977).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...core.arrays import Flags, Floats
from ...core.numerics.optimise import ascent_step

FactorMethod = Literal["minres", "ml", "pa"]

LEAST_UNIQUENESS = 0.005
"""psych's bound for minres and ml."""
_RUNAWAY = -10.0
"""Principal axes have no bound. A uniqueness this low is on its way to minus infinity."""
_FLAT, _WEAK = 1e-6, 0.02
"""Curvatures of the misfit below which a model is not identified, and only weakly so."""


@dataclass(frozen=True, eq=False)
class Extraction:
    """Unrotated loadings, and how their search ended."""

    loadings: Floats
    misfit: float
    at_bound: Flags
    converged: bool
    curvature: float
    """The least eigenvalue of the Hessian, or 0 if a factor has vanished."""

    @property
    def identified(self) -> bool:
        """Whether no other loadings nearby fit as well."""
        return self.curvature > _FLAT


class _Point:
    """The model at given uniquenesses. For ml the parameters are their logarithms."""

    def __init__(self, matrix: Floats, k: int, parameters: Floats, likelihood: bool) -> None:
        self.parameters, self.likelihood = parameters, likelihood
        scale = np.exp(parameters / 2) if likelihood else np.ones(len(matrix))
        reduced = matrix / np.outer(scale, scale) if likelihood else matrix - np.diag(parameters)
        values, vectors = np.linalg.eigh(reduced)
        self.values, self.vectors = values[::-1], vectors[:, ::-1]
        self.excess = self.values - likelihood
        self.rank = int((self.excess[:k] > 0).sum())
        lengths = np.sqrt(np.maximum(self.excess[:k], 0))
        self.loadings = scale[:, None] * self.vectors[:, :k] * lengths
        rest = self.excess[self.rank :]
        self.misfit = float((rest - np.log1p(rest)).sum() if likelihood else rest @ rest / 2)
        self.gradient = -(self.vectors[:, self.rank :] ** 2) @ rest

    def hessian(self) -> Floats:
        vectors, values = self.vectors[:, self.rank :], self.values[self.rank :]
        projection = vectors @ vectors.T
        hessian = projection * (vectors * values @ vectors.T if self.likelihood else projection)
        for value, vector in zip(self.values[: self.rank], self.vectors.T, strict=False):
            pull = (values - 1) * (values + value) if self.likelihood else 2 * values
            weights = pull / np.minimum(values - value, -1e-12)
            hessian += np.outer(vector, vector) * (vectors * weights @ vectors.T)
        return np.asarray(hessian)


def extract(matrix: Floats, k: int, fm: FactorMethod, start: Floats) -> Extraction:
    """Fit ``k`` factors from starting uniquenesses.

    Iterated principal axes converge to a least-squares solution, so they differ from minres only in
    having no bound.
    """
    best = _descend(matrix, k, fm, start)
    # Local minima differ in which variables a weak factor serves.
    if fm != "pa" and (best.at_bound.any() or best.curvature < _WEAK):
        for other in _other_starts(matrix, k, fm == "ml", start, best.at_bound):
            rival = _descend(matrix, k, fm, other)
            if rival.converged and rival.misfit < best.misfit - 1e-9:
                best = rival
    return best


def _other_starts(
    matrix: Floats, k: int, likelihood: bool, start: Floats, at_bound: Flags
) -> Iterator[Floats]:
    from scipy.optimize import minimize

    def misfit(per_cent: Floats) -> tuple[float, Floats]:
        uniquenesses = per_cent / 100
        point = _Point(matrix, k, np.log(uniquenesses) if likelihood else uniquenesses, likelihood)
        return point.misfit, point.gradient / (per_cent if likelihood else 100)

    # A quasi-Newton search in per cent takes about the path of psych's, to psych's minimum.
    bounds = [(100 * LEAST_UNIQUENESS, 100)] * len(matrix)
    settings = {"maxcor": 5, "gtol": 1e-8}
    yield minimize(misfit, 100 * start, jac=True, bounds=bounds, options=settings).x / 100
    if at_bound.any():
        yield np.where(at_bound, 1.0, start)
    yield 1 - np.abs(matrix - np.eye(len(matrix))).max(axis=1)
    yield np.full(len(matrix), 0.1)


def _descend(matrix: Floats, k: int, fm: FactorMethod, start: Floats) -> Extraction:
    likelihood = fm == "ml"
    least = _RUNAWAY if fm == "pa" else LEAST_UNIQUENESS
    as_parameters = np.log if likelihood else np.asarray
    lowest = float(as_parameters(least))

    def at(uniquenesses: Floats) -> _Point:
        return _Point(matrix, k, as_parameters(np.maximum(uniquenesses, least)), likelihood)

    point = at(start)
    # Plain iteration is slow, but unlike an early Newton step it stays in the start's basin.
    for _ in range(4):
        point = at(1 - (point.loadings**2).sum(axis=1))
    for _ in range(300):
        free = (point.parameters > lowest) | (point.gradient < 0)
        hessian = point.hessian()[np.ix_(free, free)]
        step = np.zeros(len(matrix))
        if free.any():
            step[free] = ascent_step(-point.gradient[free], hessian)
        if np.abs(step).max() < 1e-11 or np.abs(point.gradient[free]).max() < 1e-14:
            break
        step /= max(1.0, np.abs(step).max() / (1.0 if likelihood else 0.25))
        trial = _search_line(matrix, k, point, step, lowest) or _search_line(
            matrix, k, point, -point.gradient, lowest
        )
        if trial is None:
            break
        point = trial
    converged = np.abs(point.gradient[free]).max(initial=0.0) < 1e-9
    curvature = np.linalg.eigvalsh(hessian).min(initial=1.0) if point.rank == k else 0.0
    return Extraction(point.loadings, point.misfit, ~free, bool(converged), float(curvature))


def _search_line(
    matrix: Floats, k: int, point: _Point, step: Floats, lowest: float
) -> _Point | None:
    for halvings in range(12):
        parameters = np.maximum(point.parameters + step / 2**halvings, lowest)
        trial = _Point(matrix, k, parameters, point.likelihood)
        # Near the minimum a true gain is below the rounding error of the misfit.
        if trial.misfit <= point.misfit + 1e-13 * (1 + point.misfit):
            return trial
    return None
