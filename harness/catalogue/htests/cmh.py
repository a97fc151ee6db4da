"""The declaration of ``cmh``."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ....methods.core.errors import InputError
from ....methods.core.options import OWN_FUNCTIONS, lacks
from ....methods.core.rtypes.columns import column
from ....methods.htests.counted import restate_counts
from ....methods.htests.inference import Alternative
from ..declaration import Convention, Method
from ..inputs import Column, NumericColumn
from ..problem import Awkward, Draw, Problem
from ..properties import row_order, weights_as_duplicates
from ..scales import N
from .shared import (
    CHI_SQUARE,
    DF,
    LEVELS,
    NO_CORRECTION,
    OTHER_ODDS,
    P,
    as_counts,
    check_level,
    ratings,
    ratio,
)


@lacks(exact=f"The exact conditional test is not supported. {OWN_FUNCTIONS}")
@dataclass(frozen=True)
class Options:
    x: Column | None = None
    y: Column | None = None
    strata: Column | None = None
    alternative: Alternative = "two.sided"
    correct: bool = True
    conf_level: float = 0.95
    weights: NumericColumn | None = None


def _refuse(data: pd.DataFrame, options: Mapping[str, Any]) -> None:
    check_level(options)
    for name in (options[key] for key in ("x", "y", "strata")):
        if column(data, name).nunique() < 2:
            raise InputError(f"{name!r} has fewer than two categories, but the test needs two.")


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    data = ratings(draw, awkward, 2)
    data["site"] = np.arange(len(data)) % draw.integer(2, 5)
    options = draw.some(correct=[False, True], conf_level=LEVELS)
    return Problem(data, {"x": "a", "y": "b", "strata": "site", **options})


METHOD = Method(
    "cmh",
    "htests",
    "The Cochran-Mantel-Haenszel test of stratified tables, with their common odds ratio",
    "stats::mantelhaen.test",
    (N, CHI_SQUARE, DF, P, *ratio("odds_ratio")),
    options=Options,
    library="statsmodels",
    conventions=(
        NO_CORRECTION,
        Convention(
            "default-option",
            "when it corrects for continuity even where the count is within 0.5 of its expectation",
            "leave the correction out there; it would move the statistic away from 0.",
            options={"always_correct": True},
            name="corrected_past_zero",
        ),
        OTHER_ODDS,
    ),
    properties=(row_order(), weights_as_duplicates("statistic", "p", "odds_ratio")),
    refuse=_refuse,
    restate=partial(restate_counts, ranks=(3,)),
    strategy=_problem,
    summarise=as_counts,
)
