"""Negative binomial regression."""

import pandas as pd

from ..core.method import method
from ..core.model_options import ANY_MODEL, CONVERGED
from ..core.options import OWN_FUNCTIONS, also_takes, lacks
from ..core.robust import Cluster, Errors, Vcov
from .engine import CountModel
from .fit import CountFit, fit_formula


@method
@also_takes(link="log")
@lacks(
    **ANY_MODEL,
    init_theta=CONVERGED,
    link=f"Only the log link is supported where theta is estimated. {OWN_FUNCTIONS}",
)
def negbin(
    formula: str,
    data: pd.DataFrame,
    *,
    weights: str | None = None,
    subset: str | None = None,
    vcov: Vcov | None = None,
    cluster: Cluster | None = None,
    lag: int | None = None,
    prewhite: bool | None = None,
    adjust: bool | None = None,
) -> CountFit:
    """Fit a negative binomial regression and its theta, as ``MASS::glm.nb`` does.

    Counts that are not overdispersed give the Poisson fit, with an infinite theta.

    ``vcov`` asks for robust errors, as R's sandwich package gives them: "HC0" to "HC3"; "cluster",
    with the columns in ``cluster``; or Newey and West's "HAC", with ``lag`` and ``prewhite``.
    ``adjust`` sets the small-sample factor of the last two. ``subset`` chooses rows,
    as in ``"age > 50"``.
    """
    errors = Errors(vcov, cluster, lag, prewhite, adjust)
    return fit_formula(CountModel("glm", "negbin"), formula, data, weights, errors, subset)
