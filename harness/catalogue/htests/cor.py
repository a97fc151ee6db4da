"""The declaration of ``cor``."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import pandas as pd

from ....methods.core.errors import InputError
from ....methods.core.options import Spellings
from ....methods.core.rtypes.columns import numeric_columns
from ....methods.htests.inference import Alternative
from ..declaration import Convention, Kind, Method, Quantity, Rule
from ..inputs import NumericColumn, NumericColumns
from ..problem import Awkward, Draw, Problem
from ..properties import common_rescaling, row_order
from ..scales import N, one
from .shared import (
    ALTERNATIVES,
    DEVIATE,
    DF,
    LEVELS,
    ROUNDED_INTERVAL,
    P,
    check_level,
    measurements,
)

_CORRELATION = Rule(Kind.CLOSED_FORM, one, conclusion="sign")
_METHODS = ("pearson", "spearman", "kendall")


@dataclass(frozen=True)
class Options:
    x: NumericColumn | None = None
    y: NumericColumn | None = None
    method: Annotated[Literal["pearson", "spearman", "kendall"], Spellings()] = "pearson"
    alternative: Alternative = "two.sided"
    exact: bool | None = None
    continuity: bool = False
    conf_level: float = 0.95
    columns: NumericColumns | None = None
    use: Annotated[Literal["everything", "complete.obs", "pairwise.complete.obs"], Spellings()] = (
        "everything"
    )


def _refuse(data: pd.DataFrame, options: Mapping[str, Any]) -> None:
    check_level(options)
    pair = [options[name] for name in "xy" if options.get(name) is not None]
    if len(pair) != (0 if options.get("columns") else 2):
        raise InputError("give either x and y, for a test, or columns, for a matrix.")
    if pair and len(numeric_columns(data, list(dict.fromkeys(pair))).dropna()) < 3:
        raise InputError(f"{pair[0]!r} and {pair[1]!r} have fewer than three complete pairs.")


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    options = draw.some(method=_METHODS, alternative=ALTERNATIVES, conf_level=LEVELS)
    return Problem(measurements(draw, awkward), {"x": "a", "y": "b", **options})


METHOD = Method(
    "cor",
    "htests",
    "Pearson's, Spearman's and Kendall's correlation: a test, or a correlation matrix",
    "stats::cor.test",
    (
        N,
        Quantity("estimate", _CORRELATION, intervals=("conf_int",)),
        DEVIATE,
        DF,
        P,
        Quantity("conf_int", _CORRELATION),
        Quantity("correlations", _CORRELATION),
    ),
    options=Options,
    library="scipy",
    conventions=(
        Convention(
            "default-option",
            "with exact = FALSE; by default R's p-value is exact for a small sample without ties",
            "set exact to false in the case. scipy's spearmanr is never exact; for Kendall's "
            "test, pass method='exact'.",
            options={"exact": False},
        ),
        Convention(
            "default-option",
            "with exact = TRUE; by default R approximates Kendall's p-value from 50 pairs",
            "pass method='asymptotic' to scipy's kendalltau, or set exact to true in the case.",
            options={"exact": True},
        ),
        *(
            Convention(
                "specification",
                f"with {name.title()}'s correlation",
                f'compute the correlation that the case names, or set its method to "{name}".',
                options={"method": name},
            )
            for name in _METHODS
        ),
        Convention(
            "rows-used",
            'with each pair\'s own complete rows (use = "pairwise.complete.obs")',
            "drop the incomplete rows first, or set use in the case.",
            options={"use": "pairwise.complete.obs"},
        ),
        Convention(
            "rows-used",
            'with only the rows that are complete in every column (use = "complete.obs")',
            "keep the incomplete rows, as DataFrame.corr does, or set use in the case.",
            options={"use": "complete.obs"},
        ),
        ROUNDED_INTERVAL,
    ),
    properties=(row_order(), common_rescaling("n", "estimate", "p")),
    refuse=_refuse,
    strategy=_problem,
)
