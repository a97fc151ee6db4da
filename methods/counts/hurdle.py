"""Hurdle count regression."""

import pandas as pd

from ..core.likelihood.links import Link
from ..core.method import method
from .engine import CountDist, CountModel, ZeroDist
from .fit import CountFit, fit_formula


@method
def hurdle(
    formula: str,
    data: pd.DataFrame,
    *,
    dist: CountDist = "poisson",
    zero_dist: ZeroDist = "binomial",
    link: Link = "logit",
    weights: str | None = None,
) -> CountFit:
    """Fit a hurdle model, as ``pscl::hurdle`` does.

    In ``y ~ x | z``, z models the chance of a positive count. Without ``|`` both parts have x.
    ``link`` applies when ``zero_dist`` is binomial.
    """
    return fit_formula(CountModel("hurdle", dist, link, zero_dist), formula, data, weights)
