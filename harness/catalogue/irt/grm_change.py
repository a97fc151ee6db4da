"""The declaration of ``grm_change``."""

from collections.abc import Collection

from ..problem import Awkward, Draw, Problem, predictors
from .posterior import bayesian
from .simulation import FEW_PAIRS, formula, two_occasions


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw one of the three models, with at most one item that drifts."""
    drawn = predictors(draw, awkward, rows=FEW_PAIRS, most=1)
    data, options = two_occasions(draw, drawn, awkward)
    model = draw.choice([1, 2, 3])
    drifting = [draw.choice(options["items"])] if draw.flag() else []
    options |= {"model": model, "formula": formula(drawn), "drifting": drifting}
    if model > 1:
        data["later"] = drawn.rng.normal(size=len(data)).round(4)
        options["followup_formula"] = "~ later"
        options["formula"] = "~ x1" if model == 2 else options["formula"]
    return Problem(data, options)


METHOD = bayesian(
    "grm_change", "Longitudinal explanatory graded response models, by MCMC", _problem
)
