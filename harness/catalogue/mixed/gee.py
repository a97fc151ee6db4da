"""The declaration of ``gee``."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy.special import expit

from ....methods.core.formula import build_formula
from ....methods.core.model_options import ANY_MODEL
from ....methods.core.options import lacks
from ..declaration import Context, Convention, Kind, Method, Quantity, Rule
from ..inputs import Column, Formula, NumericColumn, Subset
from ..problem import Awkward, Draw, Problem
from ..properties import rescaling
from ..scales import (
    ESTIMATE,
    EXACT,
    OPTIMISED,
    N,
    exponential,
    fitted,
    interval,
    one,
    p_value,
    quantity,
)
from .shared import CONF_INT, visits


@lacks(**ANY_MODEL)
@dataclass(frozen=True)
class Options:
    formula: Formula
    id: Column
    family: Literal["gaussian", "binomial", "poisson", "Gamma"] = "gaussian"
    link: Literal["identity", "logit", "probit", "cloglog", "log", "inverse"] | None = None
    corstr: Literal["independence", "exchangeable", "ar1", "unstructured"] = "independence"
    weights: NumericColumn | None = None
    subset: Subset | None = None


def _ratio(name: str) -> tuple[Quantity, Quantity]:
    ratio = Rule(Kind.OPTIMISED, exponential(quantity("se")), conclusion="ratio")
    ends = Rule(Kind.OPTIMISED, exponential(interval("coef", "se")), conclusion="ratio")
    return Quantity(name, ratio, intervals=(f"{name}_ci",)), Quantity(f"{name}_ci", ends)


def _moments(estimator: str, *structures: str) -> Any:
    return lambda context: (
        {"moments": estimator} if context.options["corstr"] in structures else None
    )


def _left_gaussian(context: Context) -> dict[str, Any] | None:
    gaussian = context.options["family"] == "gaussian"
    return None if gaussian else {"family": "gaussian", "link": None}


_CONVENTIONS = (
    Convention(
        "divisor",
        "with the scale and the correlation estimated on N - p degrees of freedom, not N",
        "pass ddof_scale=0 to fit.",
        options=_moments("corrected", "independence", "exchangeable"),
        name="corrected",
    ),
    *(
        Convention(
            "default-option",
            f"with the autocorrelation estimated {how}, and a scale that allows for the "
            "coefficients; geeglm fits it to the products of all pairs of residuals",
            "say which estimator you used. Both are consistent, and statsmodels lacks geeglm's.",
            options=_moments(name, "ar1"),
            name=name,
        )
        for name, how in (
            ("lag-one", "from neighbouring rows alone"),
            ("least-squares", "by regressing each residual on the earlier ones"),
        )
    ),
    Convention(
        "information",
        "with model-based errors in place of robust ones",
        'leave cov_type at "robust".',
        options={"errors": "naive"},
        name="naive",
    ),
    Convention(
        "information",
        "with model-based errors, at a scale of 1, in place of robust ones",
        'leave cov_type at "robust".',
        options={"errors": "naive-unit"},
        name="naive-unit",
    ),
    *(
        Convention(
            "default-option",
            f'with corstr = "{corstr}"',
            "pass the same working correlation as cov_struct.",
            options={"corstr": corstr},
        )
        for corstr in ("independence", "exchangeable", "ar1")
    ),
    Convention(
        "specification",
        "with the Gaussian family",
        "pass the family; GEE is Gaussian without one.",
        options=_left_gaussian,
    ),
)


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    drawn = visits(draw, awkward)
    rng, linear = drawn.rng, drawn.linear
    responses = {
        "gaussian": (linear + rng.normal(size=len(linear))).round(4),
        "binomial": rng.binomial(1, expit(linear)),
        "poisson": rng.poisson(np.exp(0.5 + linear / 2)),
    }
    options = draw.some(family=["binomial", "poisson"], corstr=["exchangeable", "ar1"])
    data = drawn.data.assign(y=responses[options.get("family", "gaussian")])
    if draw.flag():
        data = data.sort_values("visit", kind="stable", ignore_index=True)
    return Problem(data, {"formula": build_formula("y", drawn.terms), "id": "subject", **options})


METHOD = Method(
    "gee",
    "mixed",
    "Generalised estimating equations: a marginal model of clustered or repeated measurements",
    "geepack::geeglm",
    (
        N,
        Quantity("n_clusters", EXACT, bookkeeping=True),
        Quantity("coef", ESTIMATE),
        Quantity("se", OPTIMISED),
        Quantity("p", Rule(Kind.OPTIMISED, p_value, floor=1e-15, conclusion="p")),
        CONF_INT,
        *_ratio("odds_ratio"),
        *_ratio("rate_ratio"),
        Quantity("scale", OPTIMISED),
        Quantity("correlation", Rule(Kind.OPTIMISED, one)),
        Quantity("fitted", Rule(Kind.OPTIMISED, fitted), row_level=True),
    ),
    conventions=_CONVENTIONS,
    reruns=60,
    options=Options,
    library="statsmodels",
    properties=(rescaling("p", "scale", "correlation", "fitted", per_unit=("coef", "se")),),
    strategy=_problem,
)
