"""The declaration of ``select_representation``."""

from collections.abc import Collection
from typing import Any

import numpy as np

from .. import properties as kinds
from .. import scales
from ..declaration import Kind, Method, Quantity, Rule, Values
from ..descriptive.window_means import measurements
from ..problem import Awkward, Draw, Problem
from ..regression.shared import ODDS, PARAMETER_COUNT, RANKING
from ..scales import EXACT


def _of_mean_or_sd(value: Any, r: Values) -> Any:
    """A mean of zero keeps some rounding error of its SD, and an SD of zero some of its mean."""
    return 1e-4 * np.fmax(r["sds"].to_numpy(), r["means"].abs().to_numpy())


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw repeated measurements, and two outcomes for each subject."""
    subjects = draw.integer(150, 250)
    problem, rng = measurements(draw, awkward, subjects), draw.generator()
    outcomes = rng.normal(size=(subjects, 2)) + 3 * rng.integers(3, size=(subjects, 1))
    outcomes = outcomes.round(0 if "ties" in awkward else 4)[problem.data["id"] - 1]
    options = {
        "representations": {"overall": ["all"], "change": ["early", "gain"], "ends": ["late"]},
        "outcomes": ["u", "v"],
        "k": draw.integer(2, 3),
    }
    data = problem.data.assign(u=outcomes[:, 0], v=outcomes[:, 1])
    return Problem(data, problem.options | options)


METHOD = Method(
    "select_representation",
    "workflows",
    "The summary of repeated measurements that best predicts a class",
    "stats::hclust, nnet::multinom, MuMIn::model.sel",
    (
        *RANKING,
        Quantity("n_eligible", EXACT, bookkeeping=True),
        Quantity("cluster", EXACT, row_level=True),
        Quantity("size", EXACT),
        Quantity("means", Rule(Kind.CLOSED_FORM, _of_mean_or_sd)),
        Quantity("sds", Rule(Kind.CLOSED_FORM, _of_mean_or_sd)),
        Quantity("coef", scales.ESTIMATE),
        Quantity("se", scales.OPTIMISED),
        *ODDS,
    ),
    conventions=(PARAMETER_COUNT,),
    reruns=12,
    properties=(kinds.sums_to_one("weight"),),
    strategy=_problem,
)
