"""The declaration of ``diagnostics``."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ....methods.core.formula import build_formula
from ..declaration import Convention, Kind, Method, Quantity, Rule
from ..inputs import Formula, NumericColumn, Subset, frame_of
from ..problem import Awkward, Draw, Problem, predictors
from ..properties import row_order
from ..scales import CLOSED_FORM, OPTIMISED, OPTIMISED_P, N, one, spread
from . import glm
from .design import require_estimable


@dataclass(frozen=True)
class Options:
    formula: Formula
    family: glm.Family = "gaussian"
    link: glm.Link | None = None
    theta: float | None = None
    weights: NumericColumn | None = None
    subset: Subset | None = None
    null_intercept: bool | None = None
    influence: bool = False


def _refuse(data: pd.DataFrame, options: Mapping[str, Any]) -> None:
    glm.refuse(data, options)
    require_estimable(frame_of(data, options), "diagnostics")


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    drawn = predictors(draw, awkward)
    data = drawn.data.assign(y=drawn.rng.poisson(np.exp(1 + drawn.linear / 2)))
    options = {"formula": build_formula("y", drawn.terms)}
    return Problem(data, options | draw.some(family=["poisson"], influence=[True]))


# What is explained is a difference, and has the rounding error of the total.
_EXPLAINED = Rule(Kind.CLOSED_FORM, lambda value, r: 1e-3 * r["tss"])
_PSEUDO_R_SQUARED = Rule(Kind.OPTIMISED, lambda value, r: 1e-3)
_BY_ROW = ("standardized", "studentized", "cooks_distance", "dffits", "dfbetas")

METHOD = Method(
    "diagnostics",
    "regression",
    "Sums of squares, tests against the null model, and each row's influence, after lm or glm",
    "stats::glm",
    (
        N,
        *(Quantity(name, CLOSED_FORM) for name in ("rss", "tss")),
        *(Quantity(name, _EXPLAINED) for name in ("ess", "mean_square_model")),
        *(Quantity(name, CLOSED_FORM) for name in ("mean_square_residual", "mean_square_total")),
        *(Quantity(name, OPTIMISED) for name in ("condition_number", "deviance", "pearson_chisq")),
        *(Quantity(name, Rule(Kind.LIKELIHOOD)) for name in ("null_deviance", "loglik_null")),
        Quantity("lr_statistic", Rule(Kind.OPTIMISED, one)),
        Quantity("lr_p", OPTIMISED_P),
        *(Quantity(name, _PSEUDO_R_SQUARED) for name in ("mcfadden", "cox_snell")),
        *(Quantity(name, OPTIMISED, row_level=True) for name in ("leverage", "covratio")),
        *(Quantity(name, Rule(Kind.OPTIMISED, spread), row_level=True) for name in _BY_ROW),
    ),
    conventions=(
        Convention(
            "parameterisation",
            "with an intercept in the null model; R gives it one only if the formula has one",
            "give the model an intercept on both sides.",
            options={"null_intercept": True},
        ),
    ),
    refuse=_refuse,
    options=Options,
    library="statsmodels",
    properties=(row_order(),),
    strategy=_problem,
)
