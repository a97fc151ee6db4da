"""The declaration of ``window_means``."""

from collections.abc import Collection

from .. import properties as kinds
from .. import scales
from ..declaration import Kind, Method, Quantity, Rule
from ..problem import Awkward, Draw, Problem
from ..scales import EXACT, N
from .shared import measurements


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw repeated measurements with gaps."""
    return measurements(draw, awkward, draw.integer(3, 60))


METHOD = Method(
    "window_means",
    "descriptive",
    "Each subject's means in windows of time",
    "base::tapply",
    (
        N,
        Quantity("excluded", EXACT, bookkeeping=True),
        Quantity(
            "means", Rule(Kind.CLOSED_FORM, scales.column_means), row_level=True, separable=True
        ),
    ),
    r_is_package=False,
    properties=(kinds.row_order(),),
    strategy=_problem,
)
