"""What the readers of statsmodels' fits share."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import copy
from typing import Any

import numpy as np
import pandas as pd

from ..adapter import Given, Reading, is_a
from ..columns import column_labels

ENDS = ["2.5 %", "97.5 %"]

_FIXES = {
    "python-stopped-early": 'refit with fit(start_params=result.params, method="newton").',
    "penalty": "call fit, not fit_regularized.",
}


def require_model(fit: Any, given: Given, *kinds: str) -> Any:
    """Return the fit's model, if it or its GLM family is of one of these classes."""
    wanted = f"a fitted {' or '.join(kinds)} model"
    if not (hasattr(fit, "model") and hasattr(fit, "params")):
        given.refuse(f"a {type(fit).__name__}", f"{wanted}, as .fit() returns it")
    model = fit.model.family if is_a(fit.model, "GLM") else fit.model
    if not is_a(model, *kinds):
        given.refuse(f"a fitted {type(model).__name__} model", wanted)
    return fit.model


def term_labels(fit: Any, given: Given) -> tuple[list[str], tuple[str, ...]]:
    model = fit.model
    width = model.exog.shape[1]
    columns = getattr(model.data.orig_exog, "columns", [None] * width)
    names = [name if isinstance(name, str) else None for name in columns]
    return column_labels(given, names, model.exog)


def estimates(fit: Any, labels: list[str], at: Sequence[int] | None = None) -> dict[str, Any]:
    positions = list(range(len(labels)) if at is None else at)
    values = {}
    for name, attribute in (("coef", "params"), ("se", "bse"), ("p", "pvalues")):
        # A penalised fit has no covariance, and nor has one whose Hessian is singular.
        with suppress(AttributeError, ValueError):
            values[name] = pd.Series(np.asarray(getattr(fit, attribute))[positions], labels)
    return values


def intervals(
    fit: Any, labels: list[str], at: Sequence[int] | None = None, ratio: str | None = None
) -> dict[str, Any]:
    """Read the Wald intervals, and the exponentials that are published under the name ``ratio``."""
    positions = list(range(len(labels)) if at is None else at)
    values = {}
    with suppress(AttributeError, ValueError), np.errstate(over="ignore"):
        values["conf_int"] = pd.DataFrame(np.asarray(fit.conf_int())[positions], labels, ENDS)
        if ratio:
            values[ratio] = np.exp(pd.Series(np.asarray(fit.params)[positions], labels))
            values[f"{ratio}_ci"] = np.exp(values["conf_int"])
    return values


def with_cov_type(fit: Any, kind: str) -> Any:
    """Return a copy that only says that it has other errors, for describing."""
    other = copy(getattr(fit, "_results", fit))
    other.cov_type, other.cov_kwds = kind, {}
    return other


def is_penalised(fit: Any) -> bool:
    named = re.match("L1|Regularized", type(fit).__name__) or is_a(fit.model, "PenalizedMixin")
    return bool(named or getattr(fit, "regularized", False))


def likelihood(fit: Any) -> dict[str, Any]:
    if not hasattr(fit, "llf"):
        return {"n": len(fit.model.endog)}
    is_glm = is_a(fit.model, "GLM")
    return {
        "n": fit.nobs,
        "loglik": fit.llf,
        "df": fit.df_model + 1 if is_glm else np.size(fit.params),
        "aic": fit.aic,
        "bic": fit.bic_llf if is_glm else fit.bic,
    }


def fitted_means(fit: Any) -> dict[str, Any]:
    """A discrete model's ``fittedvalues`` are on the link's scale, so the means are predicted."""
    return {"fitted": pd.Series(np.asarray(fit.predict()), fit.model.data.row_labels)}


def fit_reading(
    fit: Any, values: dict[str, Any], said: Sequence[str], fixes: Mapping[str, str] = {}
) -> Reading:
    converged = getattr(fit, "converged", None)
    converged = getattr(fit, "mle_retvals", {}).get("converged", converged)
    return Reading(
        values,
        conversions=tuple(dict.fromkeys(said)),
        converged=None if converged is None else bool(np.all(converged)),
        penalised=is_penalised(fit),
        fixes={**_FIXES, **fixes},
    )
