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

    In ``y ~ x | z``, z models the chance of an extra zero. Without ``|`` both parts have x.
    ``subset`` chooses rows, as in ``"age > 50"``. ``em`` chooses only the starting values of R's
    call in a check.
    """
    return fit_formula(CountModel("zeroinfl", dist, link), formula, data, weights, subset=subset)
