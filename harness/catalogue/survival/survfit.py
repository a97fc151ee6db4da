"""The declaration of ``survfit``."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ....methods.core.na import NA
from ....methods.core.options import Spellings
from ..declaration import Context, Convention, Kind, Method, Quantity, Rule, Values
from ..inputs import Formula, NumericColumn, Subset
from ..problem import Awkward, Draw, Problem
from ..properties import row_order
from ..scales import CLOSED_FORM, EXACT, N, one
from .follow_up import STATUS_CONVENTIONS, follow_up, refuse_other_responses

_ROUNDING = 1e-8
_PROBABILITY = Rule(Kind.CLOSED_FORM, one)


@dataclass(frozen=True)
class Options:
    formula: Formula
    conf_type: Annotated[Literal["log", "log-log", "plain", "logit", "arcsin"], Spellings()] = "log"
    conf_int: float = 0.95
    weights: NumericColumn | None = None
    subset: Subset | None = None
    robust: bool | None = None


def _curves(r: Values) -> Iterator[pd.DataFrame]:
    """Yield each group's steps with their band, which is NaN where the curve is at zero."""
    curve = r["curve"].reset_index(drop=True)
    band = r.get("conf_int", pd.DataFrame()).reindex(columns=["lower", "upper"])
    curve = curve.join(band.set_axis(curve.index[curve["surv"] > 0]))
    for number in range(1, len(r["median"]) + 1):
        yield curve[curve["group"] == number]


def _first_time(curve: pd.DataFrame, reached: Any) -> float:
    return float(curve["time"][reached].iloc[0]) if reached.any() else NA


def _changed(r: Values, name: str, rule: Callable[[pd.DataFrame], Any]) -> Values:
    """Apply a rule to each curve. R's own value stays R's where the rule gives the same."""
    value = r[name].astype(float)
    value.iloc[:] = np.array([rule(curve) for curve in _curves(r)])
    return {} if value.equals(r[name]) else {name: value}


def _median(*, plateau: Literal["start", "end"]) -> Callable[[Context], Values]:
    half = 0.5 + (_ROUNDING if plateau == "start" else -_ROUNDING)
    return lambda context: _changed(
        context.r, "median", lambda curve: _first_time(curve, curve["surv"] < half)
    )


def _median_at_either_end(context: Context) -> Values:
    start, end = (
        _median(plateau=at)(context).get("median", context.r["median"]) for at in ("start", "end")
    )
    return {"median": start.where(start == context.python["median"], end)}


def _band_ends_at_zero(context: Context) -> Values:
    def limits(curve: pd.DataFrame) -> list[float]:
        return [_first_time(curve, curve[end].fillna(0) <= 0.5) for end in ("lower", "upper")]

    return _changed(context.r, "median_ci", limits)


def _times_not_rejected(context: Context) -> Values:
    return _changed(context.r, "median_ci", _span_of_band_around_half)


def _span_of_band_around_half(curve: pd.DataFrame) -> list[float]:
    inside = np.flatnonzero((curve["lower"] <= 0.5) & (curve["upper"] >= 0.5))
    times = np.append(curve["time"], NA)
    return [times[inside[0]], times[inside[-1] + 1]] if len(inside) else [NA, NA]


def _errors_of_the_hazard(context: Context) -> Values | None:
    r = context.r
    if context.options["weights"] is None or context.options["conf_type"] != "log-log":
        return None
    steps = r["curve"][r["curve"]["surv"] > 0]
    se = np.sqrt((steps["n_event"] / steps["n_risk"] ** 2).groupby(steps["group"]).cumsum())
    surv = steps["surv"]
    power = np.exp(-ndtri((1 + context.options["conf_int"]) / 2) * se / (surv * np.log(surv)))
    band = pd.DataFrame({"lower": surv**power, "upper": surv ** (1 / power)})
    values = {"se": se.set_axis(r["se"].index), "conf_int": band.set_axis(r["se"].index)}
    return values | dict(_changed({**r, **values}, "median_ci", _span_of_band_around_half))


def _errors_of_the_logarithm(context: Context) -> Values:
    surv = context.r["curve"]["surv"]
    return {"se": context.r["se"] / surv[surv > 0].to_numpy()}


_CONVENTIONS = (
    *(
        Convention(
            "default-option",
            f'with conf.type = "{kind}"' + '; its default is "log"' * (kind != "log"),
            f'in R, pass conf.type = "{kind}"; or build the band on R\'s scale.',
            options={"conf_type": kind},
        )
        for kind in ("log-log", "log", "plain", "logit", "arcsin")
    ),
    *(
        Convention(
            "ties",
            f"with the median at the {end} of the stretch where the curve is exactly one half; "
            "R takes its middle",
            "take the middle of that stretch.",
            transform=_median(plateau=end),
            name=f"median-at-{end}",
        )
        for end in ("start", "end")
    ),
    Convention(
        "ties",
        "with each median at one end of the stretch where its curve is exactly one half; Python's "
        "rounding chooses the end, and R takes the middle",
        "take the middle of that stretch.",
        transform=_median_at_either_end,
    ),
    Convention(
        "default-option",
        "with the band at zero where the curve is; R has no band there",
        "report such a limit of the median as not reached.",
        transform=_band_ends_at_zero,
        name="band-ends-at-zero",
    ),
    Convention(
        "default-option",
        "with the median's interval spanning every time at which the band holds one half; R ends "
        "it where the band first falls to one half",
        "take the first times at which the band's two edges fall to one half.",
        transform=_times_not_rejected,
        name="times-not-rejected",
    ),
    Convention(
        "information",
        "with the errors of the cumulative hazard in place of the curve's",
        "repeat each row as often as its weight, and pass no weights.",
        transform=_errors_of_the_hazard,
    ),
    Convention(
        "parameterisation",
        "with the errors of the curve's logarithm",
        "multiply each error by the curve.",
        transform=_errors_of_the_logarithm,
    ),
    Convention(
        "information",
        "with robust = FALSE; it gives robust errors with weights that are not whole",
        "with sampling weights, take the band from R or from a bootstrap.",
        options={"robust": False},
    ),
    *STATUS_CONVENTIONS,
)


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    data, response = follow_up(draw, awkward), "Surv(time, status)"
    rng, options = draw.generator(), draw.some(conf_int=[0.9, 0.99])
    if draw.flag():
        data["entry"] = (data["time"] * rng.uniform(-1, 0.7, len(data)).clip(0)).round(6)
        response = "Surv(entry, time, status)"
    if "ties" in awkward and draw.flag():
        data["count"], options["weights"] = rng.integers(1, 4, len(data)), "count"
    return Problem(data, {"formula": f"{response} ~ {draw.choice(['1', 'arm'])}", **options})


METHOD = Method(
    "survfit",
    "survival",
    "Kaplan-Meier survival curves, with their bands and medians",
    "survival::survfit",
    (
        N,
        Quantity("n_events", CLOSED_FORM, bookkeeping=True),
        Quantity(
            "curve",
            CLOSED_FORM,
            {"group": EXACT, "surv": _PROBABILITY},
            row_level=True,
            separable=True,
        ),
        Quantity("se", CLOSED_FORM, row_level=True),
        Quantity("conf_int", _PROBABILITY, row_level=True),
        Quantity("median", CLOSED_FORM, intervals=("median_ci",)),
        Quantity("median_ci", CLOSED_FORM),
    ),
    conventions=_CONVENTIONS,
    refuse=refuse_other_responses,
    options=Options,
    library="statsmodels",
    properties=(row_order(but=("curve", "se", "conf_int")),),
    strategy=_problem,
)
