"""The declaration of ``variances``."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from ....methods.core.errors import InputError
from ..declaration import Convention, Method
from ..inputs import Formula, Subset
from ..problem import Awkward, Draw, Problem
from ..properties import relabelled_levels, row_order
from ..scales import N
from .shared import CHI_SQUARE, DF, P, grouped, several_groups

_TESTS = {"levene": "Levene's", "bartlett": "Bartlett's", "fligner": "Fligner and Killeen's"}


@dataclass(frozen=True)
class Options:
    formula: Formula
    test: Literal["levene", "bartlett", "fligner"] = "levene"
    center: Literal["median", "mean"] = "median"
    subset: Subset | None = None


def _refuse(data: pd.DataFrame, options: Mapping[str, Any]) -> None:
    sizes, test = grouped(data, options)[1].value_counts(), options.get("test", "levene")
    if test != "levene" and options.get("center") == "mean":
        raise InputError(f"center is for Levene's test, and R's {test}.test has none.")
    if test == "bartlett" and (sizes == 1).any():
        raise InputError(f"the group '{sizes[sizes == 1].index[0]}' has one value, so no variance.")


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    options = draw.choice([{}, {"center": "mean"}, {"test": "bartlett"}, {"test": "fligner"}])
    return Problem(several_groups(draw, awkward), {"formula": "a ~ g", **options})


METHOD = Method(
    "variances",
    "htests",
    "Levene's (Brown-Forsythe), Bartlett's and Fligner's tests of equal variances",
    "car::leveneTest",
    (N, CHI_SQUARE, DF, P),
    options=Options,
    library="scipy",
    conventions=(
        Convention(
            "default-option",
            "with deviations from each group's mean; leveneTest's default is the median",
            "pass center='median' to scipy's levene, or set center to \"mean\" in the case.",
            options={"center": "mean"},
        ),
        Convention(
            "default-option",
            "with deviations from each group's median",
            "pass center='mean' to scipy's levene.",
            options={"center": "median"},
        ),
        *(
            Convention(
                "specification",
                f"with {owner} test",
                f'run the test that the case names, or set its test to "{name}".',
                options={"test": name},
            )
            for name, owner in _TESTS.items()
        ),
    ),
    properties=(row_order(), relabelled_levels("statistic", "p")),
    refuse=_refuse,
    strategy=_problem,
)
