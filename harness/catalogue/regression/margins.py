"""The declaration of ``margins``."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from ....methods.core.errors import InputError
from ....methods.core.formula import build_formula
from ..declaration import Convention, Kind, Method, Quantity, Rule
from ..inputs import frame_of
from ..problem import Awkward, Draw, Problem, predictors
from ..properties import row_order
from ..scales import ESTIMATE, OPTIMISED, OPTIMISED_P, N, interval, one, quantity
from . import glm
from .design import require_estimable
from .inference import ERRORS


@dataclass(frozen=True)
class Options(glm.Options):
    at: Literal["overall", "mean", "median"] = "overall"
    discrete: bool = False
    predict: Literal["fitted", "new"] | None = None
    hypothesis: Sequence[Mapping[str, float]] | None = None
    rhs: Sequence[float] | None = None
    joint: bool = False
    conf_level: float = 0.95


_FORMS = (("at", "discrete"), ("predict",), ("hypothesis", "rhs", "joint", "conf_level"))


def _refuse(data: pd.DataFrame, options: Mapping[str, Any]) -> None:
    glm.refuse(data, options)
    given = {name for name, x in METHOD.defaults.items() if options.get(name) not in (None, x)}
    forms = [min(given & set(form)) for form in _FORMS if given & set(form)]
    if forms[1:]:
        raise InputError(f"{forms[0]} cannot be used with {forms[1]}. Leave one out.")
    if given & {"rhs", "joint", "conf_level"} and "hypothesis" not in given:
        raise InputError("rhs and joint need a hypothesis, as does conf_level.")
    if "conf_level" in given and not 0 < options["conf_level"] < 1:
        raise InputError("conf_level must lie between 0 and 1.", option="conf_level")
    if "rhs" in given and len(options["rhs"]) != len(options["hypothesis"]):
        raise InputError("rhs needs one number for each row of hypothesis.", option="rhs")
    frame = frame_of(data, options)
    require_estimable(frame, "margins")
    if options.get("predict") == "new" and len(frame.rows) == len(data):
        raise InputError('predict = "new" needs rows whose response is missing.', option="predict")
    if options.get("predict") == "new" and "subset" in given:
        raise InputError('predict = "new" takes no subset. Choose the rows beforehand.')
    averaged = not given & {"predict", "hypothesis"}
    if averaged and (frame.weights is not None or frame.design.offset is not None):
        raise InputError("marginal effects are checked only without weights and offsets.")


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    drawn = predictors(draw, awkward)
    data = drawn.data.assign(y=drawn.rng.poisson(np.exp(1 + drawn.linear / 2)))
    options = {"formula": build_formula("y", drawn.terms), "family": "poisson"}
    options |= draw.some(at=["mean", "median"], discrete=[True])
    if options.get("at") == "median":
        options.pop("discrete", None)  # statsmodels has no discrete change at the median.
    return Problem(data, options)


_ENDS = Rule(Kind.OPTIMISED, interval("fitted", "fitted_se"))

METHOD = Method(
    "margins",
    "regression",
    "Marginal effects, predicted means and Wald tests of contrasts, after lm or glm",
    "stats::glm",
    (
        N,
        Quantity("estimate", ESTIMATE),
        Quantity("se", OPTIMISED),
        Quantity("statistic", Rule(Kind.OPTIMISED, one)),
        Quantity("p", OPTIMISED_P),
        Quantity("conf_int", Rule(Kind.OPTIMISED, interval("estimate", "se"), conclusion="sign")),
        Quantity("fitted", Rule(Kind.OPTIMISED, quantity("fitted_se")), row_level=True),
        Quantity("fitted_se", OPTIMISED, row_level=True),
        Quantity("fitted_ci", _ENDS, row_level=True),
        Quantity("prediction_ci", _ENDS, row_level=True),
    ),
    conventions=(
        Convention(
            "default-option",
            "with the effects taken at the predictors' means, not averaged over the rows",
            'pass at="overall" to get_margeff.',
            options={"at": "mean"},
        ),
        Convention(
            "default-option",
            "with a slope for each 0/1 predictor, not its change from 0 to 1",
            "pass dummy=True to get_margeff.",
            options={"discrete": False},
        ),
        *ERRORS,
        glm.OBSERVED,
        glm.UNIT_DISPERSION,
    ),
    refuse=_refuse,
    options=Options,
    library="statsmodels",
    properties=(row_order(),),
    strategy=_problem,
)
