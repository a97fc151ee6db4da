"""Poisson regression."""

import pandas as pd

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

    ``vcov`` asks for robust errors, as R's sandwich package gives them: "HC0" to "HC3"; "cluster",
    with the columns in ``cluster``; or Newey and West's "HAC", with ``lag`` and ``prewhite``.
    ``adjust`` sets the small-sample factor of the last two. ``subset`` chooses rows,
    as in ``"age > 50"``.
    """
    errors = Errors(vcov, cluster, lag, prewhite, adjust)
    return fit_formula(CountModel("glm", "poisson"), formula, data, weights, errors, subset)
