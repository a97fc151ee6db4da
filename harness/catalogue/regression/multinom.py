"""The declaration of ``multinom``."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from .. import properties as kinds
from .. import scales
from ..declaration import Context, Convention, Kind, Method, Quantity, Rule, Values
from ..problem import Awkward, Draw, Problem, predictors
from ..scales import EXACT, LIKELIHOOD
from .shared import ODDS, with_classes


def _row_for_every_class(context: Context) -> Values | None:
    coef = context.r["coef"]
    if np.shape(context.python.get("coef", 0.0)) != (len(coef) + 1, coef.shape[1]):
        return None
    reference = pd.DataFrame(0.0, context.r["fitted"].columns[:1], coef.columns)
    every = pd.concat([reference, coef])
    return {"coef": every - every.mean()}


def _transposed(context: Context) -> Values | None:
    names = [name for name in ("coef", "se", "p", "odds_ratio") if name in context.python]
    return {name: context.r[name].T for name in names} or None


def _bic_by_rows(context: Context) -> Values:
    return {"bic": np.log(context.r["n"]) * context.r["df"] - 2 * context.r["loglik"]}


def _of_likelihood_ratio(value: Any, r: Values) -> Any:
    """Near zero p moves with the statistic's square root, so a likelihood's rounding shows."""
    tests = r["lr"].reindex(index=value.index, columns=["statistic", "df"])
    statistic, df = tests.to_numpy(dtype=float).T
    rounding = 3e-13 * abs(r.get("loglik", 0.0))
    moved = chdtrc(df, np.fmax(statistic - rounding, 0)) - chdtrc(df, statistic + rounding)
    return scales.p_value(value, r) + np.nan_to_num(moved) * 1e6


_LR_P = Rule(Kind.OPTIMISED, _of_likelihood_ratio, conclusion="p")


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw two to four text classes, perhaps with weights or an offset."""
    drawn = predictors(draw, awkward, rows=(150, 300))
    data = with_classes(drawn, draw.choice([3, 2, 4]))
    options: dict[str, Any] = {"formula": f"y ~ {' + '.join(drawn.terms)}"}
    extra = draw.choice([None, None, "weights", "offset"])
    if extra == "weights":
        data["w"], options["weights"] = drawn.rng.integers(1, 4, len(data)), "w"
    if extra == "offset":
        data["shift"] = drawn.rng.normal(0, 0.3, len(data)).round(3)
        options["formula"] += " + offset(shift)"
    return Problem(data, options)


METHOD = Method(
    "multinom",
    "regression",
    "Multinomial logistic regression",
    "nnet::multinom",
    (
        *(each for each in scales.FIT_QUANTITIES if each.name != "fitted"),
        Quantity("fitted", Rule(Kind.OPTIMISED, scales.one), row_level=True),
        *ODDS,
        Quantity("lr", LIKELIHOOD, {"df": EXACT, "p": _LR_P}, separable=True),
    ),
    conventions=(
        Convention(
            "parameterisation",
            "with a row for every class, and the rows summing to zero",
            "subtract the first class's row from the others.",
            transform=_row_for_every_class,
        ),
        Convention(
            "parameterisation",
            "with terms as rows and classes as columns",
            "transpose the coefficients.",
            transform=_transposed,
        ),
        Convention(
            "divisor",
            "when BIC counts rows. nnet counts summed weights",
            "use the sum of the weights in BIC's penalty.",
            transform=_bic_by_rows,
        ),
        Convention(
            "penalty",
            "with a ridge penalty of C = 1, which is scikit-learn's default",
            "pass C=np.inf to LogisticRegression.",
            options={"ridge": 1},
        ),
    ),
    properties=(*kinds.REGRESSION, kinds.sums_to_one("fitted")),
    restarts=True,
    stands_in=10_000,
    strategy=_problem,
)
