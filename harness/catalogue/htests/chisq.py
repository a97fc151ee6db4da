"""The declaration of ``chisq``."""

from collections.abc import Collection
from functools import partial

from ....methods.htests.counted import restate_counts
from ....methods.htests.tabulated import refuse_counts
from ..declaration import Convention, Kind, Method, Quantity, Rule
from ..problem import Awkward, Draw, Problem
from ..properties import row_order, weights_as_duplicates
from ..scales import CLOSED_FORM, N, one
from .shared import CHI_SQUARE, DF, OBSERVED, P, as_counts, ratings


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw one or two columns of categories."""
    columns = draw.choice([{"x": "a", "y": "b"}, {"x": "a", "y": "b"}, {"x": "b"}])
    return Problem(ratings(draw, awkward, 4), columns | draw.some(correct=[False, True]))


METHOD = Method(
    "chisq",
    "htests",
    "Pearson's chi-square tests of independence and of given probabilities",
    "stats::chisq.test",
    (
        N,
        CHI_SQUARE,
        DF,
        P,
        OBSERVED,
        Quantity("expected", CLOSED_FORM),
        Quantity("residuals", Rule(Kind.CLOSED_FORM, one)),
    ),
    conventions=(
        Convention(
            "default-option",
            "with correct = FALSE; by default R corrects for continuity",
            "use scipy's chi2_contingency, which corrects by default, or set correct to false in "
            "the case.",
            options={"correct": False},
        ),
    ),
    properties=(row_order(), weights_as_duplicates("n", "statistic", "p", "expected")),
    refuse=refuse_counts,
    restate=partial(restate_counts, ranks=(1, 2)),
    strategy=_problem,
    summarise=as_counts,
)
