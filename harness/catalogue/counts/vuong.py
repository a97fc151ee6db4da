"""The declaration of ``vuong``."""

from collections.abc import Collection

from .. import find_method
from .. import properties as kinds
from ..declaration import Convention, Kind, Method, Quantity, Rule
from ..problem import Awkward, Draw, Problem
from ..scales import OPTIMISED_P, N, one


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw a hurdle model, and a rival with one part."""
    problem = find_method("hurdle").draw_problem(draw, awkward)
    rival = {
        "method": draw.choice(["poisson", "negbin"]),
        "formula": problem.options["formula"].partition(" | ")[0],
        **{name: value for name, value in problem.options.items() if name == "weights"},
    }
    models = {"hurdle": {"method": "hurdle", **problem.options}, "rival": rival}
    return Problem(problem.data, {"models": models})


METHOD = Method(
    "vuong",
    "counts",
    "Vuong's test between two count models",
    "pscl::vuong",
    (
        N,
        Quantity("z", Rule(Kind.OPTIMISED, one, conclusion="sign"), separable=True),
        Quantity("p", OPTIMISED_P, separable=True),
    ),
    restarts=True,
    conventions=(
        Convention(
            "default-option",
            "with two-sided p-values",
            "report norm.sf(abs(z)), without doubling it.",
            transform=lambda context: {"p": 2 * context.r["p"]},
        ),
        Convention(
            "parameterisation",
            "with the two models in the other order",
            "subtract the second model's log-likelihoods from the first's.",
            transform=lambda context: {"z": -context.r["z"]},
        ),
    ),
    properties=(kinds.row_order(), kinds.relabelled_levels("z", "p")),
    strategy=_problem,
)
