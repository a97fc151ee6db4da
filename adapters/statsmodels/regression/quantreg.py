"""statsmodels' quantile regression."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ...adapter import Entry, Given, Question, Reading, Unsupported
from ...formulas import Formula
from ...script import Script, call
from ..design import regression_data
from ..fits import estimates, fit_reading, intervals, require_model, term_labels
from ..scripts import SMF

_LOSS = "The loss of Python's residuals was expressed as a log-likelihood, as logLik does for rq."
_FIXES = {"python-stopped-early": "refit with fit(q, p_tol=1e-10, max_iter=100_000)."}
_ROUNDING = 1e-9


def _write(script: Script, formula: str, tau: float | None = None, se: str | None = None) -> None:
    model = Formula(script, formula)
    vcov = se and script.choose("se", se, {"greene": "robust", "greene-iid": "iid"})
    fit = call("fit", q=tau, vcov=vcov)
    script.add(SMF, f"result = smf.quantreg({model.whole()}, data).{fit}")


def _read(fit: Any, given: Given) -> Reading:
    model = require_model(fit, given, "QuantReg")
    labels, said = term_labels(fit, given)
    residuals, q = np.asarray(fit.resid), fit.q
    loss = np.mean(residuals * (q - (residuals < 0)))
    values = estimates(fit, labels) | intervals(fit, labels)
    values |= {
        "n": len(residuals),
        "statistic": pd.Series(np.asarray(fit.tvalues), labels),
        "pseudo_r_squared": fit.prsquared,
        "loglik": len(residuals) * (np.log(q * (1 - q)) - 1 - np.log(loss)),
        "fitted": pd.Series(np.asarray(fit.fittedvalues), model.data.row_labels),
    }
    return replace(fit_reading(fit, values, (*said, _LOSS), _FIXES), penalised=False)


def _kind_of_errors(fit: Any) -> str:
    """A fit does not record its settings, but they show in its bandwidth and its sparsity."""
    from statsmodels.regression.quantile_regression import hall_sheather, kernels

    residuals, q, model = np.asarray(fit.resid), fit.q, fit.model
    step = hall_sheather(len(residuals), q)
    spread = min(np.std(model.endog), np.ptp(np.percentile(residuals, [25, 75])) / 1.34)
    width = spread * (ndtri(q + step) - ndtri(q - step))
    sparsity = width / np.mean(kernels["epa"](residuals / width))
    found = [fit.bandwidth, fit.sparsity]
    if not np.allclose(found, [width, sparsity], 1e-6, 0, equal_nan=True):
        raise Unsupported("R is asked for errors with the default kernel and bandwidth only.")
    iid = fit.sparsity**2 * q * (1 - q) * np.linalg.pinv(model.exog.T @ model.exog)
    is_iid = q != 0.5 and np.allclose(np.asarray(fit.bse) ** 2, np.diag(iid), _ROUNDING, 0)
    return "greene-iid" if is_iid else "greene"


def _describe(fit: Any) -> Question:
    return regression_data(fit).question(
        "quantreg",
        {"tau": float(fit.q)},
        defaults={"se": _kind_of_errors(fit)},
        definitions=["interpolated-null"],
    )


ENTRIES = (Entry("quantreg", _write, _read, ("QuantReg",), _describe),)
