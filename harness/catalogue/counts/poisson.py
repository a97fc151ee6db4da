"""The declaration of ``poisson``."""

from collections.abc import Collection

from .. import properties as kinds
from ..declaration import Convention, Method
from ..problem import Awkward, Draw, Problem
from ..regression.inference import CONF_INT, ERRORS, PSEUDO_INVERSE, WEIGHTS, ratios
from ..scales import FIT_QUANTITIES
from .conventions import ANY_COUNT_MODEL
from .simulation import regression


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw a Poisson regression."""
    return regression(draw, awkward, "poisson")


METHOD = Method(
    "poisson",
    "counts",
    "Poisson regression",
    "stats::glm",
    (*FIT_QUANTITIES, CONF_INT, *ratios("rate_ratio")),
    restarts=True,
    stands_in=10_000,
    conventions=(
        *ANY_COUNT_MODEL,
        Convention(
            "information",
            "with the errors scaled by Pearson's dispersion, as for quasipoisson",
            'ask R for the same model: the method glm, with family = "quasipoisson".',
            options={"errors": "pearson"},
        ),
        Convention(
            "information",
            "with the errors and the likelihood both scaled by Pearson's dispersion",
            'hold the scale at 1; in statsmodels, leave out scale="X2".',
            options={"errors": "scaled"},
        ),
        PSEUDO_INVERSE,
        *ERRORS,
        *WEIGHTS,
    ),
    properties=kinds.REGRESSION,
    strategy=_problem,
)
