"""The declaration of ``retention``."""

from collections.abc import Collection

from ..declaration import Method, Quantity
from ..problem import Awkward, Draw, Problem
from ..properties import rescaling, row_order
from ..scales import EXACT, N
from .factors import COMPLETE_ROWS, EIGENVALUES, indicators

RETENTION_COUNTS = ("kaiser", "optimal_coordinates", "parallel")


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw indicators of a few factors, and a short simulation."""
    options = {"iterations": draw.integer(5, 40), "seed": draw.integer(1, 10_000)}
    return Problem(indicators(draw, awkward)[0], options)


METHOD = Method(
    "retention",
    "multivariate",
    "How many components to retain: Kaiser, optimal coordinates and parallel analysis",
    "eigen",
    (
        N,
        *(
            Quantity(name, EIGENVALUES)
            for name in ("values", "predicted", "simulated", "simulated_mean")
        ),
        *(Quantity(name, EXACT) for name in RETENTION_COUNTS),
    ),
    properties=(row_order(), rescaling("values", "simulated", *RETENTION_COUNTS)),
    conventions=(COMPLETE_ROWS,),
    strategy=_problem,
)
