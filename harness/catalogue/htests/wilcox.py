"""The declaration of ``wilcox``."""

from collections.abc import Collection
from typing import Any

import numpy as np

from ..declaration import Context, Convention, Kind, Method, Quantity, Rule, Values
from ..problem import Awkward, Draw, Problem
from ..properties import row_order
from ..scales import EXACT, N, small_cell
from .shared import (
    ALTERNATIVES,
    LEVELS,
    NO_CORRECTION,
    P,
    measurements,
    normal_p,
    sample_options,
    samples_of,
)


def _rank_total(context: Context) -> float:
    """Return the sum of the statistic and its mirror image."""
    samples = samples_of(context)
    if samples.independent:
        return float(len(samples.values[0]) * len(samples.values[1]))
    n = np.count_nonzero(~np.isclose(samples.differences(), context.options["mu"], 1e-12, 0))
    return float(n * (n + 1) / 2)


def _other_rank_sum(context: Context) -> Values:
    return {"statistic": _rank_total(context) - context.r["statistic"]}


def _deviate_ignoring_ties(context: Context) -> Values | None:
    samples = samples_of(context)
    if not samples.independent:
        return None
    pairs = _rank_total(context)
    z = (context.r["statistic"] - pairs / 2) / np.sqrt(pairs * (samples.n + 1) / 12)
    return {"statistic": z, "p": normal_p(z, context)}


def _smaller_rank_sum(context: Context) -> Values:
    return {"statistic": min(context.r["statistic"], _other_rank_sum(context)["statistic"])}


def _rank_sum_itself(context: Context) -> Values | None:
    samples = samples_of(context)
    m = len(samples.values[0])
    return {"statistic": context.r["statistic"] + m * (m + 1) / 2} if samples.independent else None


def _shift_scale(value: Any, r: Values) -> float:
    """A shift of zero is a difference between values of about this size."""
    return small_cell(r["samples"].drop(columns="n", errors="ignore"), r) if "samples" in r else 0.0


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw one sample, two, or pairs, on either side of the size at which R stops being exact."""
    options = draw.some(
        alternative=ALTERNATIVES,
        mu=[0.3],
        exact=[False, True],
        correct=[False, True],
        conf_int=[False, True],
        conf_level=LEVELS,
    )
    return Problem(measurements(draw, awkward, fewest=14), sample_options(draw) | options)


METHOD = Method(
    "wilcox",
    "htests",
    "Wilcoxon's rank sum (Mann-Whitney) and signed rank tests",
    "stats::wilcox.test",
    (
        N,
        Quantity("statistic", EXACT),
        P,
        Quantity(
            "estimate",
            Rule(Kind.CLOSED_FORM, _shift_scale, conclusion="sign"),
            intervals=("conf_int",),
        ),
        Quantity("conf_int", Rule(Kind.CLOSED_FORM, _shift_scale)),
        Quantity("samples", Rule(Kind.CLOSED_FORM, _shift_scale), bookkeeping=True),
    ),
    conventions=(
        Convention(
            "ties",
            "when rounding error is left to split tied values, as its own default does too",
            "round the values or differences before ranking them, as in (x - y).round(7).",
            options=lambda case: (
                {"digits_rank": np.inf} if case.options["digits_rank"] != np.inf else None
            ),
        ),
        NO_CORRECTION,
        Convention(
            "parameterisation",
            "as the other rank sum: that of the second sample, or of the negative differences",
            "report the first sample's U, or the sum of the positive ranks. scipy's wilcoxon "
            "reports the smaller sum.",
            transform=_other_rank_sum,
        ),
        Convention(
            "ties",
            "as a normal deviate that is corrected neither for ties nor for continuity",
            "use scipy's mannwhitneyu instead of ranksums.",
            transform=_deviate_ignoring_ties,
            name="normal_deviate",
        ),
        Convention(
            "parameterisation",
            "as the first sample's rank sum, from which R subtracts its least possible value",
            "subtract m (m + 1) / 2, where m is the first sample's size.",
            transform=_rank_sum_itself,
        ),
        Convention(
            "default-option",
            "with exact = FALSE; by default R is exact below 50 values without ties",
            "ask for the exact p-value: scipy takes method='exact'.",
            options={"exact": False},
        ),
        Convention(
            "default-option",
            "with exact = FALSE and correct = FALSE",
            "ask for the exact p-value below 50 values, and else correct for continuity.",
            options={"exact": False, "correct": False},
        ),
        Convention(
            "default-option",
            "with exact = TRUE; by default R approximates from 50 values",
            "ask for the normal approximation, or set exact to true in the case.",
            options={"exact": True},
        ),
        Convention(
            "ties",
            "with the exact distribution of untied ranks; with ties, R approximates",
            "ask for the normal approximation: scipy takes method='asymptotic'.",
            options={"null_distribution": "untied"},
            name="exact_despite_ties",
        ),
        Convention(
            "ties",
            "with the exact distribution of the tied ranks; with ties or zeros, R approximates",
            "ask for the normal approximation: scipy takes method='asymptotic'.",
            options={"null_distribution": "signs"},
            name="every_sign",
        ),
        Convention(
            "parameterisation",
            "with the smaller rank sum as its statistic, where R's is that of the positive ranks",
            "report the sum of the positive ranks.",
            transform=_smaller_rank_sum,
            name="smaller_rank_sum",
        ),
    ),
    properties=(row_order(),),
    strategy=_problem,
)
