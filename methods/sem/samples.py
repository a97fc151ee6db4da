"""The normal likelihood of one group's rows."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats
from ..core.numerics.rows import row_blocks
from .moments import Directions, Moments, Slopes, free_moments

CELLS_AT_ONCE = 1_000_000


class Sample(ABC):
    """One group's data."""

    n: int
    saturated: Moments
    """The unrestricted maximum likelihood estimates."""

    @abstractmethod
    def slopes(self, at: Moments) -> Slopes:
        """Return the log-likelihood and its first derivatives."""

    @abstractmethod
    def information(self, at: Moments, directions: Directions, *, observed: bool) -> Floats:
        """Return the information, as if the moments were linear in the parameters."""

    @abstractmethod
    def solved(self, at: Moments) -> Floats:
        """Return each row's deviation from the mean, times the precision of what it observed."""

    @abstractmethod
    def score_products(self, at: Moments, directions: Directions) -> Floats:
        """Return the sum over rows of the outer product of each row's gradient."""

    @abstractmethod
    def independent(self, exogenous: Sequence[int]) -> Moments:
        """Return the estimates of the model in which only the exogenous variables covary."""

    def saturated_trace(self, means: bool) -> float:
        """Return the saturated model's effective number of parameters, tr(A^-1 B)."""
        size = len(self.saturated.mean)
        directions = free_moments(size, range(size), means=means)
        information = self.information(self.saturated, directions, observed=True)
        scale = np.outer(*2 * [np.sqrt(np.diag(information))])
        products = self.score_products(self.saturated, directions)
        return float(np.trace(np.linalg.solve(information / scale, products / scale)))


def row_scores(solved: Floats, directions: Directions) -> Floats:
    """Return the part of each row's gradient that depends on its values."""
    return (solved @ directions.u) * (solved @ directions.v) + solved @ directions.mean


@dataclass(eq=False)
class CompleteSample(Sample):
    """Rows without missing values, whose moments are all that the likelihood needs."""

    n: int
    saturated: Moments
    centred: Floats

    @classmethod
    def of(cls, values: Floats) -> "CompleteSample":
        """Summarise rows, which are centred in place. The divisor is N, as in lavaan."""
        mean = values.mean(axis=0)
        values -= mean
        return cls(len(values), Moments(mean, values.T @ values / len(values)), values)

    @classmethod
    def like(cls, sample: Sample) -> "CompleteSample":
        """Return a sample without rows that has another's size and unrestricted estimates."""
        return cls(sample.n, sample.saturated, np.empty((0, len(sample.saturated.mean))))

    def slopes(self, at: Moments) -> Slopes:
        gap = self.saturated.mean - at.mean
        ratio = at.precision @ (self.saturated.cov + np.outer(gap, gap))
        deviance = len(gap) * np.log(2 * np.pi) + at.log_determinant + np.trace(ratio)
        of_cov = self.n / 2 * (ratio @ at.precision - at.precision)
        return Slopes(-self.n / 2 * deviance, self.n * at.precision @ gap, (of_cov + of_cov.T) / 2)

    def information(self, at: Moments, directions: Directions, *, observed: bool) -> Floats:
        u, v, mean = directions.u, directions.v, directions.mean
        wu, wv = at.precision @ u, at.precision @ v
        uu, vv, uv = u.T @ wu, v.T @ wv, u.T @ wv
        total = mean.T @ at.precision @ mean if mean.any() else 0.0
        if not observed:
            return np.asarray(self.n * (total + uu * vv + uv * uv.T))
        gap = self.saturated.mean - at.mean
        spread = self.saturated.cov + np.outer(gap, gap) - at.cov / 2
        crossed = uv * (wv.T @ spread @ wu)
        if gap.any():
            crossed += mean.T @ (wu * (gap @ wv) + wv * (gap @ wu))
        total = total + uu * (wv.T @ spread @ wv) + vv * (wu.T @ spread @ wu)
        return np.asarray(self.n * (total + crossed + crossed.T))

    def solved(self, at: Moments) -> Floats:
        return self.centred @ at.precision + (self.saturated.mean - at.mean) @ at.precision

    def score_products(self, at: Moments, directions: Directions) -> Floats:
        return self._products(at, directions, at, ())

    def moment_products(self, at: Moments, directions: Directions, given: Sequence[int]) -> Floats:
        """Return the sampling variance of the gradient, from the data's fourth moments.

        The part of the moments that the ``given`` variables predict is held fixed.
        """
        return self._products(at, directions, self.saturated, given)

    def _products(
        self, at: Moments, directions: Directions, about: Moments, given: Sequence[int]
    ) -> Floats:
        weighted = Directions(*(at.precision @ each for each in vars(directions).values()))
        slopes, explained = self._regression(given)
        expected = np.einsum("ia,ia->a", weighted.u, (about.cov - explained) @ weighted.v)
        total = np.zeros((len(expected), len(expected)))
        for block in row_blocks(self.n, len(expected), CELLS_AT_ONCE):
            deviations = self.centred[block] + (self.saturated.mean - about.mean)
            scores = row_scores(deviations, weighted) - expected
            if given:
                scores -= row_scores(deviations[:, given] @ slopes, weighted)
            total += scores.T @ scores
        return total

    def _regression(self, given: Sequence[int]) -> tuple[Floats, Floats]:
        """Return every variable's slopes on some, and the covariance that those explain."""
        rows = self.saturated.cov[list(given)]
        slopes = np.linalg.lstsq(rows[:, list(given)], rows, rcond=1e-300)[0]
        return np.asarray(slopes, dtype=np.float64), rows.T @ slopes

    def moment_trace(self, at: Moments, means: bool, given: Sequence[int] = ()) -> float:
        """Return tr(W Gamma): the normal-theory weight times the variance of the moments."""
        solved, (slopes, explained) = self.centred @ at.precision, self._regression(given)
        squares = np.einsum("ni,ni->n", solved, self.centred) ** 2
        if given:
            predicted = self.centred[:, given] @ slopes
            squares += np.einsum("ni,ni->n", predicted @ at.precision, predicted) ** 2
            squares -= 2 * np.einsum("ni,ni->n", solved, predicted) ** 2
        ratio = at.precision @ (self.saturated.cov - explained)
        return float((np.mean(squares) - np.sum(ratio * ratio.T)) / 2 + means * np.trace(ratio))

    def saturated_trace(self, means: bool) -> float:
        return self.moment_trace(self.saturated, means)

    def independent(self, exogenous: Sequence[int]) -> Moments:
        cov, block = np.diag(np.diag(self.saturated.cov)), np.ix_(exogenous, exogenous)
        cov[block] = self.saturated.cov[block]
        return Moments(self.saturated.mean, cov)
