"""How one group's parameters give its moments, in McArdle and McDonald's reticular action model.

All variables, observed first, satisfy v = A v + e. The loadings and regressions are in A, and e
has covariances S and intercepts m. With T = (I - A)^-1, v has mean T m and covariance T S T'.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.numerics.optimise import Derivatives
from .moments import Directions, Moments, Slopes
from .samples import CompleteSample, Sample
from .table import Key, Parameter, Variables

LOADING, COVARIANCE, INTERCEPT, THRESHOLD, SCALE = range(5)
_MATRIX = {"=~": LOADING, "~": LOADING, "~~": COVARIANCE, "~1": INTERCEPT, "~*~": SCALE}


@dataclass(frozen=True, eq=False)
class Cells:
    """Where parameters sit. A loading's row is its indicator; a threshold's column, its number."""

    matrix: Ints
    row: Ints
    column: Ints
    weight: Floats
    """How far each moves with its estimate, which is 1 but for a constraint."""

    @classmethod
    def of(cls, keys: Sequence[Key], variables: Variables) -> "Cells":
        """Locate parameters."""
        place = {name: i for i, name in enumerate(variables.names)}

        def cell(lhs: str, op: str, rhs: str) -> tuple[int, int, int]:
            if op == "|":
                return THRESHOLD, place[lhs], int(rhs[1:]) - 1
            row, column = (lhs, rhs) if op == "~" else (rhs or lhs, lhs)
            return _MATRIX[op], place[row], place[column]

        matrix, row, column = np.array([cell(*key) for key in keys], np.int64).reshape(-1, 3).T
        return cls(matrix, row, column, np.ones(len(keys)))

    def take(self, chosen: np.ndarray) -> "Cells":
        """Return some of the cells."""
        return Cells(*(each[chosen] for each in self._arrays()))

    def beside(self, other: "Cells") -> "Cells":
        """Return these cells followed by others."""
        return Cells(*map(np.append, self._arrays(), other._arrays()))

    def _arrays(self) -> tuple[np.ndarray, ...]:
        return self.matrix, self.row, self.column, self.weight

    @cached_property
    def variable(self) -> Ints:
        """The variable of each column. For a threshold it is that of the row."""
        return np.where(self.matrix == THRESHOLD, self.row, self.column)

    @cached_property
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
        u = self.effects[:size, cells.row] * cells.weight
        v = self.cov[:size, cells.variable] * loading
        v += self.effects[:size, cells.variable] * (covariance * cells.half)
        shift = np.where(loading, self.mean[cells.variable], cells.matrix == INTERCEPT)
        return Directions(u, v, u * shift)

    def curvature(self, cells: Cells, slopes: Slopes) -> Floats:
        """Return the part of the Hessian that is due to the moments' own second derivatives."""
        size, effects = len(slopes.mean), self.effects
        weighted = effects[:size].T @ slopes.cov
        by_effects, by_cov = weighted @ effects[:size], weighted @ self.cov[:size]
        by_mean = effects[:size].T @ slopes.mean
        loading = cells.matrix == LOADING
        # Only a loading multiplies another parameter: (i, j) is the loading, (k, m) the other.
        i, j = cells.row[loading, None], cells.column[loading, None]
        k, m = cells.row, cells.variable
        reach = effects[j, k]
        with_loading = by_effects[i, k] * self.cov[j, m]
        with_loading += reach * (2 * by_cov[i, m] + by_mean[i] * self.mean[m])
        with_covariance = (
            2 * cells.half * (by_effects[i, k] * effects[j, m] + by_effects[i, m] * reach)
        )
        half = np.zeros((len(k), len(k)))
        choices: list[Any] = [with_loading, with_covariance, by_mean[i] * reach, 0, 0]
        half[loading] = (
            np.choose(cells.matrix, choices) * cells.weight[loading, None] * cells.weight
        )
        return half + half.T


class Summary(Protocol):
    """What every kind of sample tells of a group."""

    n: int
    saturated: Moments


S = TypeVar("S", bound=Summary)


class Group(ABC, Generic[S]):
    """One group's data and its part of the parameter table."""

    def __init__(self, parameters: Sequence[Parameter], variables: Variables, sample: S):
        self.parameters, self.variables, self.sample = parameters, variables, sample
        self.cells = cells = Cells.of([each.key for each in parameters], variables)
        self.fixed = np.array([each.fixed or each.offset for each in parameters])
        for row in (row for row, each in enumerate(parameters) if variables.is_given(each.key)):
            i, j, seen = cells.row[row], cells.column[row], sample.saturated
            self.fixed[row] = seen.mean[i] if cells.matrix[row] == INTERCEPT else seen.cov[i, j]
        terms = [
            (row, *term)
            for row, each in enumerate(parameters)
            for term in ([(each.free, 1.0)] if each.free >= 0 else each.terms)
        ]
        rows, free, weights = np.array(terms).reshape(-1, 3).T
        self.free_rows, self.free = rows.astype(np.int64), free.astype(np.int64)
        """For each free cell, its row and its estimate. A constrained row may have several."""
        self.free_cells = replace(cells.take(self.free_rows), weight=weights)
        self.derived: Ints = np.empty(0, dtype=np.int64)
        """The residual variances that follow from the free cells."""
        self.has_means = bool((cells.matrix == INTERCEPT).any())
        self._in_matrices = np.flatnonzero(cells.matrix <= INTERCEPT)
        self._places = tuple(x[self._in_matrices] for x in (cells.matrix, cells.row, cells.column))

    @abstractmethod
    def admits(self, implied: Implied) -> bool:
        """Say whether the objective is defined here."""

    @abstractmethod
    def derivatives(self, implied: Implied, cells: Cells, *, observed: bool) -> Derivatives:
        """Return the objective, its gradient, and the observed or the expected information."""

    @abstractmethod
    def like_complete(self) -> "Group":
        """Return a group that is quick to fit, and whose estimates are near this one's."""

    @abstractmethod
    def misfit(self, implied: Implied) -> float:
        """Return the group's part of the test statistic."""

    @property
    @abstractmethod
    def moments(self) -> int:
        """The number of statistics to which the model is fitted."""

    def implied(self, estimate: Floats) -> Implied:
        """Return the model at the estimates of all groups' free parameters."""
        moved = self.free_cells.weight * estimate[self.free]
        return self.at(self.fixed + np.bincount(self.free_rows, moved, len(self.fixed)))

    def at(self, values: Floats) -> Implied:
        """Return the model at these values of its rows."""
        size, observed = len(self.variables.names), len(self.variables.observed)
        matrices = np.zeros((3, size, size))
        matrices[self._places] = values[self._in_matrices]
        effects, residual = _total_effects(matrices[LOADING]), matrices[COVARIANCE]
        residual = residual + residual.T - np.diag(np.diag(residual))
        cov, mean = effects @ residual @ effects.T, effects @ np.diag(matrices[INTERCEPT])
        observed_mean = mean[:observed] if self.has_means else self.sample.saturated.mean
        moments = Moments(observed_mean, cov[:observed, :observed])
        return Implied(values, effects, residual, cov, mean, moments)

    def moving(self, cells: Cells) -> Cells:
        """Return cells, followed by the derived ones that move with them."""
        return cells.beside(self.cells.take(self.derived))

    def chain(self, implied: Implied, cells: Cells) -> Floats:
        """Return the slope of each derived variance along each cell."""
        return np.empty((0, len(cells.row)))

    def add_block(self, total: Floats, block: Floats) -> None:
        """Add a matrix over this group's free cells to one over all the estimates."""
        cells = (self.free[:, None] * len(total) + self.free).ravel()
        total += np.bincount(cells, block.ravel(), total.size).reshape(total.shape)


def reduced(slopes: Floats, chain: Floats) -> Floats:
    """Turn slopes along ``moving`` cells into slopes along the first of them, by the ``chain``."""
    free = chain.shape[1]
    return slopes[..., :free] + slopes[..., free:] @ chain


def _total_effects(direct: Floats) -> Floats:
    """Return (I - A)^-1. Without feedback its series ends, and so leaves zeros exact."""
    effects, power = np.eye(len(direct)) + direct, direct
    for _ in range(len(direct).bit_length()):
        power = power @ power
        if not power.any():
            return effects
        effects = effects + effects @ power
    try:
        return np.asarray(np.linalg.inv(np.eye(len(direct)) - direct))
    except np.linalg.LinAlgError:
        return np.nan * direct


class NormalGroup(Group[Sample]):
    """A group fitted by maximum likelihood."""

    def admits(self, implied: Implied) -> bool:
        return bool(np.isfinite(implied.moments.log_determinant))

    def derivatives(self, implied: Implied, cells: Cells, *, observed: bool) -> Derivatives:
        slopes, directions = self.sample.slopes(implied.moments), implied.directions(cells)
        information = self.sample.information(implied.moments, directions, observed=observed)
        if observed:
            information -= implied.curvature(cells, slopes)
        return slopes.loglik, slopes.along(directions), information

    def like_complete(self) -> Group:
        return NormalGroup(self.parameters, self.variables, CompleteSample.like(self.sample))

    def misfit(self, implied: Implied) -> float:
        sample = self.sample
        if not sample.saturated.regular:
            return np.inf
        return 2 * (sample.slopes(sample.saturated).loglik - sample.slopes(implied.moments).loglik)

    @property
    def moments(self) -> int:
        def count(size: int) -> int:
            return size * (size + 1) // 2 + size * self.has_means

        given = len(self.variables.exogenous) * self.variables.fixed_x
        return count(len(self.variables.observed)) - count(given)
