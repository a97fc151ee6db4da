"""Read statsmodels' fitted regressions."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from ...adapter import Reading
from ...columns import column_labels
from ...library import Given, Reader, is_a

_ENDS = ["2.5 %", "97.5 %"]
_ALPHA = "alpha was converted to theta = 1 / alpha, and its standard error by the delta method."
_FIXES = {
    "python-stopped-early": 'refit with fit(start_params=result.params, method="newton").',
    "penalty": "call fit, not fit_regularized.",
}


def _poisson(fit: Any, given: Given) -> Reading:
    _require(fit, given, "Poisson")
    labels, said = _labels(fit, given)
    return _reading(fit, _estimates(fit, labels) | _likelihood(fit) | _fitted(fit), said)


def _negbin(fit: Any, given: Given) -> Reading:
    model = _require(fit, given, "NegativeBinomial", "NegativeBinomialP")
    labels, said = _labels(fit, given)
    if is_a(model, "GLM"):
        theta = {"theta": 1 / model.family.alpha}
    else:
        _require_quadratic(model, given)
        theta = _theta(fit, -1, "theta", "se_theta")
    values = _estimates(fit, labels) | theta | _likelihood(fit) | _fitted(fit)
    return _reading(fit, values, (*said, _ALPHA))


def _zeroinfl(fit: Any, given: Given) -> Reading:
    model = _require(fit, given, "ZeroInflatedPoisson", "ZeroInflatedNegativeBinomialP")
    names = [name.removeprefix("inflate_") for name in model.exog_names[: model.k_inflate]]
    named = is_a(model.model_infl.data, "PandasData")
    nameless = [x if x == "const" else None for x in names]
    zero, said = column_labels(given, names if named else nameless, model.exog_infl, part=1)
    return _two_parts(fit, given, zero, said, model.model_main, {})


def _hurdle(fit: Any, given: Given) -> Reading:
    model = _require(fit, given, "HurdleCountModel")
    zero, said = _labels(fit, given)
    theta = {}
    if len(fit.results_zero.params) > len(zero):
        _require_quadratic(model.model1.model_main, given)
        theta = _theta(fit, len(zero), "theta_zero", "se_log_theta_zero")
    return _two_parts(fit, given, zero, said, model.model2.model_main, theta)


def _two_parts(
    fit: Any, given: Given, zero: list[str], said: Sequence[str], counts: Any, theta: dict[str, Any]
) -> Reading:
    """The zero part's parameters come first, and each part's end with its alpha."""
    count, said_of_count = _labels(fit, given)
    first = len(zero) + bool(theta)
    at = [*range(first, first + len(count)), *range(len(zero))]
    labels = [*(f"count_{name}" for name in count), *(f"zero_{name}" for name in zero)]
    if not is_a(counts, "Poisson"):
        _require_quadratic(counts, given)
        theta = theta | _theta(fit, -1, "theta", "se_theta", "se_log_theta")
    parts = "The two parts' coefficients were labelled count_ and zero_."
    values = _estimates(fit, labels, at) | theta | _likelihood(fit) | _fitted(fit)
    return _reading(fit, values, (parts, *said_of_count, *said, *[_ALPHA] * bool(theta)))


def _logistic(fit: Any, given: Given) -> Reading:
    _require(fit, given, "Logit", "Probit", "Binomial")
    labels, said = _labels(fit, given)
    values = _estimates(fit, labels) | _likelihood(fit) | _fitted(fit)
    if "se" in values:
        values["wald_ci"] = pd.DataFrame(np.asarray(fit.conf_int()), labels, _ENDS)
    if hasattr(fit, "deviance"):
        values["deviance"] = fit.deviance
    return _reading(fit, values, said)


def _multinom(fit: Any, given: Given) -> Reading:
    model = _require(fit, given, "MNLogit")
    labels, said = _labels(fit, given)
    names = [str(model._ynames_map[j]) for j in range(model.J)]
    # A formula spells a class as y[a], and a numeric response's as a float.
    classes = [re.sub(r"^.*?\[(.*)\]$|^(-?\d+)\.0$", r"\1\2", name) for name in names]
    tables = {"coef": fit.params, "se": fit.bse, "p": fit.pvalues}
    values = {
        name: pd.DataFrame(np.asarray(table).T, classes[1:], labels)
        for name, table in tables.items()
    }
    values["fitted"] = pd.DataFrame(np.asarray(fit.predict()), model.data.row_labels, classes)
    turned = "The tables of coefficients were transposed, to have a row for each class."
    return _reading(fit, values | _likelihood(fit), (*said, turned))


def _coxph(fit: Any, given: Given) -> Reading:
    model = _require(fit, given, "PHReg")
    labels, said = _labels(fit, given)
    values = _estimates(fit, labels)
    values |= {
        "n": len(model.endog),
        "n_events": np.sum(model.status),
        "loglik": model.loglike(fit.params),
        "hazard_ratio": np.exp(values["coef"]),
    }
    if "se" in values:
        values["hazard_ratio_ci"] = pd.DataFrame(np.exp(np.asarray(fit.conf_int())), labels, _ENDS)
    fixes = {"ties": 'pass ties="efron" to PHReg.'} if model.ties == "breslow" else {}
    return _reading(fit, values, said, fixes)


def _require(fit: Any, given: Given, *kinds: str) -> Any:
    """Return the fit's model, if it or its GLM family is of one of these classes."""
    wanted = f"a fitted {' or '.join(kinds)} model"
    if not (hasattr(fit, "model") and hasattr(fit, "params")):
        given.refuse(f"a {type(fit).__name__}", f"{wanted}, as .fit() returns it")
    model = fit.model.family if is_a(fit.model, "GLM") else fit.model
    if not is_a(model, *kinds):
        given.refuse(f"a fitted {type(model).__name__} model", wanted)
    return fit.model


def _require_quadratic(model: Any, given: Given) -> None:
    """Only the variance mu + alpha * mu**2 has R's theta."""
    power = getattr(model, "parameterization", 2)
    if power != 2 or getattr(model, "loglike_method", "nb2") != "nb2":
        given.refuse("this kind of negative binomial", 'one with loglike_method="nb2", or p=2')


def _labels(fit: Any, given: Given) -> tuple[list[str], tuple[str, ...]]:
    model = fit.model
    width = model.exog.shape[1]
    columns = getattr(model.data.orig_exog, "columns", [None] * width)
    names = [name if isinstance(name, str) else None for name in columns]
    return column_labels(given, names, model.exog)


def _estimates(fit: Any, labels: list[str], at: Sequence[int] | None = None) -> dict[str, Any]:
    positions = list(range(len(labels)) if at is None else at)
    values = {}
    for name, attribute in (("coef", "params"), ("se", "bse"), ("p", "pvalues")):
        # A penalised fit has no covariance, and nor has one whose Hessian is singular.
        with suppress(AttributeError, ValueError):
            values[name] = pd.Series(np.asarray(getattr(fit, attribute))[positions], labels)
    return values


def _theta(fit: Any, at: int, name: str, *errors: str) -> dict[str, Any]:
    alpha = np.asarray(fit.params)[at]
    values = {name: 1 / alpha}
    with suppress(ValueError):
        relative = np.asarray(fit.bse)[at] / alpha
        values |= {error: relative if "log" in error else relative / alpha for error in errors}
    return values


def _likelihood(fit: Any) -> dict[str, Any]:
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


def _fitted(fit: Any) -> dict[str, Any]:
    """A discrete model's ``fittedvalues`` are on the link's scale, so the means are predicted."""
    return {"fitted": pd.Series(np.asarray(fit.predict()), fit.model.data.row_labels)}


def _reading(
    fit: Any, values: dict[str, Any], said: Sequence[str], fixes: Mapping[str, str] = {}
) -> Reading:
    converged = getattr(fit, "converged", None)
    converged = getattr(fit, "mle_retvals", {}).get("converged", converged)
    return Reading(
        values,
        conversions=tuple(dict.fromkeys(said)),
        converged=None if converged is None else bool(np.all(converged)),
        penalised=bool(re.match("L1|Regularized", type(fit).__name__))
        or getattr(fit, "regularized", False),
        fixes={**_FIXES, **fixes},
    )


READERS: dict[str, Reader] = {
    "poisson": _poisson,
    "negbin": _negbin,
    "zeroinfl": _zeroinfl,
    "hurdle": _hurdle,
    "logistic": _logistic,
    "multinom": _multinom,
    "coxph": _coxph,
}
