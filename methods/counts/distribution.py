"""The distribution that a fitted count model gives each row."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaln, gammaln

from ..core.arrays import Floats
from ..core.likelihood.limits import log_zero_probability

_EXTREME = 300.0


@dataclass(frozen=True, eq=False)
class CountDistribution:
    """A Poisson or negative binomial count whose zeros may be inflated or have a hurdle.

    A count model's positive probabilities are those of a plain count times a factor, ``scale``.
    """

    eta: Floats
    """The plain count's log mean."""
    theta: float
    """Its dispersion; infinite for a Poisson count."""
    gate: tuple[Floats, Floats] | None = None
    """The probability that the zero part gives a zero, and that it does not."""
    hurdle: bool = False

    @property
    def count_mean(self) -> Floats:
        """The plain count's mean, which is pscl's ``type = "count"``."""
        with np.errstate(over="ignore"):
            return np.exp(self.eta)

    @property
    def zero(self) -> Floats:
        """pscl's ``type = "zero"``: the chance of an extra zero, or a hurdle's ``scale``."""
        if self.gate is None:
            return np.zeros(len(self.eta))
        return np.exp(self._log_scale) if self.hurdle else self.gate[0]

    @cached_property
    def mean(self) -> Floats:
        """The expected count."""
        mean = np.exp(self._eta + self._log_scale)
        unbounded = np.where(mean > 0, np.inf, 0.0)
        at_limit = np.isneginf(self.eta) & (not self.hurdle)
        return np.where(np.isposinf(self.eta), unbounded, np.where(at_limit, 0.0, mean))

    @cached_property
    def variance(self) -> Floats:
        """The variance of the count."""
        spread = 1 + np.exp(self._eta) / self.theta - np.exp(self._eta) * np.expm1(self._log_scale)
        return self.mean * np.where(np.isinf(self.mean), 1.0, np.maximum(spread, 0.0))

    def prob(self, at: ArrayLike) -> Floats:
        """Return the probability of each count in ``at``: one row for each row of the data."""
        counts = np.asarray(at, dtype=np.float64)
        table = np.multiply.outer(self._log_odds, counts)
        table += (self._log_plain_zero + self._log_scale)[:, None]
        table += self._log_ways(counts)
        table[:, counts == 0] = self._log_zero[:, None]
        np.exp(table, out=table)
        if not self.hurdle:
            table[np.isneginf(self.eta)] = counts == 0
        return table

    def log_prob(self, y: ArrayLike) -> Floats:
        """Return the log probability of one count for each row."""
        y = np.asarray(y, dtype=np.float64)
        positive = self._log_ways(y) + y * self._log_odds + self._log_plain_zero + self._log_scale
        impossible = np.isposinf(self.eta) | np.isneginf(self.eta) & (y > int(self.hurdle))
        return np.where(y > 0, np.where(impossible, -np.inf, positive), self._log_zero)

    @cached_property
    def _eta(self) -> Floats:
        return np.clip(self.eta, -_EXTREME, _EXTREME)

    @cached_property
    def _log_odds(self) -> Floats:
        """What each further event adds to the log probability, apart from ``_log_ways``."""
        if math.isinf(self.theta):
            return self._eta
        return -np.logaddexp(0.0, math.log(self.theta) - self._eta)

    def _log_ways(self, y: Floats) -> Floats:
        if math.isinf(self.theta):
            return np.asarray(-gammaln(y + 1))
        return np.asarray(-betaln(y + 1, self.theta) - np.log(y + self.theta))

    @cached_property
    def _log_plain_zero(self) -> Floats:
        return log_zero_probability(self._eta, self.theta)

    @cached_property
    def _log_scale(self) -> Floats:
        if self.gate is None:
            return np.zeros(len(self.eta))
        with np.errstate(divide="ignore"):
            passed = np.log(self.gate[1])
        return passed - np.log(-np.expm1(self._log_plain_zero)) if self.hurdle else passed

    @cached_property
    def _log_zero(self) -> Floats:
        if self.gate is None:
            return self._log_plain_zero
        with np.errstate(divide="ignore", invalid="ignore"):
            stopped = np.log(self.gate[0])
            counted = self._log_scale + self._log_plain_zero
            return stopped if self.hurdle else np.logaddexp(stopped, counted)
