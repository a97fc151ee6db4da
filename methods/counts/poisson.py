"""Poisson regression."""

import pandas as pd

from ..core.method import method
from .engine import CountModel
from .fit import CountFit, fit_formula


@method
def poisson(formula: str, data: pd.DataFrame, *, weights: str | None = None) -> CountFit:
    """Fit a Poisson regression with a log link, as ``glm(family = poisson)`` does."""
    return fit_formula(CountModel("glm", "poisson"), formula, data, weights)
