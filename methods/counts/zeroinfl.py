"""Zero-inflated count regression."""

import pandas as pd

from ..core.likelihood.links import Link
from ..core.method import method
from ..core.model_options import ANY_MODEL
from ..core.options import lacks
from .engine import CountDist, CountModel
from .fit import CountFit, fit_formula


@method
@lacks(**ANY_MODEL)
def zeroinfl(
    formula: str,
    data: pd.DataFrame,
    *,
    dist: CountDist = "poisson",
    link: Link = "logit",
    weights: str | None = None,
    subset: str | None = None,
    em: bool = False,
) -> CountFit:
    """Fit a zero-inflated model, as ``pscl::zeroinfl`` does.

    Args:
        formula: In ``y ~ x | z``, z models the chance of an extra zero, so its signs are opposite
            to a hurdle's. Without ``|`` both parts have x, and any ``offset()``.
        dist: The distribution of the count part.
        link: That of the zero part.
        em: It chooses only the starting values of R's call in a check.

    Example:
        >>> import rparity
        >>> children = rparity.load_data("builtin:caries")
        >>> fit = rparity.methods.zeroinfl("dmft ~ motivation | age", children)
        >>> fit.coef[["count_motivationlow", "zero_age"]].round(2).to_dict()
        {'count_motivationlow': 0.51, 'zero_age': -0.32}
    """
    return fit_formula(CountModel("zeroinfl", dist, link), formula, data, weights, subset=subset)
