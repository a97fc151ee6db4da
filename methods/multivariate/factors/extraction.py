"""Find the uniquenesses of a common factor model.

Given the uniquenesses, the best loadings come from an eigendecomposition, and the misfit from the
eigenvalues left over. Newton's method minimises that misfit with the exact Hessian (Jennrich and
Robinson 1969; Joreskog 1977).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from ...core.arrays import Flags, Floats
from ...core.numerics.optimise import Derivatives, maximise
from ...core.options import Spellings

FactorMethod = Annotated[
    Literal["minres", "ml", "pa"], Spellings({"mle": "ml", "uls": "minres"}, abbreviated=False)
]

LEAST_UNIQUENESS = 0.005
"""The bound for minres and ml: Lawley and Maxwell's (1971), which ``factanal`` documents."""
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
        self.likelihood = likelihood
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
    having no bound. For least squares the matrix may be of covariances, with no variance above 1.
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

    def misfit(uniquenesses: Floats) -> tuple[float, Floats]:
        point = _Point(matrix, k, np.log(uniquenesses) if likelihood else uniquenesses, likelihood)
        return point.misfit, point.gradient / (uniquenesses if likelihood else 1)

    # A quasi-Newton search (Joreskog 1967) often ends at another minimum than Newton's method.
    variances = np.diag(matrix)
    yield minimize(misfit, start, jac=True, bounds=np.outer(variances, [LEAST_UNIQUENESS, 1])).x
    if at_bound.any():
        yield np.where(at_bound, variances, start)
    yield variances - np.abs(matrix - np.diag(variances)).max(axis=1)
    yield 0.1 * variances


def _descend(matrix: Floats, k: int, fm: FactorMethod, start: Floats) -> Extraction:
    likelihood = fm == "ml"
    variances = np.diag(matrix)
    least = np.full(len(matrix), _RUNAWAY) if fm == "pa" else LEAST_UNIQUENESS * variances
    as_parameters = np.log if likelihood else np.asarray

    parameters = as_parameters(np.maximum(start, least))
    # Plain iteration is slow, but unlike an early Newton step it stays in the start's basin.
    for _ in range(4):
        point = _Point(matrix, k, parameters, likelihood)
        parameters = as_parameters(np.maximum(variances - (point.loadings**2).sum(axis=1), least))

    def derivatives(parameters: Floats) -> Derivatives:
        nonlocal point
        point = _Point(matrix, k, parameters, likelihood)
        return -point.misfit, -point.gradient, point.hessian()

    optimum = maximise(
        derivatives,
        parameters,
        tolerance=1e-12,
        noise=1e-9,
        max_iterations=300,
        max_step=1.0 if likelihood else 0.25,
        bounds=(as_parameters(least), np.inf),
    )
    free = ~optimum.at_bound
    converged = bool(np.abs(optimum.gradient[free]).max(initial=0.0) < 1e-9)
    hessian = optimum.information[np.ix_(free, free)]
    curvature = np.linalg.eigvalsh(hessian).min(initial=1.0) if point.rank == k else 0.0
    return Extraction(point.loadings, point.misfit, optimum.at_bound, converged, float(curvature))
