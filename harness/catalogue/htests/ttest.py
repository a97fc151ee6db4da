"""The declaration of ``ttest``."""

from collections.abc import Collection

import numpy as np
from scipy.special import stdtr

from ..declaration import Context, Convention, Kind, Method, Quantity, Rule, Values
from ..problem import Awkward, Draw, Problem
from ..properties import relabelled_levels, row_order
from ..scales import CLOSED_FORM, N, quantity
from .shared import (
    ALTERNATIVES,
    DEVIATE,
    LEVELS,
    OTHER_ORDER,
    ROUNDED_INTERVAL,
    P,
    measurements,
    sample_options,
    samples_of,
)


def _variances_over_n(context: Context) -> Values:
    samples, r = samples_of(context), context.r
    values = samples.values if samples.independent else (samples.differences(),)
    sizes = np.array([len(each) for each in values])
    variances, df = np.array([each.var() for each in values]), r["df"]
    if samples.independent and context.options["var_equal"]:
        variances[:] = variances @ (sizes - 1) / df
    elif samples.independent:
        df = (variances / sizes).sum() ** 2 / ((variances / sizes) ** 2 / (sizes - 1)).sum()
    se = np.sqrt((variances / sizes).sum())
    t = r["statistic"] * r["se"] / se
    tails = {"less": stdtr(df, t), "greater": stdtr(df, -t), "two.sided": 2 * stdtr(df, -abs(t))}
    return {"se": se, "statistic": t, "df": df, "p": tails[context.options["alternative"]]}


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw one sample, two, or pairs."""
    options = draw.some(
        alternative=ALTERNATIVES,
        mu=[0.3],
        var_equal=[False, True],
        conf_level=LEVELS,
    )
    return Problem(measurements(draw, awkward), sample_options(draw) | options)


METHOD = Method(
    "ttest",
    "htests",
    "Welch's, Student's, paired and one-sample t tests",
    "stats::t.test",
    (
        N,
        DEVIATE,
        Quantity("df", CLOSED_FORM, bookkeeping=True),
        P,
        Quantity(
            "estimate",
            Rule(Kind.CLOSED_FORM, quantity("se"), conclusion="sign"),
            intervals=("conf_int",),
        ),
        Quantity("se", CLOSED_FORM),
        Quantity("conf_int", Rule(Kind.CLOSED_FORM, quantity("se"), conclusion="sign")),
        Quantity("means", Rule(Kind.CLOSED_FORM, quantity("se"))),
    ),
    conventions=(
        Convention(
            "default-option",
            "with var.equal = TRUE; its default is Welch's test",
            "do not pool the variances: pass equal_var=False to scipy, or usevar='unequal' to "
            "statsmodels.",
            options={"var_equal": True},
        ),
        OTHER_ORDER,
        Convention(
            "divisor",
            "with each variance divided by N, not N - 1",
            "pass ddof=1 to numpy's var and std.",
            transform=_variances_over_n,
        ),
        ROUNDED_INTERVAL,
    ),
    properties=(row_order(), relabelled_levels("n", "df", "se")),
    strategy=_problem,
)
