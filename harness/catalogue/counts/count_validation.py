"""The declaration of ``count_validation``."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from .. import properties as kinds
from ..declaration import Kind, Method, Quantity, Rule, Values
from ..problem import Awkward, Draw, Problem
from ..scales import CLOSED_FORM, EXACT, N
from .quantities import ON_THE_SCALE_OF_ONE
from .simulation import any_model

_RESAMPLED = (
    "optimism",
    "corrected",
    "cross_validated",
    "adjusted_counts",
    "resamples",
    "selected",
)


def _corrected_size(value: Any, r: Values) -> Any:
    """Optimism is a difference of two scores, so it inherits their error."""
    return np.fmax(np.abs(r["apparent"].reindex(value.index).to_numpy(dtype=float)), 1.0)


def _selected_models(python: Values) -> Mapping[str, Any]:
    return {"selected": python.get("selected")}


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw any count model, and a few resamples."""
    problem = any_model(draw, awkward)
    resampling = {
        "bootstraps": draw.integer(2, 4),
        "folds": draw.integer(3, 4),
        "repeats": 1,
        "seed": draw.integer(0, 1000),
    }
    return Problem(problem.data, problem.options | resampling)


METHOD = Method(
    "count_validation",
    "counts",
    "A count model's scores, corrected for optimism by bootstrap and cross-validation",
    "a loop over R's fits",
    (
        N,
        Quantity("apparent", ON_THE_SCALE_OF_ONE, separable=True),
        Quantity("optimism", Rule(Kind.OPTIMISED, _corrected_size), separable=True),
        Quantity("corrected", ON_THE_SCALE_OF_ONE, separable=True),
        Quantity("cross_validated", ON_THE_SCALE_OF_ONE, separable=True),
        Quantity("observed_counts", CLOSED_FORM, bookkeeping=True, separable=True),
        Quantity("adjusted_counts", ON_THE_SCALE_OF_ONE, separable=True),
        Quantity("resamples", EXACT, bookkeeping=True),
        Quantity("selected", Rule(Kind.EXACT, conclusion="best")),
    ),
    restarts=True,
    r_inputs=_selected_models,
    reruns=12,
    properties=(kinds.row_order(but=_RESAMPLED),),
    strategy=_problem,
)
