"""What the declarations of the Bayesian item response models share."""

from collections.abc import Callable, Collection

from .. import properties as kinds
from .. import scales
from ..declaration import Kind, Method, Quantity, Rule
from ..problem import Awkward, Draw, Problem
from .missing_answers import MISSING_ANSWERS


def bayesian(
    name: str, summary: str, strategy: Callable[[Draw, Collection[Awkward]], Problem]
) -> Method:
    """Declare a method whose posterior is compared with that of JAGS."""
    return Method(
        name,
        "irt",
        summary,
        "rjags::jags.model",
        (scales.N, Quantity("posterior", Rule(Kind.MONTE_CARLO))),
        conventions=MISSING_ANSWERS,
        reruns=12,
        properties=(kinds.row_order(),),
        strategy=strategy,
    )
