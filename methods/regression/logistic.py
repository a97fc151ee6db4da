"""Logistic regression, and binomial regression with other links."""

import pandas as pd

from ..core.likelihood.links import Link
from ..core.method import method
from .fit import GlmFit, fit_fields
from .glm import read_glm


@method
def logistic(
    formula: str, data: pd.DataFrame, *, link: Link = "logit", weights: str | None = None
) -> GlmFit:
    """Fit a binomial model, as ``glm(family = binomial(link))`` does.

    The response is 0 or 1, logical, text (whose first level is failure), a proportion with its
    trials as ``weights``, or ``cbind(successes, failures)``.
    """
    return GlmFit(**fit_fields(read_glm(formula, data, "binomial", link, weights).fit()))
