"""Ways in which other libraries define a count regression differently from R."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.special import gammaln

from ..declaration import Context, Convention, Values
from ..inputs import frame_of


def _frame(context: Context) -> Any:
    parts = 1 + ("|" in context.options["formula"])
    return frame_of(context.data, context.options, parts=parts)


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
    zero = coef.index.str.startswith("zero_") & coef.notna()
    ends = {name: x.copy() for name, x in context.r.items() if name == "conf_int"}
    for table in ends.values():
        table.loc[zero] = -table.loc[zero].to_numpy()[:, ::-1]
    return {"coef": coef.mask(zero, -coef), **ends}


ANY_COUNT_MODEL = (
    Convention(
        "parameterisation",
        "when the constant log(y!) is left out of the likelihood",
        "subtract scipy.special.gammaln(y + 1).sum() from the log-likelihood.",
        transform=_without_factorials,
    ),
)

DISPERSED = (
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

TWO_PARTS = (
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
