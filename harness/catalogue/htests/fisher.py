"""The declaration of ``fisher``."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from ....methods.core.errors import InputError
from ....methods.core.options import OWN_FUNCTIONS, lacks
from ....methods.htests.counted import restate_counts
from ....methods.htests.inference import Alternative
from ....methods.htests.tabulated import refuse_counts
from ..declaration import Convention, Method, Quantity
from ..inputs import Column, NumericColumn
from ..problem import Awkward, Draw, Problem
from ..properties import row_order, weights_as_duplicates
from ..scales import CLOSED_FORM_P, N
from .shared import LEVELS, OTHER_ODDS, P, as_counts, check_level, ratings, ratio


@lacks(
    **dict.fromkeys(("simulate_p_value", "b", "hybrid"), f"Its p-value is exact. {OWN_FUNCTIONS}"),
    **{"or": f"It tests an odds ratio of 1. {OWN_FUNCTIONS}"},
    conf_int="The interval is always given, so leave it out.",
)
@dataclass(frozen=True)
class Options:
    x: Column | None = None
    y: Column | None = None
    alternative: Alternative = "two.sided"
    conf_level: float = 0.95
    estimator: Literal["conditional", "sample"] = "conditional"
    weights: NumericColumn | None = None


def _refuse(data: pd.DataFrame, options: Mapping[str, Any]) -> None:
    check_level(options)
    refuse_counts(data, options)
    for name in (options["x"], options["y"]):
        if name in data and data[name].dtype != "category" and data[name].nunique() < 2:
            raise InputError(f"{name!r} has fewer than two categories, so there is no table.")


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    options = draw.some(alternative=["less", "greater"], conf_level=LEVELS, estimator=["sample"])
    return Problem(ratings(draw, awkward, 2), {"x": "a", "y": "b", **options})


METHOD = Method(
    "fisher",
    "htests",
    "Fisher's exact test, with the odds ratio of a 2 by 2 table",
    "stats::fisher.test",
    (N, P, *ratio("odds_ratio"), Quantity("wald_p", CLOSED_FORM_P), *ratio("risk_ratio")),
    options=Options,
    library="scipy",
    conventions=(
        Convention(
            "default-option",
            "with the sample odds ratio, ad / bc; fisher.test gives the conditional estimate",
            'use scipy.stats.contingency.odds_ratio, or set estimator to "sample" in the case.',
            options={"estimator": "sample"},
        ),
        OTHER_ODDS,
    ),
    properties=(row_order(), weights_as_duplicates("p", "odds_ratio")),
    refuse=_refuse,
    restate=restate_counts,
    strategy=_problem,
    summarise=as_counts,
)
