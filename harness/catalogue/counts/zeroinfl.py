"""The declaration of ``zeroinfl``."""

from collections.abc import Collection

from .. import properties as kinds
from ..declaration import Convention, Method
from ..problem import Awkward, Draw, Problem
from ..regression.inference import CONF_INT
from ..scales import FIT_QUANTITIES
from .conventions import ANY_COUNT_MODEL, DISPERSED, TWO_PARTS
from .quantities import PSCL_THETA
from .simulation import DISTS, LINKS, regression


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw a zero-inflated regression, with any distribution and link."""
    dist, link = draw.choice(DISTS), draw.choice(LINKS)
    return regression(draw, awkward, "zeroinfl", dist=dist, link=link)


METHOD = Method(
    "zeroinfl",
    "counts",
    "Zero-inflated Poisson, negative binomial or geometric regression",
    "pscl::zeroinfl",
    (*FIT_QUANTITIES, CONF_INT, *PSCL_THETA),
    restarts=True,
    stands_in=10_000,
    conventions=(
        *ANY_COUNT_MODEL,
        *DISPERSED,
        *TWO_PARTS,
        Convention(
            "information",
            "when the Hessian's block between the two parts is left out, which makes the "
            "standard errors too small",
            "invert the whole Hessian: statsmodels.tools.numdiff.approx_fprime(fit.params, "
            "fit.model.score, centered=True) gives it.",
            options={"information": "blocks"},
        ),
    ),
    properties=kinds.REGRESSION,
    strategy=_problem,
)
