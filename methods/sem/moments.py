"""Means and covariances, and the ways in which parameters move them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.arrays import Floats

# Below this eigenvalue of the correlations, rounding error reaches the chi-square's tolerance.
SINGULAR = 1e-8


@dataclass(frozen=True, eq=False)
class Moments:
    """The mean and covariance of the observed variables."""

    mean: Floats
    cov: Floats

    @cached_property
    def sd(self) -> Floats:
        """The standard deviations."""
        return np.sqrt(np.diag(self.cov))

    @cached_property
    def correlation(self) -> Floats:
        """The correlations."""
        return self.cov / np.outer(self.sd, self.sd)

    @cached_property
    def log_determinant(self) -> float:
        """That of the covariance; NaN unless it is positive definite."""
        try:
            return 2 * float(np.log(np.diag(np.linalg.cholesky(self.cov))).sum())
        except np.linalg.LinAlgError:
            return np.nan

    @cached_property
    def regular(self) -> bool:
        """Whether the covariance is safely positive definite."""
        return bool(np.linalg.eigvalsh(self.correlation)[0] >= SINGULAR)

    @cached_property
    def precision(self) -> Floats:
        """The inverse of the covariance."""
        return np.asarray(np.linalg.inv(self.correlation) / np.outer(self.sd, self.sd))


@dataclass(frozen=True, eq=False)
class Directions:
    """A column for each parameter: it moves the covariance by uv' + vu', and the mean by ``mean``.

    Every parameter of a path model has this form, so no Kronecker product is ever needed.
    """

    u: Floats
    v: Floats
    mean: Floats

    def beside(self, other: "Directions") -> "Directions":
        """Return these directions followed by others."""
        pairs = (self.u, other.u), (self.v, other.v), (self.mean, other.mean)
        return Directions(*(np.hstack(pair) for pair in pairs))

    def triangle(self) -> Floats:
        """Write each move of the covariance as a sum of matrices e_i e_j' + e_j e_i', i <= j."""
        u, v = self.u, self.v
        i, j = np.triu_indices(len(u))
        return np.asarray((u[i] * v[j] + u[j] * v[i]) / (1 + (i == j))[:, None])


@dataclass(frozen=True, eq=False)
class Slopes:
    """A log-likelihood, with its derivatives in the mean and in the covariance."""

    loglik: float
    mean: Floats
    cov: Floats

    def along(self, directions: Directions) -> Floats:
        """Return the gradient in the parameters."""
        of_cov = 2 * np.einsum("ia,ia->a", directions.u, self.cov @ directions.v)
        return np.asarray(of_cov + self.mean @ directions.mean)


def free_moments(
    size: int, covarying: Sequence[int], *, means: bool, others: bool = True
) -> Directions:
    """Return the directions in which some variables covary, and any ``others`` only vary."""
    free = np.eye(size, dtype=bool) & others
    free[np.ix_(covarying, covarying)] = True
    unit, (rows, columns) = np.eye(size), np.nonzero(np.triu(free))
    second = Directions(unit[:, rows], unit[:, columns], np.zeros((size, len(rows))))
    first = unit[:, np.diag(free)]
    return second.beside(Directions(0 * first, 0 * first, first)) if means else second
