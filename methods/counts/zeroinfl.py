"""Zero-inflated count regression."""

import pandas as pd

from ..core.likelihood.links import Link
from ..core.method import method
from .engine import CountDist, CountModel
from .fit import CountFit, fit_formula


@method
def zeroinfl(
    formula: str,
    data: pd.DataFrame,
    *,
    dist: CountDist = "poisson",
    link: Link = "logit",
    weights: str | None = None,
) -> CountFit:
    """Fit a zero-inflated model, as ``pscl::zeroinfl`` does.

    In ``y ~ x | z``, z models the chance of an extra zero. Without ``|`` both parts have x.
    """
    return fit_formula(CountModel("zeroinfl", dist, link), formula, data, weights)
