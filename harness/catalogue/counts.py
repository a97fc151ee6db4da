"""The count models, and the methods that compare and score them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.special import gammaln

from ..properties import kinds
from .declaration import Context, Convention, Kind, Method, Quantity, Rule, Values
from .scales import (
    CLOSED_FORM,
    CLOSED_FORM_P,
    EXACT,
    FIT_QUANTITIES,
    LIKELIHOOD,
    OPTIMISED,
    OPTIMISED_P,
    N,
    one,
    quantity,
)


def _frame(context: Context) -> Any:
    from ...methods.core.formula import model_frame

    parts = 1 + ("|" in context.options["formula"])
    weights = context.options.get("weights")
    return model_frame(context.options["formula"], context.data, weights=weights, parts=parts)


def _without_factorials(context: Context) -> Values:
    frame = _frame(context)
    constant = gammaln(frame.response.to_numpy(dtype=float) + 1)
    shift = constant.sum() if frame.weights is None else constant @ frame.weights
    factors = {"loglik": 1, "aic": -2, "bic": -2}
    return {name: context.r[name] + factor * shift for name, factor in factors.items()}


def _alpha(context: Context) -> Values:
    theta, se = context.r["theta"], context.r.get("se_theta")
    with np.errstate(all="ignore"):
        alpha = np.divide(1, theta)
    return {"theta": alpha} | ({} if se is None else {"se_theta": se * alpha**2})


def _log_theta(context: Context) -> Values | None:
    theta, se = context.r["theta"], context.r["se_theta"]
    return {"theta": np.log(theta), "se_theta": se / theta} if theta > 0 else None


def _pythons_theta(context: Context) -> Mapping[str, Any] | None:
    """A theta that has a standard error, or is no round number, was estimated."""
    theta = context.python["theta"]
    chosen = any(abs(each - round(each, 3)) < 1e-9 for each in (theta, np.divide(1, theta)))
    return {"theta": theta} if chosen and "se_theta" not in context.python else None


def _constant_zero_part(context: Context) -> Mapping[str, Any] | None:
    formula = context.options["formula"]
    return None if "|" in formula else {"formula": f"{formula} | 1"}


def _offset_in_count_part_only(context: Context) -> Mapping[str, Any] | None:
    formula = context.options["formula"]
    if "|" in formula or "offset" not in formula:
        return None
    design = _frame(context).design
    return {"formula": f"{formula} | {' + '.join([str(int(design.intercept)), *design.terms])}"}


def _zero_part_reversed(context: Context) -> Values:
    coef = context.r["coef"]
    return {"coef": coef.mask(coef.index.str.startswith("zero_") & coef.notna(), -coef)}


_ANY_COUNT_MODEL = (
    Convention(
        "parameterisation",
        "when the constant log(y!) is left out of the likelihood",
        "subtract scipy.special.gammaln(y + 1).sum() from the log-likelihood.",
        transform=_without_factorials,
    ),
)
_DISPERSED = (
    Convention(
        "parameterisation",
        "with the dispersion written as alpha = 1 / theta",
        "report theta = 1 / alpha, whose standard error is alpha's over alpha squared.",
        transform=_alpha,
    ),
    Convention(
        "parameterisation",
        "with the dispersion written as log(theta)",
        "report the exponential of that estimate.",
        transform=_log_theta,
    ),
)
_TWO_PARTS = (
    Convention(
        "default-option",
        'with only an intercept in the zero part, as in "y ~ x | 1". Without the bar, pscl puts '
        "the predictors in both parts",
        "give the zero part the same predictors; in statsmodels, pass them as exog_infl.",
        options=_constant_zero_part,
    ),
    Convention(
        "default-option",
        "with the offset in the count part only. Without a bar, pscl puts it in both parts",
        'write both parts out, as in "y ~ x + offset(t) | x".',
        options=_offset_in_count_part_only,
    ),
    Convention(
        "parameterisation",
        "when the zero part models the opposite event",
        "negate the zero part's coefficients. pscl models an extra zero in zeroinfl, but a "
        "positive count in hurdle.",
        transform=_zero_part_reversed,
    ),
)

_THETA = (
    Quantity("theta", Rule(Kind.OPTIMISED, quantity("se_theta"))),
    Quantity("se_theta", OPTIMISED),
)
_RESAMPLED = (
    "optimism",
    "corrected",
    "cross_validated",
    "adjusted_counts",
    "resamples",
    "selected",
)
_PSCL_THETA = (*_THETA, Quantity("se_log_theta", OPTIMISED))
_ON_THE_SCALE_OF_ONE = Rule(Kind.OPTIMISED, one)


def _theta_zero_error(value: Any, r: Values) -> Any:
    return value * r.get("se_log_theta_zero", 0.0)


def _corrected_size(value: Any, r: Values) -> Any:
    """Optimism is a difference of two scores, so it inherits their error."""
    return np.fmax(np.abs(r["apparent"].reindex(value.index).to_numpy(dtype=float)), 1.0)


def _selected_models(python: Values) -> Mapping[str, Any]:
    return {"selected": python.get("selected")}


METHODS = (
    Method(
        "poisson",
        "counts",
        "Poisson regression",
        "stats::glm",
        FIT_QUANTITIES,
        restarts=True,
        conventions=(
            *_ANY_COUNT_MODEL,
            Convention(
                "information",
                "with the errors scaled by Pearson's dispersion, as for quasipoisson",
                "hold the dispersion at 1.",
                options={"errors": "pearson"},
            ),
            Convention(
                "information",
                "with the errors and the likelihood both scaled by Pearson's dispersion",
                'hold the scale at 1; in statsmodels, leave out scale="X2".',
                options={"errors": "scaled"},
            ),
            Convention(
                "information",
                "with sandwich (HC0) standard errors",
                'use the model\'s own errors; in statsmodels, cov_type="nonrobust".',
                options={"errors": "sandwich"},
            ),
        ),
        properties=kinds.REGRESSION,
    ),
    Method(
        "negbin",
        "counts",
        "Negative binomial regression",
        "MASS::glm.nb",
        (*FIT_QUANTITIES, *_THETA),
        restarts=True,
        conventions=(
            *_ANY_COUNT_MODEL,
            *_DISPERSED,
            Convention(
                "information",
                "with errors from the joint observed information. glm.nb uses the expected "
                "information, with theta held fixed",
                "refit as a GLM with the family NegativeBinomial(alpha=1 / theta) for glm.nb's "
                "errors. Both kinds are valid.",
                options={"information": "observed"},
            ),
            Convention(
                "default-option",
                "with theta held at 1, as statsmodels' GLM family holds it by default",
                "estimate the dispersion, with statsmodels' discrete NegativeBinomial model.",
                options={"theta": 1.0},
            ),
            Convention(
                "default-option",
                "with theta held at Python's value, not estimated",
                "estimate the dispersion, with statsmodels' discrete NegativeBinomial model.",
                options=_pythons_theta,
                last_resort=True,
            ),
        ),
        properties=kinds.REGRESSION,
    ),
    Method(
        "zeroinfl",
        "counts",
        "Zero-inflated Poisson, negative binomial or geometric regression",
        "pscl::zeroinfl",
        (*FIT_QUANTITIES, *_PSCL_THETA),
        restarts=True,
        conventions=(
            *_ANY_COUNT_MODEL,
            *_DISPERSED,
            *_TWO_PARTS,
            Convention(
                "information",
                "when the Hessian's block between the two parts is left out, which makes the "
                "standard errors too small",
                "invert the whole Hessian: statsmodels.tools.numdiff.approx_fprime(fit.params, "
                "fit.model.score, centered=True) gives it.",
                options={"information": "blocks"},
            ),
        ),
        properties=kinds.REGRESSION,
    ),
    Method(
        "hurdle",
        "counts",
        "Hurdle regression for counts",
        "pscl::hurdle",
        (
            *FIT_QUANTITIES,
            *_PSCL_THETA,
            Quantity("theta_zero", Rule(Kind.OPTIMISED, _theta_zero_error)),
            Quantity("se_log_theta_zero", OPTIMISED),
        ),
        restarts=True,
        conventions=(
            *_ANY_COUNT_MODEL,
            *_DISPERSED,
            *_TWO_PARTS,
            Convention(
                "default-option",
                'with zero.dist = "poisson", a censored Poisson zero part. Its default is a logit',
                "fit the zero part as a logistic regression of y > 0, or give the case "
                'zero_dist = "poisson".',
                options={"zero_dist": "poisson"},
            ),
        ),
        properties=kinds.REGRESSION,
    ),
    Method(
        "vuong",
        "counts",
        "Vuong's test between two count models",
        "pscl::vuong",
        (
            N,
            Quantity("z", Rule(Kind.OPTIMISED, one, conclusion="sign"), separable=True),
            Quantity("p", OPTIMISED_P, separable=True),
        ),
        r_is_package=False,
        restarts=True,
        conventions=(
            Convention(
                "default-option",
                "with two-sided p-values",
                "report norm.sf(abs(z)), without doubling it.",
                transform=lambda context: {"p": 2 * context.r["p"]},
            ),
            Convention(
                "parameterisation",
                "with the two models in the other order",
                "subtract the second model's log-likelihoods from the first's.",
                transform=lambda context: {"z": -context.r["z"]},
            ),
        ),
        properties=(kinds.row_order(), kinds.relabelled_levels("z", "p")),
    ),
    Method(
        "count_scores",
        "counts",
        "Proper scoring rules and expected frequencies of a count model",
        "the scoring rules on R's fit",
        (
            N,
            Quantity("scores", _ON_THE_SCALE_OF_ONE, separable=True),
            Quantity("loglik", LIKELIHOOD),
            Quantity("observed_counts", CLOSED_FORM, bookkeeping=True, separable=True),
            Quantity("expected_counts", _ON_THE_SCALE_OF_ONE, separable=True),
        ),
        r_is_package=False,
        restarts=True,
        properties=(kinds.row_order(), kinds.relabelled_levels("scores", "loglik")),
    ),
    Method(
        "count_validation",
        "counts",
        "A count model's scores, corrected for optimism by bootstrap and cross-validation",
        "a loop over R's fits",
        (
            N,
            Quantity("apparent", _ON_THE_SCALE_OF_ONE, separable=True),
            Quantity("optimism", Rule(Kind.OPTIMISED, _corrected_size), separable=True),
            Quantity("corrected", _ON_THE_SCALE_OF_ONE, separable=True),
            Quantity("cross_validated", _ON_THE_SCALE_OF_ONE, separable=True),
            Quantity("observed_counts", CLOSED_FORM, bookkeeping=True, separable=True),
            Quantity("adjusted_counts", _ON_THE_SCALE_OF_ONE, separable=True),
            Quantity("resamples", EXACT, bookkeeping=True),
            Quantity("selected", Rule(Kind.EXACT, conclusion="best")),
        ),
        r_is_package=False,
        restarts=True,
        r_inputs=_selected_models,
        reruns=12,
        properties=(kinds.row_order(but=_RESAMPLED),),
    ),
    Method(
        "missingness",
        "counts",
        "Chi-square tests of complete against incomplete rows",
        "stats::chisq.test",
        (
            Quantity("n_complete", EXACT, bookkeeping=True),
            Quantity("n_incomplete", EXACT, bookkeeping=True),
            Quantity("missing", EXACT, bookkeeping=True),
            Quantity("statistic", Rule(Kind.CLOSED_FORM, one)),
            Quantity("df", EXACT, bookkeeping=True),
            Quantity("p", CLOSED_FORM_P),
        ),
        properties=(kinds.row_order(),),
    ),
)
