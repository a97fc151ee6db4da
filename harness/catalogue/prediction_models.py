"""The prediction family's regressions and their diagnostics."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ...methods.core.columns import as_factor
from ...methods.core.formula import aliased_columns
from ..properties.kinds import REGRESSION, relabelled_levels, rescaling, row_order
from .declaration import Context, Convention, Kind, Method, Quantity, Rule, Values
from .prediction_tests import DF
from .scales import (
    EXACT,
    FIT_QUANTITIES,
    LIKELIHOOD,
    OPTIMISED,
    N,
    exponential,
    interval,
    one,
    p_value,
    quantity,
)

if TYPE_CHECKING:
    from ...methods.prediction.glm import Glm

_ENDS = interval("coef", "se")
ODDS_RATIOS = (
    Quantity(
        "odds_ratio",
        Rule(Kind.OPTIMISED, exponential(quantity("se")), conclusion="ratio"),
        intervals=("odds_ratio_ci",),
    ),
    Quantity("odds_ratio_ci", Rule(Kind.OPTIMISED, exponential(_ENDS), conclusion="ratio")),
)
HOSMER_P = Rule(Kind.OPTIMISED, p_value, floor=1e-15, conclusion="p")
"""performance computes it as ``1 - pchisq``."""
_DEVIANCE = Quantity("deviance", LIKELIHOOD)
_NO_PENALTY = "turn the penalty off: in scikit-learn, LogisticRegression(C=np.inf, tol=1e-10)."
_BALANCE = "class balance"


def _model(context: Context) -> Glm:
    # It loads numba, which finding another method in the catalogue must not cost.
    from ...methods.prediction.glm import read_glm

    options = context.options
    family, link = options.get("family", "binomial"), options.get("link")
    return read_glm(options["formula"], context.data, family, link, options.get("weights"))


def _ridge(context: Context, *, on_intercept: bool) -> Mapping[str, Any] | None:
    """Propose the penalty at which Python's coefficients would be a maximum. R then tests it."""
    model, penalty = _model(context), 1.0
    design = model.frame.design
    if "coef" in context.python and model.link == "logit":
        coef = np.nan_to_num(context.python["coef"].reindex(design.names).to_numpy(dtype=float))
        residuals = model.y - model.mean(model.matrix @ coef + model.offset)
        slopes = design.assign > 0
        score, shrunk = (model.weights * residuals @ model.matrix)[slopes], coef[slopes]
        penalty = float(f"{score @ shrunk / (shrunk @ shrunk or 1.0):.2g}")
    return {"ridge": [penalty * on_intercept, penalty]} if 1e-4 <= penalty < np.inf else None


def _other_class(context: Context) -> pd.DataFrame | None:
    name = _model(context).frame.response_name
    if name not in context.data:
        return None
    response = context.data[name]
    if pd.api.types.is_numeric_dtype(response):
        return context.data.assign(**{str(name): 1 - response.astype(float)})
    factor = as_factor(response).cat
    return context.data.assign(**{str(name): factor.reorder_categories(factor.categories[::-1])})


def _balanced(context: Context) -> pd.DataFrame:
    model, weights = _model(context), np.full(len(context.data), np.nan)
    share = np.where(model.y > 0, model.y.mean(), 1 - model.y.mean())
    weights[model.frame.rows] = model.weights / (2 * share)
    return context.data.assign(**{_BALANCE: weights})


def _wald_for_profile(context: Context) -> Values:
    wald = context.r["wald_ci"]
    ratios = {"odds_ratio_ci": np.exp(wald)} if "odds_ratio_ci" in context.r else {}
    return {"profile_ci": wald, **ratios}


def _deviance_bic(context: Context) -> Values:
    r = context.r
    return {"bic": r["deviance"] - (r["n"] - r["df"]) * np.log(r["n"])}


def _uncentred_vif(context: Context) -> Values | None:
    design = _model(context).frame.design
    columns = design.matrix[:, design.assign > 0]
    if columns.shape[1] != len(design.terms) or aliased_columns(columns).any():
        return None
    products = columns.T @ columns
    return {"vif": pd.Series(np.diag(products) * np.diag(np.linalg.inv(products)), design.terms)}


def _with_numeric_response(context: Context) -> pd.DataFrame:
    name = str(_model(context).frame.response_name)
    if pd.api.types.is_numeric_dtype(context.data[name]):
        return context.data
    codes = as_factor(context.data[name]).cat.codes
    return context.data.assign(**{name: codes.where(codes >= 0)})


def terms_in_any_order(python: Values, r: Values) -> tuple[Values, list[str]]:
    """A model is its set of terms, in whatever order they are listed."""
    aligned, sentences = dict(python), []
    for name in ("screened", "selected"):
        ours, theirs = (np.ravel(side.get(name, [])).tolist() for side in (python, r))
        if ours != theirs and sorted(map(str, ours)) == sorted(map(str, theirs)):
            aligned[name] = r[name]
            sentences.append(f"The {name} terms were put in R's order.")
    return aligned, sentences


OTHER_CLASS = Convention(
    "reference-level",
    "with the two classes of the response exchanged",
    "model the second level, as R does: code the response as 1 for it and 0 for the first.",
    data=_other_class,
)

METHODS = (
    Method(
        "logistic",
        "prediction",
        "Logistic and other binomial regression, with profile-likelihood intervals",
        "stats::glm",
        (
            *FIT_QUANTITIES,
            _DEVIANCE,
            *ODDS_RATIOS,
            Quantity("wald_ci", Rule(Kind.OPTIMISED, _ENDS, conclusion="sign")),
            Quantity("profile_ci", Rule(Kind.OPTIMISED, _ENDS, conclusion="sign")),
        ),
        restarts=True,
        conventions=(
            Convention(
                "default-option",
                "with Wald intervals (confint.default); confint profiles the likelihood",
                "return these as wald_ci, or compute profile-likelihood intervals.",
                transform=_wald_for_profile,
            ),
            Convention(
                "parameterisation",
                "with BIC taken from the deviance and the residual degrees of freedom",
                "use -2 loglik + df log(n): in statsmodels' GLM, bic_llf.",
                transform=_deviance_bic,
            ),
            OTHER_CLASS,
            Convention(
                "penalty",
                "with a ridge penalty of C = 1, scikit-learn's default, which glm does not have",
                _NO_PENALTY,
                options={"ridge": [0.0, 1.0]},
            ),
            Convention(
                "penalty",
                "with a ridge penalty on the slopes, which glm does not have",
                _NO_PENALTY,
                options=partial(_ridge, on_intercept=False),
                last_resort=True,
            ),
            Convention(
                "penalty",
                "with a ridge penalty on the slopes and the intercept, as liblinear applies it",
                _NO_PENALTY,
                options=partial(_ridge, on_intercept=True),
                last_resort=True,
            ),
            Convention(
                "information",
                "with the observed information; glm uses the expected, which differs for this link",
                "use the expected information: in statsmodels, GLM instead of Probit.",
                options=lambda case: (
                    None if case.options["link"] == "logit" else {"information": "observed"}
                ),
            ),
            Convention(
                "default-option",
                "with the rows weighted so that the two classes count equally",
                "leave out class_weight='balanced', which shifts every predicted probability.",
                options={"weights": _BALANCE},
                data=_balanced,
            ),
        ),
        properties=REGRESSION,
    ),
    Method(
        "vif",
        "prediction",
        "Variance inflation factors of a linear, logistic or Poisson model",
        "car::vif",
        (N, Quantity("vif", OPTIMISED), DF, Quantity("adjusted", OPTIMISED)),
        conventions=(
            Convention(
                "coding",
                "from regressions of each predictor on the others that have no intercept",
                "add a constant column before calling variance_inflation_factor.",
                transform=_uncentred_vif,
            ),
            Convention(
                "information",
                "from the predictors alone; car::vif weights the rows as the fit does",
                "take the factors from the fit's covariance, or set family to 'gaussian'.",
                options=lambda case: {"family": "gaussian", "link": None},
                data=_with_numeric_response,
            ),
        ),
        properties=(row_order(), rescaling("vif"), relabelled_levels("vif", "df")),
    ),
    Method(
        "hosmer_lemeshow",
        "prediction",
        "The Hosmer-Lemeshow test of calibration",
        "performance::performance_hosmer",
        (
            N,
            Quantity("statistic", Rule(Kind.OPTIMISED, one)),
            DF,
            Quantity("p", HOSMER_P),
            Quantity("groups", Rule(Kind.OPTIMISED, one), {"n": EXACT, "observed": EXACT}),
        ),
        conventions=tuple(
            Convention(
                "default-option",
                f"with as many degrees of freedom as groups{wording}",
                "use two fewer than the groups, since the model was fitted to these rows.",
                options=partial(
                    lambda case, fewer: {"df": case.options["bins"] - fewer}, fewer=fewer
                ),
            )
            for fewer, wording in enumerate(("", ", less one"))
        ),
        properties=(row_order(), rescaling("statistic", "p", "groups")),
    ),
    Method(
        "step",
        "prediction",
        "Stepwise selection by AIC or BIC",
        "stats::step",
        (
            Quantity("selected", Rule(Kind.EXACT, conclusion="best")),
            Quantity("path", LIKELIHOOD, {"df": EXACT}, separable=True),
            *FIT_QUANTITIES,
            _DEVIANCE,
        ),
        align=terms_in_any_order,
        conventions=(
            Convention(
                "penalty",
                "with k = log(n), which selects by BIC",
                "charge 2 for each parameter, or set k in the case.",
                options=lambda case: {"k": float(np.log(case.r["n"]))},
            ),
        ),
        properties=(row_order(), rescaling("selected", "path", "loglik", "fitted")),
    ),
)
