"""The declaration of ``quantreg``."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from ....methods.core.errors import InputError
from ....methods.core.formula import build_formula
from ....methods.core.model_options import ANY_MODEL
from ....methods.core.options import OWN_FUNCTIONS, lacks
from ..declaration import Context, Convention, Kind, Method, Quantity, Rule
from ..inputs import Formula, Subset, frame_of
from ..problem import Awkward, Draw, Problem, predictors
from ..properties import row_order
from ..scales import ESTIMATE, OPTIMISED, N, interval, one, p_value, spread
from .design import require_estimable, require_numeric_response


@lacks(
    **ANY_MODEL,
    weights=f"For whole weights, repeat the rows. {OWN_FUNCTIONS}",
    tau="Check one tau at a time.",
    se=f"Errors from ranks or resampling are not supported. {OWN_FUNCTIONS}",
    method=f"R always runs its default, the simplex. {OWN_FUNCTIONS}",
)
@dataclass(frozen=True)
class Options:
    formula: Formula
    tau: float = 0.5
    se: Literal["nid", "iid", "ker", "greene", "greene-iid"] = "nid"
    subset: Subset | None = None


def _refuse(data: pd.DataFrame, options: Mapping[str, Any]) -> None:
    if not 0 < options.get("tau", 0.5) < 1:
        raise InputError("tau must be between 0 and 1, as 0.5 is for the median.", option="tau")
    frame = frame_of(data, options)
    require_numeric_response(frame, "quantreg")
    require_estimable(frame, "quantreg")
    if frame.design.offset is not None:
        raise InputError("rq ignores an offset. Subtract it from the response.", option="formula")


def _sides_as_in_python(context: Context) -> Mapping[str, Any] | None:
    if context.options["tau"] == 0.5:
        return None
    return {"se": "greene", "sides_at": context.python["coef"][context.r["coef"].index].tolist()}


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """A group's quantile is unique only if tau times its size is not a whole number."""
    drawn = predictors(draw, awkward)
    y = 1 + drawn.linear + drawn.rng.standard_t(5, len(drawn.data))
    tau = draw.choice([0.499, 0.251, 0.749] if "g" in drawn.terms else [0.5, 0.25, 0.9])
    options = {"formula": build_formula("y", drawn.terms), "tau": tau}
    return Problem(drawn.data.assign(y=y.round(6)), options)


METHOD = Method(
    "quantreg",
    "regression",
    "Quantile regression, and median regression",
    "quantreg::rq",
    (
        N,
        Quantity("coef", ESTIMATE),
        Quantity("se", OPTIMISED),
        Quantity("statistic", Rule(Kind.OPTIMISED, one)),
        Quantity("p", Rule(Kind.OPTIMISED, p_value, floor=1e-15, conclusion="p")),
        Quantity("conf_int", Rule(Kind.OPTIMISED, interval("coef", "se"), conclusion="sign")),
        Quantity("pseudo_r_squared", Rule(Kind.OPTIMISED, lambda value, r: 0.01)),
        # The loss has a corner at its minimum, so it moves as fast as the estimates do.
        Quantity("loglik", OPTIMISED),
        Quantity("fitted", Rule(Kind.OPTIMISED, spread), row_level=True),
    ),
    conventions=(
        *(
            Convention(
                "information",
                f"with {errors} from one kernel estimate of the residuals' density, which rq "
                "does not offer",
                f'say which errors you used, and set se = "{kind}" for R.',
                options={"se": kind},
            )
            for kind, errors in (("greene", "sandwich errors"), ("greene-iid", "iid errors"))
        ),
        Convention(
            "information",
            "with sandwich errors from one kernel estimate of the residuals' density, which rq "
            "does not offer, and each tied row on the side of the fit where Python stops",
            "take the errors from R or from a bootstrap, since ties leave these ones arbitrary.",
            options=_sides_as_in_python,
        ),
        Convention(
            "parameterisation",
            "with the null loss of pseudo R-squared taken at the interpolated quantile",
            'take it at np.quantile(y, tau, method="inverted_cdf"), which minimises it.',
            options={"quantile_type": 7},
            name="interpolated-null",
        ),
    ),
    refuse=_refuse,
    restarts=True,
    reruns=60,
    options=Options,
    library="statsmodels",
    properties=(row_order(),),
    strategy=_problem,
)
