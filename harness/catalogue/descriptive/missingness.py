"""The declaration of ``missingness``."""

from collections.abc import Collection

import pandas as pd

from .. import properties as kinds
from ..declaration import Kind, Method, Quantity, Rule
from ..problem import Awkward, Draw, Problem, predictors, with_missing
from ..scales import CLOSED_FORM_P, EXACT, one


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw numeric and text variables with some missing cells."""
    drawn = predictors(draw, awkward)
    rng, n = drawn.rng, len(drawn.data)
    extra = pd.DataFrame({"count": rng.poisson(1.0, n), "smoker": rng.choice(["no", "yes"], n)})
    data = with_missing(drawn.data.join(extra), rng, 0.08)
    return Problem(data, {"bins": draw.integer(2, 5), "correct": draw.flag()})


METHOD = Method(
    "missingness",
    "descriptive",
    "Chi-square tests of complete against incomplete rows",
    "stats::chisq.test",
    (
        Quantity("n_complete", EXACT, bookkeeping=True),
        Quantity("n_incomplete", EXACT, bookkeeping=True),
        Quantity("missing", EXACT, bookkeeping=True),
        Quantity("statistic", Rule(Kind.CLOSED_FORM, one)),
        Quantity("df", EXACT, bookkeeping=True),
        Quantity("p", CLOSED_FORM_P),
    ),
    properties=(kinds.row_order(),),
    strategy=_problem,
)
