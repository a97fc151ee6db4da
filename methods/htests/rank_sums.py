"""The null distributions of Wilcoxon's two statistics, exact and approximate."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from ..core.arrays import Floats
from ..core.errors import InputError
from .inference import Alternative, tail_probability
from .ties import midranks

_MOST_SIGNED_RANKS = 1000
_MOST_RANK_SUM_STEPS = 300**3


@dataclass(frozen=True)
class RankSum:
    """A statistic, with its mean and variance under the null hypothesis."""

    statistic: float
    mean: float
    variance: float
    sizes: tuple[int, ...]
    """One size for signed ranks, and two for independent samples."""
    tied: bool

    def is_exact(self, wanted: bool | None) -> bool:
        """Apply R's rule: exact without ties or zeros, and by default only below 50 values."""
        return not self.tied and (max(self.sizes) < 50 if wanted is None else wanted)

    def deviate(self, alternative: Alternative, correct: bool) -> float:
        """Return the normal deviate, perhaps corrected for continuity."""
        excess = self.statistic - self.mean
        side = {"two.sided": np.sign(excess), "less": -1, "greater": 1}[alternative]
        return float((excess - correct * side / 2) / math.sqrt(self.variance))

    def p(self, alternative: Alternative, exact: bool | None, correct: bool) -> float:
        """Return the p-value."""
        if not self.is_exact(exact):
            return tail_probability(ndtr, self.deviate(alternative, correct), alternative)
        excess = self.statistic - self.mean
        return min(1.0, tail_probability(self._exact_cdf, excess, alternative))

    def cumulative(self, highest: int) -> Floats:
        """Return the probability that the statistic is at most 0, 1, ... ``highest``."""
        work = math.prod(self.sizes) * min(self.sizes)
        if work > (_MOST_SIGNED_RANKS**2 if len(self.sizes) == 1 else _MOST_RANK_SUM_STEPS):
            raise InputError(
                f"an exact test of {' and '.join(map(str, self.sizes))} values would take too "
                "long, and the normal approximation is accurate at this size. Set exact to false."
            )
        if len(self.sizes) == 1:
            return _signed_rank_probabilities(self.sizes[0], highest).cumsum()
        return _rank_sum_probabilities(min(self.sizes), max(self.sizes), highest).cumsum()

    def _exact_cdf(self, excess: float) -> float:
        if excess <= 0:
            return float(self.cumulative(round(self.mean + excess))[-1])
        beyond = round(self.mean - excess) - 1
        return 1.0 if beyond < 0 else float(1 - self.cumulative(beyond)[-1])


def rank_sum(values: Floats, m: int) -> RankSum:
    """Return Mann and Whitney's statistic for the first ``m`` values against the rest."""
    ranks, ties = midranks(values)
    total, n = len(values), len(values) - m
    variance = m * n / 12 * (total + 1 - _cubes(ties.astype(float)) / (total * (total - 1)))
    statistic = float(ranks[:m].sum() - m * (m + 1) / 2)
    return RankSum(statistic, m * n / 2, variance * (len(ties) > 1), (m, n), len(ties) < total)


def signed_rank(differences: Floats) -> RankSum:
    """Return the sum of the positive differences' ranks. Zeros are left out."""
    kept = differences[differences != 0]
    ranks, ties = midranks(np.abs(kept))
    n = len(kept)
    variance = n * (n + 1) * (2 * n + 1) / 24 - _cubes(ties.astype(float)) / 48
    tied = len(ties) < len(differences)
    return RankSum(float(ranks[kept > 0].sum()), n * (n + 1) / 4, variance, (n,), tied)


def _cubes(ties: Floats) -> float:
    return float(ties @ (ties * ties - 1))


def _signed_rank_probabilities(n: int, highest: int) -> Floats:
    ways = np.zeros(highest + 1)
    ways[0] = 0.5**n
    for rank in range(1, min(n, highest) + 1):
        ways[rank:] = ways[rank:] + ways[:-rank]
    return ways


def _rank_sum_probabilities(m: int, n: int, highest: int) -> Floats:
    """Expand the Gaussian binomial coefficient, the product of (1 - q^(n+i)) / (1 - q^i)."""
    # The subtractions would cancel every digit of a float, so the counts are Python's integers.
    ways = np.zeros(highest + 1 + m, dtype=object)
    ways[0] = 1
    for i in range(1, m + 1):
        ways[n + i :] = ways[n + i :] - ways[: -(n + i)]
        whole = -(-(highest + 1) // i) * i
        ways[:whole] = ways[:whole].reshape(-1, i).cumsum(axis=0).ravel()
    return np.asarray(ways[: highest + 1] / math.comb(m + n, m), dtype=float)
