"""Hurdle count regression."""

import pandas as pd

from ..core.likelihood.links import Link
from ..core.method import method
from ..core.model_options import ANY_MODEL
from ..core.options import lacks
from .engine import CountDist, CountModel, ZeroDist
from .fit import CountFit, fit_formula


@method
@lacks(**ANY_MODEL)
def hurdle(
    formula: str,
    data: pd.DataFrame,
    *,
    dist: CountDist = "poisson",
    zero_dist: ZeroDist = "binomial",
    link: Link = "logit",
    weights: str | None = None,
    subset: str | None = None,
) -> CountFit:
    """Fit a hurdle model, as ``pscl::hurdle`` does.

    In ``y ~ x | z``, z models the chance of a positive count. Without ``|`` both parts have x.
    ``link`` applies when ``zero_dist`` is binomial. ``subset`` chooses rows, as in
    ``"age > 50"``.
    """
    return fit_formula(
        CountModel("hurdle", dist, link, zero_dist), formula, data, weights, subset=subset
    )
