"""The declaration of ``window_means``."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from .. import properties as kinds
from .. import scales
from ..declaration import Kind, Method, Quantity, Rule
from ..problem import Awkward, Draw, Problem, with_missing
from ..scales import EXACT, N


def measurements(draw: Draw, awkward: Collection[Awkward], subjects: int) -> Problem:
    """Draw eight occasions for each subject, with gaps, and windows over them."""
    rng, values = draw.generator(), ["a", "b"][: draw.integer(1, 2)]
    cells = rng.gamma(3, 2, (subjects * 8, len(values))).round(0 if "ties" in awkward else 3)
    data = pd.DataFrame(cells * (1e6 if "extreme_scales" in awkward else 1), columns=values)
    if "missing" in awkward:
        data = with_missing(data, rng, 0.15)
    data = data.assign(
        id=np.repeat(np.arange(subjects) + 1, 8), age=np.tile(np.arange(8) / 2 + 9, subjects)
    )
    options: dict[str, Any] = {
        "id": "id",
        "time": "age",
        "values": values,
        "windows": {"all": [9, 12.5], "early": [9, 10], "late": [11.5, 12.5]},
        "increments": {"gain": ["early", "late"]},
    }
    if draw.flag():
        options |= {
            "periods": [[9, 9.5], [10, 11], [11.5, 12.5]],
            "min_periods": draw.integer(2, 3),
        }
    return Problem(data[rng.random(len(data)) < 0.8].reset_index(drop=True), options)


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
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
    properties=(kinds.row_order(),),
    strategy=_problem,
)
