"""Poisson regression."""

import pandas as pd

from ...documentation import documented
from ..core.method import method
from ..core.model_options import ANY_MODEL
from ..core.options import also_takes, lacks
from ..core.robust import Cluster, Errors, Vcov
from .engine import CountModel
from .fit import CountFit, fit_formula


@method
@also_takes(family="poisson", link="log")
@lacks(
    **ANY_MODEL,
    family='For quasi-Poisson, use the method glm, with family = "quasipoisson".',
    link='For another link than log, use the method glm, with family = "poisson".',
)
@documented(Errors)
def poisson(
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
    """Fit a Poisson regression with a log link, as ``glm(family = poisson)`` does.

    Args:
        formula: An R formula for a count. An exposure goes in as ``offset(log(time))``.

    Example:
        >>> import rparity
        >>> children = rparity.load_data("builtin:caries")
        >>> fit = rparity.methods.poisson("dmft ~ age", children, vcov="HC0")
        >>> fit.rate_ratio_ci.loc["age"].round(2).to_dict()
        {'2.5 %': 1.13, '97.5 %': 1.4}
    """
    errors = Errors(vcov, cluster, lag, prewhite, adjust)
    return fit_formula(CountModel("glm", "poisson"), formula, data, weights, errors, subset)
