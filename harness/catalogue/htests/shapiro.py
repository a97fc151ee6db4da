"""The declaration of ``shapiro``."""

from collections.abc import Collection
from typing import Any

import numpy as np

from ..declaration import Kind, Method, Quantity, Rule, Values
from ..problem import Awkward, Draw, Problem
from ..properties import common_rescaling, row_order
from ..scales import N, p_value
from .shared import measurements


def _shapiro_p_scale(value: Any, r: Values) -> Any:
    """With three values, p is a difference of angles, so rounding can leave 1e-15 of a zero."""
    return np.fmax(p_value(value, r), 1e-5 * (r.get("n") == 3))


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw a sample, of a size on either side of each change in Royston's formulas."""
    data = measurements(draw, awkward)
    return Problem(data.head(draw.choice([120, 120, 12, 11, 6, 5, 3])), {"x": "a"})


METHOD = Method(
    "shapiro",
    "htests",
    "The Shapiro-Wilk test of normality",
    "stats::shapiro.test",
    (
        N,
        # scipy takes its normal scores from algorithm AS 111, and R from the exact quantiles.
        Quantity("statistic", Rule(Kind.APPROXIMATED)),
        Quantity("p", Rule(Kind.APPROXIMATED, _shapiro_p_scale, conclusion="p")),
    ),
    properties=(row_order(), common_rescaling("n", "statistic", "p")),
    strategy=_problem,
)
