"""The declaration of ``grm_invariance``."""

from collections.abc import Collection

from ..problem import Awkward, Draw, Problem, predictors
from .posterior import bayesian
from .simulation import FEW_PAIRS, two_occasions


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw three items at two occasions, two of them anchors."""
    data, options = two_occasions(draw, predictors(draw, awkward, rows=FEW_PAIRS), awkward)
    anchors = draw.generator().permutation(options["items"])[:2].tolist()
    return Problem(data, {**options, "anchors": anchors})


METHOD = bayesian(
    "grm_invariance", "Drift of item parameters between two occasions, by MCMC", _problem
)
