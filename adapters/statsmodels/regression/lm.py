"""statsmodels' least squares."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ....methods.core.robust import Cluster, Errors, Vcov
from ...adapter import Entry, Given, Question, Reading, Unsupported, is_a
from ...formulas import Formula
from ...script import Script, call, column, keyword
from ..design import regression_data
from ..fits import estimates, fit_reading, intervals, require_model, term_labels, with_cov_type
from ..inference import describe_errors, fit_arguments, is_robust
from ..scripts import SMF

_OLS_WEIGHTS = "call wls. ols leaves weights out of its estimates, but not of its R-squared."


def _write(
    script: Script,
    formula: str,
    weights: str | None = None,
    vcov: Vcov | None = None,
    cluster: Cluster | None = None,
    lag: int | None = None,
    prewhite: bool | None = None,
    adjust: bool | None = None,
    wald_test: str | None = None,
    count_variance: bool = False,
) -> None:
    """Its criteria never count the variance, so ``count_variance`` is for R alone."""
    model = Formula(script, formula, also=[weights])
    model.no_offset()
    function = "smf.wls" if weights else "smf.ols"
    made = call(function, model.whole(), "data", keyword("weights", column(weights)))
    arguments = fit_arguments(script, Errors(vcov, cluster, lag, prewhite, adjust), wald_test)
    script.add(SMF, f"result = {made}.{call('fit', *arguments)}")


def _read(fit: Any, given: Given) -> Reading:
    model = require_model(fit, given, "WLS")
    labels, said = term_labels(fit, given)
    values = estimates(fit, labels) | {
        "n": len(model.endog),
        "fitted": pd.Series(np.asarray(fit.fittedvalues), model.data.row_labels),
    }
    if "se" not in values:
        return fit_reading(fit, values, said)
    values |= intervals(fit, labels) | {
        "statistic": pd.Series(np.asarray(fit.tvalues), labels),
        "sigma": np.sqrt(fit.mse_resid),
        "df_residual": fit.df_resid,
        "r_squared": fit.rsquared,
        "adj_r_squared": fit.rsquared_adj,
        "loglik": fit.llf,
    }
    # It has no robust F test where the constant is only implicit.
    implicit = model.k_constant and model.data.const_idx is None
    if fit.df_model and not (implicit and is_robust(fit)):
        values |= {"f_statistic": float(fit.fvalue), "f_p": float(fit.f_pvalue)}
    is_misweighted = is_a(model, "OLS") and np.any(model.weights != 1)
    fixes = {"unexplained": _OLS_WEIGHTS} if is_misweighted else {}
    return fit_reading(fit, values | {"aic": fit.aic, "bic": fit.bic}, said, fixes)


def describe_lm(fit: Any, *, aliased: bool = False) -> Question:
    model = fit.model
    if type(model).__name__ not in ("OLS", "WLS"):
        raise Unsupported(f"lm cannot be asked for a {type(model).__name__} model.")
    found = regression_data(fit, aliased=aliased)
    asked = describe_errors(fit, found)
    if np.any(model.weights != 1):
        asked.options["weights"] = found.add("weight", model.weights)
    if bool(model.k_constant) != found.intercept:
        if is_robust(fit) and (found.intercept or model.data.const_idx is not None):
            raise Unsupported("R cannot be asked for a robust F test with this kind of constant.")
        asked.definitions.append("centred" if model.k_constant else "uncentred")
    question = found.question("lm", asked.options)
    return replace(question, definitions=[*asked.definitions, "variance-not-counted"])


def _robust_results(
    result: Any,
    self: Any,
    cov_type: str = "",
    use_t: Any = None,
    groups: Any = None,
    maxlags: Any = None,
    use_correction: Any = None,
    df_correction: Any = None,
) -> Question:
    """The result keeps these arguments."""
    return describe_lm(result)


def _robust_errors(kind: str, result: Any, self: Any) -> Question:
    question = describe_lm(with_cov_type(self, kind))
    reading = Reading({"se": pd.Series(np.asarray(result), question.labels)})
    return replace(question, definitions=(), reading=reading)


_RESULTS = "statsmodels.regression.linear_model:RegressionResults"
_CALLS: dict[str, Any] = {
    f"{_RESULTS}.get_robustcov_results": _robust_results,
    **{f"{_RESULTS}.HC{j}_se": partial(_robust_errors, f"HC{j}") for j in range(4)},
}
ENTRIES = (Entry("lm", _write, _read, ("WLS",), partial(describe_lm, aliased=True), _CALLS),)
