"""Logistic regression, and binomial regression with other links."""

import numpy as np
import pandas as pd

from ...documentation import documented
from ..core.arrays import Floats
from ..core.likelihood.links import Link, probability
from ..core.method import method
from ..core.model_options import ANY_MODEL
from ..core.options import also_takes, lacks
from ..core.robust import Cluster, Errors, Vcov
from .fit import GlmFit, fit_fields
from .glm_estimate import read_glm


@method
@also_takes(family="binomial")
@lacks(**ANY_MODEL, family="Set link for another link; for quasibinomial, use the method glm.")
@documented(Errors)
def logistic(
    formula: str,
    data: pd.DataFrame,
    *,
    link: Link = "logit",
    weights: str | None = None,
    subset: str | None = None,
    vcov: Vcov | None = None,
    cluster: Cluster | None = None,
    lag: int | None = None,
    prewhite: bool | None = None,
    adjust: bool | None = None,
) -> GlmFit:
    """Fit a binomial model, as ``glm(family = binomial(link))`` does.

    Args:
        formula: An R formula. The response is 0 or 1, logical, text (whose first level is failure),
            a proportion, or ``cbind(successes, failures)``.
        link: The link function.
        weights: A column of case weights, or of a proportion's trials. By default each row counts
            once.

    Example:
        >>> import rparity
        >>> acids = rparity.load_data("builtin:periodontitis")
        >>> fit = rparity.methods.logistic("periodontitis ~ arachidonic + dha", acids)
        >>> fit.odds_ratio_ci.loc["dha"].round(2).to_dict()
        {'2.5 %': 0.95, '97.5 %': 0.99}
    """
    model, errors = (
        read_glm(formula, data, "binomial", link, weights, subset),
        Errors(vcov, cluster, lag, prewhite, adjust),
    )
    errors.check(model.frame, data)
    estimate = model.fit()
    fields = fit_fields(estimate)
    if vcov:
        eta = estimate.eta
        with np.errstate(all="ignore"):
            mean, slope = probability(link, eta), _density(link, eta)
            factor = model.weights * slope / (mean * probability(link, eta, complement=True))
        rows = np.nan_to_num(factor * slope), np.nan_to_num(factor * (model.y - mean))
        fields["vcov"] = errors.covariance(fields["vcov"], model.frame, data, *rows)
    return GlmFit(**fields, robust=bool(vcov))


def _density(link: Link, eta: Floats) -> Floats:
    """Return the slope of the probability in the linear predictor."""
    if link == "probit":
        return np.asarray(np.exp(-eta * eta / 2) / np.sqrt(2 * np.pi))
    if link == "cauchit":
        return 1 / (np.pi * (1 + eta * eta))
    first = probability(link, eta) if link == "logit" else np.exp(eta)
    return first if link == "log" else first * probability(link, eta, complement=True)
