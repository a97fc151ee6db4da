"""The declaration of ``fisher``."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from ..declaration import Method
from ..inputs import Column, NumericColumn
from ..problem import Awkward, Draw, Problem
from ..properties import row_order
from ..scales import N
from .shared import P, ratings


@dataclass(frozen=True)
class Options:
    x: Column
    y: Column
    alternative: Literal["two.sided", "less", "greater"] = "two.sided"
    weights: NumericColumn | None = None


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    options = draw.some(alternative=["less", "greater"])
    return Problem(ratings(draw, awkward, 2), {"x": "a", "y": "b", **options})


METHOD = Method(
    "fisher",
    "htests",
    "Fisher's exact test",
    "stats::fisher.test",
    (N, P),
    options=Options,
    library="scipy",
    properties=(row_order(),),
    strategy=_problem,
)
