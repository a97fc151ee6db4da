"""The declaration of ``logistic``."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from ....methods.core.rtypes.columns import as_factor
from ..declaration import Context, Convention, Kind, Method, Quantity, Rule, Values
from ..problem import Awkward, Draw, Problem, predictors
from ..properties import REGRESSION
from ..scales import FIT_QUANTITIES
from .inference import CONF_INT, ERRORS, PSEUDO_INVERSE, WEIGHTED_BERNOULLI, WEIGHTS, with_errors
from .shared import DEVIANCE, ENDS, LINKS, ODDS_RATIOS, formula_of, glm_of, with_two_classes

_NO_PENALTY = "turn the penalty off: in scikit-learn, LogisticRegression(C=np.inf, tol=1e-10)."
_BALANCE = "class balance"


def _ridge(context: Context, *, on_intercept: bool) -> Mapping[str, Any] | None:
    """Propose the penalty at which Python's coefficients would be a maximum. R then tests it."""
    model, penalty = glm_of(context), 1.0
    design = model.frame.design
    if "coef" in context.python and model.link == "logit":
        coef = np.nan_to_num(context.python["coef"].reindex(design.names).to_numpy(dtype=float))
        residuals = model.y - model.mean(model.matrix @ coef + model.offset)
        slopes = design.assign > 0
        score, shrunk = (model.weights * residuals @ model.matrix)[slopes], coef[slopes]
        penalty = float(f"{score @ shrunk / (shrunk @ shrunk or 1.0):.2g}")
    return {"ridge": [penalty * on_intercept, penalty]} if 1e-4 <= penalty < np.inf else None


def _other_class(context: Context) -> pd.DataFrame | None:
    name = glm_of(context).frame.response_name
    if name not in context.data:
        return None
    response = context.data[name]
    if pd.api.types.is_numeric_dtype(response):
        return context.data.assign(**{str(name): 1 - response.astype(float)})
    factor = as_factor(response).cat
    return context.data.assign(**{str(name): factor.reorder_categories(factor.categories[::-1])})


def _balanced(context: Context) -> pd.DataFrame:
    model, weights = glm_of(context), np.full(len(context.data), np.nan)
    proportion = np.where(model.y > 0, model.y.mean(), 1 - model.y.mean())
    weights[model.frame.rows] = model.weights / (2 * proportion)
    return context.data.assign(**{_BALANCE: weights})


def _wald_for_profile(context: Context) -> Values:
    wald = context.r["wald_ci"]
    ratios = {"odds_ratio_ci": np.exp(wald)} if "odds_ratio_ci" in context.r else {}
    return {name: wald for name in ("profile_ci", "conf_int") if name in context.r} | ratios


def _deviance_bic(context: Context) -> Values:
    r = context.r
    return {"bic": r["deviance"] - (r["n"] - r["df"]) * np.log(r["n"])}


OTHER_CLASS = Convention(
    "reference-level",
    "with the two classes of the response exchanged",
    "model the second level, as R does: code the response as 1 for it and 0 for the first.",
    data=_other_class,
)


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw a binary or grouped response, perhaps with weights or an offset."""
    drawn = predictors(draw, awkward)
    data, rng, n = with_two_classes(draw, drawn), drawn.rng, len(drawn.data)
    options = {"formula": formula_of(drawn.terms)} | draw.some(link=LINKS)
    extra = draw.choice(["", "", "weights", "offset", "trials"])
    if extra == "weights":
        data, options = data.assign(w=rng.integers(0, 4, n)), options | {"weights": "w"}
    elif extra == "offset":
        data["known"] = rng.normal(0, 0.3, n).round(3)
        options["formula"] += " + offset(known)"
    elif extra == "trials":
        trials = rng.integers(1, 8, n)
        data["y"] = rng.binomial(trials, expit(drawn.linear))
        data["missed"] = trials - data["y"]
        options["formula"] = options["formula"].replace("y ~", "cbind(y, missed) ~")
    return with_errors(draw, Problem(data, options))


METHOD = Method(
    "logistic",
    "regression",
    "Logistic and other binomial regression, with profile-likelihood intervals",
    "stats::glm",
    (
        *FIT_QUANTITIES,
        DEVIANCE,
        CONF_INT,
        *ODDS_RATIOS,
        Quantity("wald_ci", Rule(Kind.OPTIMISED, ENDS, conclusion="sign")),
        Quantity("profile_ci", Rule(Kind.OPTIMISED, ENDS, conclusion="sign")),
    ),
    restarts=True,
    stands_in=10_000,
    conventions=(
        Convention(
            "default-option",
            "with Wald intervals (confint.default); confint profiles the likelihood",
            "return these as wald_ci, or compute profile-likelihood intervals.",
            transform=_wald_for_profile,
            name="wald",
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
            name="observed",
        ),
        Convention(
            "default-option",
            "with the rows weighted so that the two classes count equally",
            "leave out class_weight='balanced', which shifts every predicted probability.",
            options={"weights": _BALANCE},
            data=_balanced,
        ),
        PSEUDO_INVERSE,
        *ERRORS,
        WEIGHTED_BERNOULLI,
        *WEIGHTS,
    ),
    properties=REGRESSION,
    strategy=_problem,
)
