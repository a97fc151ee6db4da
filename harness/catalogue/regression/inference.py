"""What regressions share in their tests of coefficients: robust errors, intervals and ratios."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.special import gammaln, xlogy

from ....methods.core.model_options import ANY_MODEL
from ....methods.core.na import is_na
from ....methods.core.options import lacks
from ....methods.core.robust import Cluster, Errors, Vcov
from ..declaration import CauseCode, Context, Convention, Kind, Quantity, Rule, Values
from ..inputs import Formula, NumericColumn, Subset, frame_of
from ..problem import Draw, Problem
from ..scales import exponential, interval, quantity


@lacks(**ANY_MODEL)
@dataclass(frozen=True)
class RegressionOptions:
    formula: Formula
    weights: NumericColumn | None = None
    subset: Subset | None = None
    vcov: Vcov | None = None
    cluster: Cluster | None = None
    lag: int | None = None
    prewhite: bool | None = None
    adjust: bool | None = None
    wald_test: Literal["t", "z"] | None = None


def check_errors(data: pd.DataFrame, options: Mapping[str, Any]) -> None:
    """Refuse options for robust errors that cannot be met."""
    errors = Errors(**{each.name: options.get(each.name) for each in fields(Errors)})
    if errors != Errors():
        errors.check(frame_of(data, options), data)


CONF_INT = Quantity("conf_int", Rule(Kind.OPTIMISED, interval("coef", "se"), conclusion="sign"))


def ratios(name: str) -> tuple[Quantity, Quantity]:
    """Declare the exponentials of the coefficients, and their intervals."""
    ratio = Rule(Kind.OPTIMISED, exponential(quantity("se")), conclusion="ratio")
    ends = Rule(Kind.OPTIMISED, exponential(interval("coef", "se")), conclusion="ratio")
    return Quantity(name, ratio, intervals=(f"{name}_ci",)), Quantity(f"{name}_ci", ends)


def _where(applies: Callable[[Mapping[str, Any]], Any], **changed: Any) -> Any:
    return lambda context: changed if applies(context.options) else None


def _other_type(kind: str) -> Convention:
    fix = f'report them as {kind}; a case asks R for them with vcov = "{kind}".'
    if kind == "HC0":
        fix += " Outside OLS and WLS, statsmodels gives HC0 when asked for HC1, HC2 or HC3."

    def applies(options: Mapping[str, Any]) -> bool:
        return options.get("vcov") not in (kind, "HAC") and not options.get("cluster")

    text = f"with sandwich ({kind}) standard errors"
    return Convention("information", text, fix, options=_where(applies, vcov=kind))


def _other_lag(context: Context) -> Mapping[str, Any] | None:
    """Propose Newey and West's rule of thumb, which statsmodels takes when given no lag."""
    if context.options.get("vcov") != "HAC" or context.options.get("lag") is not None:
        return None
    return {"lag": int(4 * (context.r["n"] / 100) ** (2 / 9)), "prewhite": False}


def _clustered(cause: CauseCode, text: str, fix: str, name: str, **changed: Any) -> Convention:
    options = _where(lambda given: given.get("cluster"), **changed)
    return Convention(cause, text, fix, options=options, name=name)


ERRORS = (
    Convention(
        "default-option",
        "with z tests and normal intervals in place of t",
        "pass use_t=True to statsmodels' fit.",
        options={"wald_test": "z"},
        name="z",
    ),
    Convention(
        "default-option",
        "with t tests and intervals in place of z",
        "pass use_t=False to statsmodels' fit.",
        options={"wald_test": "t"},
        name="t",
    ),
    *map(_other_type, ("HC0", "HC1", "HC2", "HC3")),
    Convention(
        "information",
        "with the model's own standard errors in place of robust ones",
        "pass cov_type to statsmodels' fit.",
        options=_where(
            lambda options: options.get("vcov"), **{each.name: None for each in fields(Errors)}
        ),
    ),
    _clustered(
        "divisor",
        "with the clustered covariance times (n - 1) / (n - k), as vcovCL has it for lm alone",
        'ask R for the same factor, with vcov = "HC1" beside cluster.',
        "cluster-HC1",
        vcov="HC1",
    ),
    _clustered(
        "divisor",
        "with no small-sample factor on the clustered covariance",
        "leave use_correction at True in cov_kwds.",
        "",
        vcov="HC0",
        adjust=False,
    ),
    _clustered(
        "default-option",
        "with one degree of freedom fewer than there are clusters for t and F",
        "pass df_correction=False in cov_kwds.",
        "cluster-df",
        cluster_df=True,
    ),
    Convention(
        "default-option",
        "without prewhitening, which NeweyWest does by default",
        "ask R for the same errors, with prewhite = false. statsmodels cannot prewhiten.",
        options=_where(lambda options: options.get("vcov") == "HAC", prewhite=False),
        name="no-prewhitening",
    ),
    Convention(
        "default-option",
        "without prewhitening, and with a lag set by the number of rows; NeweyWest estimates it",
        "state the lag on both sides, and prewhite = false.",
        options=_other_lag,
    ),
)


def _shortest(context: Context) -> Mapping[str, Any] | None:
    return {"pseudo_inverse": True} if is_na(np.asarray(context.r["coef"])).any() else None


PSEUDO_INVERSE = Convention(
    "parameterisation",
    "with the effect shared among aliased columns, as by a pseudo-inverse. They are combinations "
    "of each other, so the data do not fix their coefficients, and R gives the last of them NA",
    "drop the columns for which R has NA. The fitted values stay the same.",
    options=_shortest,
)


def _all_rows(context: Context) -> Values | None:
    return {"n": len(context.r["fitted"])} if context.options.get("weights") else None


def _bic_of_frequencies(context: Context) -> Values | None:
    r, name = context.r, context.options.get("weights")
    if not name or "bic" not in r:
        return None
    frame = frame_of(context.data, context.options)
    total = context.data[name].iloc[frame.rows].sum()
    return {"bic": np.log(total) * r["df"] - 2 * r["loglik"]}


WEIGHTS = (
    Convention(
        "rows-used",
        "with the rows of weight 0 counted in n",
        "drop those rows.",
        transform=_all_rows,
        name="all-rows",
    ),
    Convention(
        "divisor",
        "with the sum of the weights as BIC's sample size, as for frequencies",
        "pass the weights as var_weights, if they are no frequencies.",
        transform=_bic_of_frequencies,
        name="frequencies",
    ),
)


def _weighted_bernoulli(context: Context) -> Values | None:
    r, options = context.r, context.options
    frame = frame_of(context.data, options)
    response = frame.response
    if "loglik" not in r or not isinstance(response, pd.Series) or response.dtype.kind not in "iuf":
        return None
    if options.get("family", "binomial") != "binomial":
        return None
    y = response.to_numpy(dtype=float)
    saturated = xlogy(y, y) + xlogy(1 - y, 1 - y) - gammaln(y + 1) - gammaln(2 - y)
    total = saturated.sum() if frame.weights is None else frame.weights @ saturated
    rise = total - r["deviance"] / 2 - r["loglik"]
    return {"loglik": r["loglik"] + rise, "aic": r["aic"] - 2 * rise, "bic": r["bic"] - 2 * rise}


WEIGHTED_BERNOULLI = Convention(
    "parameterisation",
    "with each row's likelihood that of one trial, times its weight; glm takes weights as trials, "
    "and rounds the successes",
    "give the response as two columns, of successes and failures.",
    transform=_weighted_bernoulli,
    name="weighted-bernoulli",
)


def _without_variance(context: Context) -> Values | None:
    r = context.r
    if "aic" not in r or not context.options.get("count_variance", True):
        return None
    each = (r["bic"] + 2 * r["loglik"]) / r["df"]
    return {"df": r["df"] - 1, "aic": r["aic"] - 2, "bic": r["bic"] - each}


VARIANCE_NOT_COUNTED = Convention(
    "parameterisation",
    "with the residual variance left out of the parameters that AIC and BIC count",
    'use info_criteria("aic", dk_params=1), and the same for "bic".',
    transform=_without_variance,
    name="variance-not-counted",
)


def with_errors(draw: Draw, problem: Problem, kinds: tuple[str, ...] = ("HC0",)) -> Problem:
    """Perhaps ask for robust errors too."""
    kind, data = draw.choice([None] * 6 + ["cluster", "HAC", *kinds]), problem.data
    if (name := problem.options.get("weights")) and not data[name].all():
        return problem
    options = problem.options | ({"vcov": kind} if kind else {})
    if kind == "cluster":
        data, options = data.assign(site=np.arange(len(data)) % 20), options | {"cluster": "site"}
    elif kind == "HAC":
        options["lag"] = draw.integer(0, 4)
    return Problem(data, options)
