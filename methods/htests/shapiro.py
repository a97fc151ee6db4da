"""The Shapiro-Wilk test of normality, by Royston's (1992, 1995) approximations."""

import math
from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.polynomial.polynomial import polyval
from scipy.special import ndtr, ndtri

from ..core.arrays import Floats
from ..core.errors import InputError
from ..core.method import method
from .inference import Significance
from .samples import read_samples

FEWEST, MOST = 3, 5000
"""The sample sizes for which the approximations were fitted."""

# Royston's polynomials, constant first. The two outer weights are corrected in 1 / sqrt(n).
_OUTER_WEIGHTS = (
    (0.0, 0.221157, -0.147981, -2.071190, 4.434685, -2.706056),
    (0.0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633),
)
_SMALL_BOUND = (-2.273, 0.459)
_SMALL_MEAN = (0.5440, -0.39978, 0.025054, -0.0006714)
_SMALL_LOG_SD = (1.3822, -0.77857, 0.062767, -0.0020322)
_LARGE_MEAN = (-1.5861, -0.31082, -0.083751, 0.0038915)
_LARGE_LOG_SD = (-0.4803, -0.082676, 0.0030302)


@method
def shapiro(data: pd.DataFrame, *, x: str) -> Significance:
    """Test whether a column is normally distributed, as ``shapiro.test`` does.

    Args:
        x: The column, of 3 to 5,000 values. Missing ones are left out.

    Example:
        >>> import rparity
        >>> acids = rparity.load_data("builtin:periodontitis")
        >>> test = rparity.methods.shapiro(acids, x="dha")
        >>> round(test.statistic, 3), round(test.p, 2)
        (0.977, 0.37)
    """
    samples = read_samples(data, None, x, None, False)
    (values,) = samples.values
    if not FEWEST <= len(values) <= MOST:
        advice = " Judge a larger sample from its normal Q-Q plot." * (len(values) > MOST)
        raise InputError(
            f"{x!r} has {len(values)} usable values, but the Shapiro-Wilk test is defined for "
            f"{FEWEST} to {MOST}.{advice}"
        )
    if not np.ptp(values):
        raise InputError(f"{x!r} is constant, so its distribution has no shape to test.")
    statistic, p = shapiro_wilk(values)
    title = f"Shapiro-Wilk normality test of {x}"
    return Significance(title=title, n=len(values), statistic=statistic, p=p, notes=samples.notes)


def shapiro_wilk(values: Floats) -> tuple[float, float]:
    """Return W and its p-value."""
    n, ordered = len(values), np.sort(values)
    ordered = (ordered - ordered[n // 2]) / (ordered[-1] - ordered[0])
    ordered -= ordered.mean()
    weights = _weights(n)
    # Taking 1 - W from the residuals keeps its digits when W is near 1.
    residuals = ordered - (weights @ ordered) * weights
    shortfall = float(residuals @ residuals / (ordered @ ordered))
    return 1 - shortfall, _p_value(max(shortfall, 1e-300), n)


@lru_cache(maxsize=8)
def _weights(n: int) -> Floats:
    scores = ndtri((np.arange(1, n + 1) - 0.375) / (n + 0.25))
    weights = scores / np.linalg.norm(scores)
    outer = 0 if n == 3 else 1 if n <= 5 else 2
    for k in range(outer):
        weights[k] -= polyval(n**-0.5, _OUTER_WEIGHTS[k])
        weights[-1 - k] = -weights[k]
    inner = weights[outer : n - outer]
    inner *= math.sqrt(1 - 2 * weights[:outer] @ weights[:outer]) / np.linalg.norm(inner)
    return np.asarray(weights)


def _p_value(shortfall: float, n: int) -> float:
    if n == 3:
        return max(0.0, 1 - 6 / math.pi * math.asin(math.sqrt(shortfall)))
    if n <= 11:
        normalised = -math.log(polyval(n, _SMALL_BOUND) - math.log(shortfall))
        mean, log_sd = polyval(n, _SMALL_MEAN), polyval(n, _SMALL_LOG_SD)
    else:
        normalised = math.log(shortfall)
        mean, log_sd = polyval(math.log(n), _LARGE_MEAN), polyval(math.log(n), _LARGE_LOG_SD)
    return float(ndtr((mean - normalised) / math.exp(log_sd)))
