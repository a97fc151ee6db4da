"""The declaration of ``lm``."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ....methods.core.formula import build_formula
from ..declaration import Context, Convention, Kind, Method, Quantity, Rule
from ..inputs import frame_of
from ..problem import Awkward, Draw, Problem, predictors
from ..properties import nested_likelihoods, relabelled_levels, rescaling
from ..scales import CLOSED_FORM, CLOSED_FORM_P, EXACT, N, interval, one, quantity, spread
from .conditioning import ILL_CONDITIONED
from .inference import (
    ERRORS,
    PSEUDO_INVERSE,
    VARIANCE_NOT_COUNTED,
    RegressionOptions,
    check_errors,
    with_errors,
)


@dataclass(frozen=True)
class Options(RegressionOptions):
    count_variance: bool = True


_PROPORTION = Rule(Kind.CLOSED_FORM, one)
_LIKELIHOOD = Rule(Kind.CLOSED_FORM, lambda value, r: r["n"])


def _raw_powers(context: Context) -> Mapping[str, Any] | None:
    formula = context.options["formula"]
    raw = re.sub(r"\b(poly\([^(),]+,[^(),]+)\)", r"\1, raw = TRUE)", formula)
    return None if raw == formula else {"formula": raw}


def _centred(centre: bool) -> Any:
    def options(context: Context) -> Mapping[str, Any] | None:
        design = frame_of(context.data, context.options).design
        return None if design.intercept == centre else {"centre": centre}

    return options


def _barely_weighted(context: Context) -> pd.DataFrame | None:
    name = context.options.get("weights")
    if not name or context.data[name].all():
        return None
    weights = context.data[name].astype(float)
    return context.data.assign(**{name: weights.replace(0, 1e-12 * weights.mean())})


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    drawn = predictors(draw, awkward)
    rng, n = drawn.rng, len(drawn.data)
    data = drawn.data.assign(y=(1 + drawn.linear + rng.normal(size=n)).round(4))
    options = {"formula": build_formula("y", drawn.terms) + draw.choice(["", "", "", " - 1"])}
    if draw.flag():
        data, options["weights"] = data.assign(w=np.round(rng.uniform(0.5, 3, n), 2)), "w"
    return with_errors(draw, Problem(data, options), ("HC0", "HC1", "HC2", "HC3"))


METHOD = Method(
    "lm",
    "regression",
    "Linear regression by ordinary or weighted least squares, with robust or clustered errors",
    "stats::lm",
    (
        N,
        Quantity("coef", Rule(Kind.CLOSED_FORM, quantity("se"), conclusion="sign")),
        Quantity("se", CLOSED_FORM),
        Quantity("statistic", Rule(Kind.CLOSED_FORM, one)),
        Quantity("p", CLOSED_FORM_P),
        Quantity("conf_int", Rule(Kind.CLOSED_FORM, interval("coef", "se"), conclusion="sign")),
        Quantity("sigma", CLOSED_FORM),
        Quantity("df_residual", EXACT, bookkeeping=True),
        Quantity("r_squared", _PROPORTION),
        Quantity("adj_r_squared", _PROPORTION),
        Quantity("f_statistic", Rule(Kind.CLOSED_FORM, one)),
        Quantity("f_p", CLOSED_FORM_P),
        Quantity("loglik", _LIKELIHOOD),
        Quantity("df", EXACT, bookkeeping=True),
        Quantity("aic", _LIKELIHOOD),
        Quantity("bic", _LIKELIHOOD),
        Quantity("fitted", Rule(Kind.CLOSED_FORM, spread), row_level=True),
    ),
    conventions=(
        PSEUDO_INVERSE,
        VARIANCE_NOT_COUNTED,
        Convention(
            "parameterisation",
            "with R-squared and F about the mean; without an intercept, lm takes them about 0",
            "compute 1 - RSS / sum(y**2), or give the model an intercept on both sides.",
            options=_centred(True),
            name="centred",
        ),
        Convention(
            "parameterisation",
            "with R-squared and F taken about 0, although the model has an intercept",
            "leave out hasconst=False.",
            options=_centred(False),
            name="uncentred",
        ),
        Convention(
            "coding",
            "with raw powers; poly() makes orthogonal ones",
            "write poly(x, degree, raw = TRUE) for R. The fitted values are the same.",
            options=_raw_powers,
        ),
        Convention(
            "rows-used",
            "with the rows of weight 0 counted as data, which makes the errors too small",
            "drop those rows.",
            data=_barely_weighted,
            transform=lambda context: {"loglik": -np.inf, "aic": np.inf, "bic": np.inf},
        ),
        *ERRORS,
        ILL_CONDITIONED,
    ),
    refuse=check_errors,
    options=Options,
    library="statsmodels",
    properties=(
        rescaling("p", "sigma", "r_squared", "loglik", "fitted", per_unit=("coef", "se")),
        relabelled_levels("sigma", "r_squared", "loglik", "fitted"),
        nested_likelihoods(),
    ),
    strategy=_problem,
)
