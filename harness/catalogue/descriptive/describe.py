"""The declaration of ``describe``."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ....methods.core.errors import InputError
from ....methods.core.rtypes.columns import as_factor, numeric_columns
from ...base.values import with_nan_as_missing
from ..alignment import nan_as_missing
from ..declaration import Context, Convention, Kind, Method, Quantity, Rule, Values
from ..inputs import Column
from ..problem import Awkward, Draw, Problem, predictors
from ..properties import common_rescaling, row_order
from ..scales import EXACT, one

Statistic = Literal[
    "n",
    "mean",
    "sd",
    "var",
    "se",
    "cv",
    "min",
    "q1",
    "median",
    "q3",
    "max",
    "iqr",
    "mad",
    "trimmed_mean",
    "skewness",
    "kurtosis",
]


@dataclass(frozen=True)
class Options:
    columns: Sequence[str] | None = None
    by: Column | None = None
    statistics: Sequence[Statistic] | None = None
    margin: Literal[1, 2] = 2
    trim: float = 0.1
    quantile_type: Literal[1, 2, 3, 4, 5, 6, 7, 8, 9] = 7
    skew_type: Literal[1, 2, 3] = 3
    mad_constant: float = 1.4826


def _numbers(data: pd.DataFrame, options: Mapping[str, Any]) -> pd.DataFrame:
    columns = options.get("columns")
    others = [name for name in data if name != options.get("by")]
    return numeric_columns(data, others if columns is None else columns)


def _refuse(data: pd.DataFrame, options: Mapping[str, Any]) -> None:
    _numbers(data, options)
    if not 0 <= options.get("trim", 0) <= 0.5:
        raise InputError("trim is the proportion cut from each end, from 0 to 0.5.", option="trim")
    if (by := options.get("by")) is None:
        return
    if options.get("margin") == 1:
        raise InputError("margin = 1 describes single rows, so leave out by.", option="by")
    if data[by].isna().all():
        raise InputError(f"column {by!r} is all missing, so there are no groups.", column=by)


def _each(r: Values) -> Any:
    """Return the statistics by name, whether they are of columns or of rows."""
    return r.get("by_row", r)


def _part_of(name: str, share: float, power: int = 1) -> Rule:
    """A statistic near zero keeps the rounding error of the sample's mean, or of its spread."""
    return Rule(Kind.CLOSED_FORM, lambda value, r: (share * np.abs(_each(r)[name])) ** power)


_RULES = {
    "n": EXACT,
    **dict.fromkeys(("mean", "trimmed_mean", "q1", "median", "q3"), _part_of("sd", 1e-4)),
    **dict.fromkeys(("sd", "se", "iqr", "mad"), _part_of("mean", 1e-5)),
    "var": _part_of("mean", 1e-9, 2),
    "cv": Rule(Kind.CLOSED_FORM, lambda value, r: 1e-5),
    **dict.fromkeys(("min", "max"), Rule(Kind.CLOSED_FORM)),
    **dict.fromkeys(("skewness", "kurtosis"), Rule(Kind.CLOSED_FORM, one)),
}


def _changed(r: Values, names: Collection[str], change: Callable[[str, Any], Any]) -> Values | None:
    found = {name: change(name, _each(r)[name]) for name in names if name in _each(r)}
    return {"by_row": r["by_row"].assign(**found)} if "by_row" in r else found or None


def _divided_by_n(names: Collection[str], context: Context) -> Values | None:
    ratio = 1 - 1 / _each(context.r)["n"]
    return _changed(context.r, names, lambda name, x: x * ratio ** (1 if name == "var" else 0.5))


def _sizes(context: Context) -> Any:
    """Count each sample's values, with those that are missing."""
    r, options = context.r, context.options
    sizes: Any = _numbers(context.data, options).shape[1 if "by_row" in r else 0]
    if options["by"] is not None:
        counts = as_factor(context.data[options["by"]]).value_counts()
        sizes = counts.reindex(r["n"].index).to_numpy()[:, None]
    return sizes


def _se_counting_missing(context: Context) -> Values | None:
    share = _each(context.r)["n"] / _sizes(context)
    return _changed(context.r, ["se"], lambda name, x: x * share**0.5)


def _spread_of_missing(context: Context) -> Values | None:
    r, sizes = context.r, _sizes(context)
    n = _each(r)["n"]
    if not (incomplete := n < sizes).any(axis=None):
        return None
    spread = _changed(
        r, _RULES, lambda name, x: n * 0 + sizes if name == "n" else x.mask(incomplete)
    )
    return {name: with_nan_as_missing(value) for name, value in (spread or {}).items()}


_DIVISOR_FIX = "pass ddof=1; numpy's std and var, and scipy's variation, divide by N."
_SHAPE_FIX = "state the type: 1 is scipy's default, 2 is pandas' and bias=False, and 3 is e1071's."
_BY_N = ("sd", "var", "se", "cv")

_CONVENTIONS = (
    Convention(
        "divisor",
        "with the variance divided by N, not N - 1",
        _DIVISOR_FIX,
        transform=partial(_divided_by_n, _BY_N),
        name="divisor_n",
    ),
    *(
        Convention(
            "divisor",
            f"with {name} from a variance divided by N, not N - 1",
            _DIVISOR_FIX,
            transform=partial(_divided_by_n, [name]),
        )
        for name in _BY_N
    ),
    Convention(
        "parameterisation",
        "with Pearson's kurtosis, which is 3 for a normal sample; R gives the excess over 3",
        "subtract 3, or pass fisher=True.",
        transform=lambda case: _changed(case.r, ["kurtosis"], lambda name, x: x + 3),
        name="pearson_kurtosis",
    ),
    Convention(
        "rows-used",
        "when a missing value counts as a row and makes its sample's statistics missing",
        "drop the missing values first, or pass nan_policy='omit'.",
        transform=_spread_of_missing,
    ),
    Convention(
        "divisor",
        "with the missing values counted in the standard error's n",
        "divide by the root of count(), not of len(); or use pandas' sem().",
        transform=_se_counting_missing,
    ),
    *(
        Convention(
            "default-option",
            f"with skewness and kurtosis of type {kind}",
            _SHAPE_FIX,
            options={"skew_type": kind},
        )
        for kind in (1, 2, 3)
    ),
    *(
        Convention(
            "default-option",
            f"with {words} as the MAD's constant; R's default is 1.4826",
            "pass scale=1 / 1.4826 to median_abs_deviation, or set mad_constant in the case.",
            options={"mad_constant": constant},
        )
        for words, constant in (("1", 1.0), ("1 / qnorm(0.75)", float(1 / ndtri(0.75))))
    ),
    *(
        Convention(
            "default-option",
            f"with quantiles of type {kind}",
            f"use the same definition of a quantile, or set quantile_type to {kind} in the case.",
            options={"quantile_type": kind},
        )
        for kind in (7, 6, 2, 1, 5, 8, 4, 9, 3)
    ),
)


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw a measurement or two, perhaps in groups, and some statistics."""
    data = predictors(draw, awkward, rows=(20, 120), most=2).data
    options = draw.some(trim=[0.2, 0.05], skew_type=[1, 2], mad_constant=[1.0, 1.4826])
    if "g" in data:
        options |= {"by": "g", "statistics": list(get_args(Statistic)[draw.integer(0, 2) :: 3])}
    return Problem(data, options)


METHOD = Method(
    "describe",
    "descriptive",
    "Descriptive statistics, or a Table 1 by group: mean, SD, median, quartiles, skewness",
    "base::mean, stats::sd, stats::quantile, e1071",
    (
        *(Quantity(name, _RULES[name], bookkeeping=name == "n") for name in get_args(Statistic)),
        Quantity("by_row", Rule(Kind.CLOSED_FORM), _RULES, row_level=True, separable=True),
    ),
    options=Options,
    library="scipy",
    refuse=_refuse,
    align=nan_as_missing,
    conventions=_CONVENTIONS,
    properties=(row_order(), common_rescaling("n", "cv", "skewness", "kurtosis")),
    strategy=_problem,
)
