"""Tests and intervals for an estimate that is normally distributed."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from ..arrays import Floats
from ..na import with_na


def wald_p(estimate: ArrayLike, se: ArrayLike = 1.0) -> Floats:
    """Return two-sided p-values, with NA where an estimate or its error is missing."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return with_na(2 * ndtr(-np.abs(np.divide(estimate, se))))


def wald_margin(se: Any, level: float = 0.95) -> Any:
    """Return half the width of a two-sided interval, in the shape of ``se``."""
    return ndtri((1 + level) / 2) * se
