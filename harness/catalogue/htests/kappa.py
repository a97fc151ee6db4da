"""The declaration of ``kappa``."""

from collections.abc import Collection

from ....methods.htests.counted import restate_paired_counts
from ....methods.htests.tabulated import refuse_counted_pairs
from ..declaration import Convention, Kind, Method, Quantity, Rule
from ..problem import Awkward, Draw, Problem
from ..properties import row_order, weights_as_duplicates
from ..scales import CLOSED_FORM, N, one
from .shared import OBSERVED, as_paired_counts, ratings

_AGREEMENT = Rule(Kind.CLOSED_FORM, one)


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw two ratings."""
    options = draw.some(w_exp=[1], alpha=[0.1])
    return Problem(ratings(draw, awkward, 4), {"x": "a", "y": "b"} | options)


METHOD = Method(
    "kappa",
    "htests",
    "Cohen's kappa and weighted kappa",
    "psych::cohen.kappa",
    (
        N,
        Quantity("kappa", _AGREEMENT, intervals=("kappa_ci",)),
        Quantity("se", CLOSED_FORM),
        Quantity("kappa_ci", _AGREEMENT),
        Quantity("weighted_kappa", _AGREEMENT, intervals=("weighted_kappa_ci",)),
        Quantity("weighted_se", CLOSED_FORM),
        Quantity("weighted_kappa_ci", _AGREEMENT),
        OBSERVED,
    ),
    conventions=(
        Convention(
            "default-option",
            "with linear weights (w.exp = 1); psych's default is quadratic",
            "use quadratic weights, or set w_exp to 1 in the case.",
            options={"w_exp": 1},
        ),
    ),
    properties=(row_order(), weights_as_duplicates("n", "kappa", "se", "weighted_kappa")),
    refuse=refuse_counted_pairs,
    restate=restate_paired_counts,
    strategy=_problem,
    summarise=as_paired_counts,
)
