"""Hodges and Lehmann's estimate of a shift, and the interval that inverts Wilcoxon's test."""

import math

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ..core import limits
from ..core.arrays import Floats
from .inference import Alternative, interval
from .rank_sums import RankSum, rank_sum, signed_rank
from .ties import midranks


def hodges_lehmann(
    samples: tuple[Floats, ...],
    alternative: Alternative,
    exact: bool,
    correct: bool,
    conf_level: float,
) -> tuple[float, pd.Series]:
    """Return the median of the pairwise shifts, and those at which the test starts to reject."""
    shifts, between = _pairwise_shifts(samples)
    alpha = (1 - conf_level) / (2 if alternative == "two.sided" else 1)
    if exact:
        beyond = int((between.cumulative(len(shifts)) < alpha * (1 - 1e-12)).sum())
    else:
        reach = -ndtri(alpha) * math.sqrt(between.variance)
        beyond = math.ceil(between.mean - reach - correct / 2)
    shifts.sort()
    beyond = min(beyond, len(shifts))
    # With too few values the test rejects no shift at this level.
    lower, upper = (shifts[beyond - 1], shifts[-beyond]) if beyond > 0 else (-math.inf, math.inf)
    return float(shifts[(len(shifts) - 1) // 2] + shifts[len(shifts) // 2]) / 2, interval(
        -math.inf if alternative == "less" else lower,
        math.inf if alternative == "greater" else upper,
    )


def _pairwise_shifts(samples: tuple[Floats, ...]) -> tuple[Floats, RankSum]:
    """Return the shifts at which the statistic steps, and its distribution between the steps."""
    first, second = samples[0], samples[-1]
    limits.check_limit(
        len(first) * len(second),
        limits.SHIFT_PAIRS,
        "the interval would take {} pairs of values",
        "Set conf_int to false.",
    )
    # Between steps only the ties within a sample remain.
    ranks = midranks(first)[0]
    if len(samples) == 1:
        averages = np.add.outer(first / 2, first / 2)[np.tri(len(first), dtype=bool)]
        return averages, signed_rank(ranks)
    apart = np.append(-ranks, midranks(second)[0])
    return np.subtract.outer(first, second).ravel(), rank_sum(apart, len(first))
