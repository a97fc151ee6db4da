"""What the declarations of models for clustered data share."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ..declaration import Kind, Quantity, Rule
from ..problem import Awkward, Draw, Predictors, predictors
from ..scales import interval

CONF_INT = Quantity("conf_int", Rule(Kind.OPTIMISED, interval("coef", "se"), conclusion="sign"))


def visits(draw: Draw, awkward: Collection[Awkward]) -> Predictors:
    """Draw subjects with uneven numbers of visits, whose own levels are in the linear predictor."""
    drawn = predictors(draw, awkward, rows=(150, 300), most=2)
    rng, n = drawn.rng, len(drawn.data)
    subject = np.repeat(np.arange(n), rng.integers(4, 9, n))[:n]
    data = drawn.data.assign(subject=[f"s{each:02}" for each in subject])
    data["visit"] = data.groupby("subject").cumcount()
    return replace(drawn, data=data, linear=drawn.linear + 0.8 * rng.normal(size=n)[subject])
