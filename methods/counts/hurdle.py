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

    Args:
        formula: In ``y ~ x | z``, z models the chance of a positive count. Without ``|`` both parts
            have x, and any ``offset()``.
        dist: The distribution of the positive counts, before it is truncated.
        zero_dist: That of the zero part: binomial, or a censored count.
        link: That of a binomial zero part.

    Example:
        >>> import rparity
        >>> children = rparity.load_data("builtin:caries")
        >>> fit = rparity.methods.hurdle("dmft ~ motivation | age", children, dist="negbin")
        >>> fit.coef[["count_motivationlow", "zero_age"]].round(2).to_dict()
        {'count_motivationlow': 0.48, 'zero_age': 0.32}
    """
    return fit_formula(
        CountModel("hurdle", dist, link, zero_dist), formula, data, weights, subset=subset
    )
