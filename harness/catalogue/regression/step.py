"""The declaration of ``step``."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from ..declaration import Convention, Kind, Method, Quantity, Rule
from ..problem import Awkward, Draw, Problem
from ..properties import rescaling, row_order
from ..scales import EXACT, FIT_QUANTITIES, LIKELIHOOD
from .shared import DEVIANCE, any_family, terms_in_any_order


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw candidate terms, perhaps with an interaction."""
    problem = any_family(draw, awkward)
    options = draw.some(
        direction=["forward", "backward", "both"],
        k=[1.0, 5.0],
        keep=[["noise"]],
        initial=[["x1"]],
    )
    return Problem(problem.data, problem.options | options)


METHOD = Method(
    "step",
    "regression",
    "Stepwise selection by AIC or BIC",
    "stats::step",
    (
        Quantity("selected", Rule(Kind.EXACT, conclusion="best")),
        Quantity("path", LIKELIHOOD, {"df": EXACT}, separable=True),
        *FIT_QUANTITIES,
        DEVIANCE,
    ),
    align=terms_in_any_order,
    conventions=(
        Convention(
            "penalty",
            "with k = log(n), which selects by BIC",
            "charge 2 for each parameter, or set k in the case.",
            options=lambda case: {"k": float(np.log(case.r["n"]))},
        ),
    ),
    properties=(row_order(), rescaling("selected", "path", "loglik", "fitted")),
    strategy=_problem,
)
