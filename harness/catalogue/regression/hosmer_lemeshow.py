"""The declaration of ``hosmer_lemeshow``."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial

from ..declaration import Convention, Kind, Method, Quantity, Rule
from ..htests.shared import DF
from ..problem import Awkward, Draw, Problem, predictors
from ..properties import rescaling, row_order
from ..scales import EXACT, N, one
from .shared import HOSMER_P, LINKS, formula_of, with_two_classes


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw a binary model."""
    drawn, options = predictors(draw, awkward), draw.some(bins=range(3, 13), link=LINKS)
    return Problem(with_two_classes(draw, drawn), {"formula": formula_of(drawn.terms)} | options)


METHOD = Method(
    "hosmer_lemeshow",
    "regression",
    "The Hosmer-Lemeshow test of calibration",
    "performance::performance_hosmer",
    (
        N,
        Quantity("statistic", Rule(Kind.OPTIMISED, one)),
        DF,
        Quantity("p", HOSMER_P),
        Quantity("groups", Rule(Kind.OPTIMISED, one), {"n": EXACT, "observed": EXACT}),
    ),
    conventions=tuple(
        Convention(
            "default-option",
            f"with as many degrees of freedom as groups{wording}",
            "use two fewer than the groups, since the model was fitted to these rows.",
            options=partial(lambda case, fewer: {"df": case.options["bins"] - fewer}, fewer=fewer),
        )
        for fewer, wording in enumerate(("", ", less one"))
    ),
    properties=(row_order(), rescaling("statistic", "p", "groups")),
    strategy=_problem,
)
