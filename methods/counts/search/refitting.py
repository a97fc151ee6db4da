"""Fit single models of a search in full, exactly as the four regressions do."""

from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats
from ..engine import CountData, fit_counts
from .space import TYPES


@dataclass(frozen=True, eq=False)
class Refit:
    """What a search keeps of a full fit."""

    loglik: float
    df: int
    boundary: bool
    converged: bool
    coef: Floats
    se: Floats
    parameters: Floats
    """A finite point at the maximum of the first likelihood, or on the way to its limit."""


def refit(type: str, data: CountData, also_from: Floats | None = None) -> Refit:
    """Fit one model to columns that are not aliased."""
    estimate = fit_counts(TYPES[type], data, also_from=also_from)
    return Refit(
        estimate.loglik,
        len(estimate.coef) + (estimate.theta is not None),
        bool(estimate.boundary),
        estimate.converged,
        estimate.coef,
        np.sqrt(estimate.covariance().diagonal()),
        estimate.count.parameters,
    )
