"""Negative binomial regression."""

import pandas as pd

from ..core.method import method
from .engine import CountModel
from .fit import CountFit, fit_formula


@method
def negbin(formula: str, data: pd.DataFrame, *, weights: str | None = None) -> CountFit:
    """Fit a negative binomial regression and its theta, as ``MASS::glm.nb`` does.

    Counts that are not overdispersed give the Poisson fit, with an infinite theta.
    """
    return fit_formula(CountModel("glm", "negbin"), formula, data, weights)
