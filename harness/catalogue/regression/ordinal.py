"""The declaration of ``ordinal``."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd

from ....methods.core.errors import InputError
from ....methods.core.formula import build_formula
from ....methods.core.model_options import ANY_MODEL
from ....methods.core.options import OWN_FUNCTIONS, Spellings, also_takes, lacks
from ..declaration import Context, Convention, Kind, Method, Quantity, Rule, Values
from ..inputs import Formula, NumericColumn, Subset, frame_of
from ..problem import Awkward, Draw, Problem, predictors
from ..properties import row_order, sums_to_one
from ..scales import ESTIMATE, FIT_QUANTITIES, OPTIMISED, exponential, interval, one, quantity
from .design import require_estimable


@also_takes({"method": "link"}, Hess=True)
@lacks(**ANY_MODEL, link=f"The Cauchy link is not supported. {OWN_FUNCTIONS}")
@dataclass(frozen=True)
class Options:
    formula: Formula
    link: Annotated[
        Literal["logit", "probit", "cloglog", "loglog"], Spellings({"logistic": "logit"})
    ] = "logit"
    weights: NumericColumn | None = None
    subset: Subset | None = None


def _refuse(data: pd.DataFrame, options: Mapping[str, Any]) -> None:
    frame = frame_of(data, options)
    response, name = frame.response, frame.response_name
    if not isinstance(response, pd.Series) or response.nunique() < 3:
        raise InputError(
            "ordinal needs a response with three or more levels. For two, use logistic.",
            option="formula",
        )
    if name in data and pd.api.types.is_string_dtype(data[name].dtype):
        raise InputError(
            f"{name!r} is text, so its levels have no order. Code them as numbers, or make it a "
            "categorical with its levels in order.",
            option="formula",
        )
    if not (frame.design.intercept and frame.design.terms):
        raise InputError(
            "ordinal needs a predictor, and a formula without - 1: the thresholds are its "
            "intercepts.",
            option="formula",
        )
    require_estimable(frame, "ordinal")


def _log_steps(context: Context) -> Values:
    cuts = context.r["thresholds"]
    return {"thresholds": np.log(cuts.diff()).fillna(cuts)}


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    drawn = predictors(draw, awkward, rows=(100, 250))
    latent = drawn.linear + drawn.rng.logistic(size=len(drawn.data))
    data = drawn.data.assign(y=1 + pd.qcut(latent, draw.integer(3, 5), labels=False))
    options = draw.some(link=["logit", "probit"])
    return Problem(data, {"formula": build_formula("y", drawn.terms), **options})


_ENDS = interval("coef", "se")

METHOD = Method(
    "ordinal",
    "regression",
    "Ordinal regression: proportional odds, ordered logit or ordered probit",
    "MASS::polr",
    (
        *(each for each in FIT_QUANTITIES if each.name != "fitted"),
        Quantity("statistic", Rule(Kind.OPTIMISED, one)),
        Quantity("conf_int", Rule(Kind.OPTIMISED, _ENDS, conclusion=ESTIMATE.conclusion)),
        Quantity(
            "odds_ratio",
            Rule(Kind.OPTIMISED, exponential(quantity("se")), conclusion="ratio"),
            intervals=("odds_ratio_ci",),
        ),
        Quantity("odds_ratio_ci", Rule(Kind.OPTIMISED, exponential(_ENDS), conclusion="ratio")),
        Quantity("thresholds", Rule(Kind.OPTIMISED, quantity("se_thresholds"))),
        Quantity("se_thresholds", OPTIMISED),
        Quantity("fitted", Rule(Kind.OPTIMISED, one), row_level=True),
    ),
    conventions=(
        Convention(
            "specification",
            "with the probit link",
            'pass distr="logit" to OrderedModel, whose default is the probit.',
            options={"link": "probit"},
        ),
        Convention(
            "parameterisation",
            "with each threshold after the first as the logarithm of its step",
            "use model.transform_threshold_params(fit.params)[1:-1].",
            transform=_log_steps,
        ),
        Convention(
            "parameterisation",
            "with the slopes added to the thresholds; polr subtracts them",
            "change the slopes' signs.",
            transform=lambda context: {"coef": -context.r["coef"]},
        ),
    ),
    refuse=_refuse,
    restarts=True,
    reruns=60,
    options=Options,
    library="statsmodels",
    properties=(row_order(), sums_to_one("fitted")),
    strategy=_problem,
)
