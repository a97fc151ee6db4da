"""How one group's parameters give its moments, in McArdle and McDonald's reticular action model.

All variables, observed first, satisfy v = A v + e. The loadings are in A, and e has the model's
covariances S and intercepts m. With T = (I - A)^-1, v has mean T m and covariance T S T'.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats, Ints
from .moments import Directions, Moments, Slopes
from .samples import Sample
from .table import Key, Parameter, Variables

LOADING, COVARIANCE, INTERCEPT = range(3)
_MATRIX = {"=~": LOADING, "~~": COVARIANCE, "~1": INTERCEPT}


@dataclass(frozen=True, eq=False)
class Cells:
    """Where parameters sit in A, S or m. A loading's row is its indicator."""

    matrix: Ints
    row: Ints
    column: Ints

    @classmethod
    def of(cls, keys: Sequence[Key], variables: Variables) -> "Cells":
        """Locate parameters."""
        place = {name: i for i, name in enumerate(variables.names)}
        cells = [(_MATRIX[op], place[rhs or lhs], place[lhs]) for lhs, op, rhs in keys]
        return cls(*np.array(cells, dtype=np.int64).reshape(-1, 3).T)

    def take(self, chosen: np.ndarray) -> "Cells":
        """Return some of the cells."""
        return Cells(self.matrix[chosen], self.row[chosen], self.column[chosen])

    @property
    def half(self) -> Floats:
        """A variance fills one cell of S, where a covariance fills two."""
        return np.where(self.row == self.column, 0.5, 1.0)


@dataclass(frozen=True, eq=False)
class Implied:
    """One group's model at given values."""

    values: Floats
    """Those of its rows of the parameter table."""
    effects: Floats
    """T."""
    residual: Floats
    """S."""
    cov: Floats
    mean: Floats
    moments: Moments
    """Those of the observed variables."""

    def directions(self, cells: Cells, *, latent: bool = False) -> Directions:
        """Return how parameters move the moments of the observed variables, or of all."""
        size = len(self.mean if latent else self.moments.mean)
        loading, covariance = cells.matrix == LOADING, cells.matrix == COVARIANCE
        u = self.effects[:size, cells.row]
        v = self.cov[:size, cells.column] * loading
        v += self.effects[:size, cells.column] * (covariance * cells.half)
        return Directions(u, v, u * np.where(loading, self.mean[cells.column], ~covariance))

    def curvature(self, cells: Cells, slopes: Slopes) -> Floats:
        """Return the part of the Hessian that is due to the moments' own second derivatives."""
        size, effects = len(slopes.mean), self.effects
        weighted = effects[:size].T @ slopes.cov
        by_effects, by_cov = weighted @ effects[:size], weighted @ self.cov[:size]
        by_mean = effects[:size].T @ slopes.mean
        loading = cells.matrix == LOADING
        # Only a loading multiplies another parameter: (i, j) is the loading, (k, m) the other.
        i, j = cells.row[loading, None], cells.column[loading, None]
        k, m = cells.row, cells.column
        reach = effects[j, k]
        with_loading = by_effects[i, k] * self.cov[j, m]
        with_loading += reach * (2 * by_cov[i, m] + by_mean[i] * self.mean[m])
        with_covariance = (
            2 * cells.half * (by_effects[i, k] * effects[j, m] + by_effects[i, m] * reach)
        )
        half = np.zeros((len(k), len(k)))
        half[loading] = np.choose(cells.matrix, [with_loading, with_covariance, by_mean[i] * reach])
        return half + half.T


class Group:
    """One group's data and its part of the parameter table."""

    def __init__(self, parameters: Sequence[Parameter], variables: Variables, sample: Sample):
        self.parameters, self.variables, self.sample = parameters, variables, sample
        self.cells = Cells.of([each.key for each in parameters], variables)
        self.fixed = np.array([each.fixed or 0.0 for each in parameters])
        numbers = np.array([each.free for each in parameters])
        self.is_free = numbers >= 0
        self.free = numbers[self.is_free]
        """For each free row, its place among the estimates."""
        self.free_cells = self.cells.take(self.is_free)
        self.has_means = bool((self.cells.matrix == INTERCEPT).any())

    def implied(self, estimate: Floats) -> Implied:
        """Return the model at the estimates of all groups' free parameters."""
        values = self.fixed.copy()
        values[self.is_free] = estimate[self.free]
        size, observed = len(self.variables.names), len(self.variables.observed)
        matrices = np.zeros((3, size, size))
        matrices[self.cells.matrix, self.cells.row, self.cells.column] = values
        loadings, residual = matrices[LOADING], matrices[COVARIANCE]
        residual = residual + residual.T - np.diag(np.diag(residual))
        # No factor measures itself, so the series for the inverse ends, and is exact.
        effects, power = np.eye(size), loadings
        for _ in self.variables.latent:
            effects, power = effects + power, power @ loadings
            if not power.any():
                break
        cov, mean = effects @ residual @ effects.T, effects @ np.diag(matrices[INTERCEPT])
        observed_mean = mean[:observed] if self.has_means else self.sample.saturated.mean
        moments = Moments(observed_mean, cov[:observed, :observed])
        return Implied(values, effects, residual, cov, mean, moments)

    def add_block(self, total: Floats, block: Floats) -> None:
        """Add a matrix over this group's free rows to one over all the estimates."""
        cells = (self.free[:, None] * len(total) + self.free).ravel()
        total += np.bincount(cells, block.ravel(), total.size).reshape(total.shape)
