"""The declaration of ``count_scores``."""

from collections.abc import Collection

from .. import properties as kinds
from ..declaration import Method, Quantity
from ..problem import Awkward, Draw, Problem
from ..scales import (
    CLOSED_FORM,
    LIKELIHOOD,
    N,
)
from .shared import ON_THE_SCALE_OF_ONE, any_model


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    return any_model(draw, awkward)


METHOD = Method(
    "count_scores",
    "counts",
    "Proper scoring rules and expected frequencies of a count model",
    "the scoring rules on R's fit",
    (
        N,
        Quantity("scores", ON_THE_SCALE_OF_ONE, separable=True),
        Quantity("loglik", LIKELIHOOD),
        Quantity("observed_counts", CLOSED_FORM, bookkeeping=True, separable=True),
        Quantity("expected_counts", ON_THE_SCALE_OF_ONE, separable=True),
    ),
    r_is_package=False,
    restarts=True,
    properties=(kinds.row_order(), kinds.relabelled_levels("scores", "loglik")),
    strategy=_problem,
)
