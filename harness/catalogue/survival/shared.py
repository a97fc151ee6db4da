"""What the declarations of survival models share."""

from typing import Any

import numpy as np

from ..declaration import Kind, Quantity, Rule, Values
from ..scales import (
    CLOSED_FORM,
    EXACT,
    FIT_QUANTITIES,
    LIKELIHOOD,
    OPTIMISED,
    exponential,
    interval,
    one,
    p_value,
    quantity,
)


def _of_hazard(value: Any, r: Values) -> Any:
    """A hazard far from the covariates' means is the exponential of a large estimate."""
    with np.errstate(all="ignore"):
        return value * np.abs(np.log(value))


def _tests(name: str) -> Quantity:
    chisq, p = Rule(Kind.OPTIMISED, one), Rule(Kind.OPTIMISED, p_value, conclusion="p")
    return Quantity(name, chisq, {"df": EXACT, "p": p}, separable=True)


COX_QUANTITIES = (
    *FIT_QUANTITIES,
    Quantity("n_events", EXACT, bookkeeping=True),
    Quantity("loglik_null", LIKELIHOOD),
    Quantity("se_naive", OPTIMISED),
    Quantity(
        "hazard_ratio",
        Rule(Kind.OPTIMISED, exponential(quantity("se")), conclusion="ratio"),
        intervals=("hazard_ratio_ci",),
    ),
    Quantity(
        "hazard_ratio_ci",
        Rule(Kind.OPTIMISED, exponential(interval("coef", "se")), conclusion="ratio"),
    ),
    Quantity("concordance", OPTIMISED),
    Quantity("se_concordance", Rule(Kind.OPTIMISED, floor=1e-15)),
    _tests("tests"),
    _tests("zph"),
    Quantity("residuals", Rule(Kind.OPTIMISED, one), row_level=True),
    Quantity(
        "baseline_hazard",
        Rule(Kind.OPTIMISED, _of_hazard),
        {"time": CLOSED_FORM, "strata": EXACT},
        row_level=True,
        separable=True,
    ),
)
