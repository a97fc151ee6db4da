"""Negative binomial regression."""

import pandas as pd

from ...documentation import documented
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
@documented(Errors)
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

    As there, the coefficients' errors hold theta fixed. Counts that are not overdispersed give the
    Poisson fit, with an infinite theta.

    Args:
        formula: An R formula for a count. An exposure goes in as ``offset(log(time))``.

    Example:
        >>> import rparity
        >>> children = rparity.load_data("builtin:caries")
        >>> fit = rparity.methods.negbin("dmft ~ age + motivation", children)
        >>> round(fit.theta, 2), round(fit.aic, 1)
        (0.33, 1375.3)
    """
    errors = Errors(vcov, cluster, lag, prewhite, adjust)
    return fit_formula(CountModel("glm", "negbin"), formula, data, weights, errors, subset)
