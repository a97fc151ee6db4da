"""The declaration of ``roc_test``."""

from collections.abc import Collection

from ..declaration import Kind, Method, Quantity, Rule
from ..htests.shared import ALTERNATIVES, DEVIATE, OTHER_ORDER, P
from ..problem import Awkward, Draw, Problem
from ..properties import rescaling, row_order
from ..scales import CLOSED_FORM, N, one
from .shared import HIGHER_IS_POSITIVE, PROPORTION, scores


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw two related scores."""
    problem = scores(draw, awkward, "g ~ a + b")
    return Problem(
        problem.data, problem.options | draw.some(alternative=ALTERNATIVES, paired=[False])
    )


METHOD = Method(
    "roc_test",
    "roc",
    "DeLong's test of two ROC areas, paired or not",
    "pROC::roc.test",
    (
        N,
        DEVIATE,
        Quantity("df", CLOSED_FORM, bookkeeping=True),
        P,
        Quantity("auc", PROPORTION),
        Quantity(
            "estimate", Rule(Kind.CLOSED_FORM, one, conclusion="sign"), intervals=("conf_int",)
        ),
        Quantity("conf_int", Rule(Kind.CLOSED_FORM, one, conclusion="sign")),
    ),
    conventions=(HIGHER_IS_POSITIVE, OTHER_ORDER),
    properties=(row_order(), rescaling("statistic", "p", "auc")),
    strategy=_problem,
)
